"""The trials that are played on a town's table, under the actions for which their planner's scores were recorded."""

import json

import pytest

from settlement_env import load_scenario, play
from tests.golden.actions import Recorded
from tests.helpers import ROOT

RECORD = json.loads((ROOT / "tests/samples/golden-standard-1.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("trial", ["thirst", "call", "market", "contribution", "recipe"])
def test_the_recorded_actions_score_as_they_did(trial):
    scenario, (_, scores) = load_scenario(f"standard-1/{trial}"), RECORD[trial]
    for seed, score in enumerate(scores, 5_000_000):
        agents = [Recorded(f"standard-1/{trial}: {seed}", seat) for seat in range(scenario.config.num_agents)]
        assert play(agents, seed=seed, scenario=scenario).agents[0].prosperity == pytest.approx(score, abs=6e-4)
