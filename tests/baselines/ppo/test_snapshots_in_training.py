import json

import pytest

from settlement_baselines import train
from settlement_env import Snapshot, load_scenario
from tests.helpers import ROOT

SAMPLE = ROOT / "tests/samples/village-1.snapshot"  # of turn 24
BRIEF = {"trainer": "fast", "steps": 192, "worlds": 2, "hidden": (16,), "episodes": 2}


@pytest.fixture(autouse=True)
def training():
    pytest.importorskip("torch")


@pytest.mark.parametrize("mode", ["turns", "jobs"])
def test_training_plays_only_the_turns_after_the_snapshot(mode, tmp_path):
    seeds, turns, scenario = set(), [], load_scenario("village", max_cycles=36)

    def reward(rewards, infos):
        seeds.add(infos["seed"][0])
        turns.append(infos["turns"][0] if mode == "jobs" else 1)
        return rewards

    _, curve = train(scenario, snapshot=SAMPLE, reward=reward, action_mode=mode, **BRIEF | {"worlds": 1, "steps": 96})
    assert (seeds, sum(turns), curve[-1]["steps"]) == ({Snapshot.load(SAMPLE).seed}, 12, 96)


def test_the_command_resumes_a_run_only_from_its_own_snapshot(settlement):
    command = ["train", "--steps", "96", "--worlds", "1", "--episodes", "2", "--set", "max_cycles=36", "--json"]
    assert "needs --trainer fast" in settlement(*command, "--snapshot", str(SAMPLE))[2]
    for _ in range(2):
        status, output, _ = settlement(*command, "--trainer", "fast", "--snapshot", str(SAMPLE))
        assert (status, json.loads(output)["snapshot"]) == (0, {"seed": 7, "turn": 24})
    assert "another snapshot" in settlement(*command, "--trainer", "fast")[2]
