"""Whole episodes of each released scenario in flat mode, hashed. A change in behaviour needs a new `rules_version`."""

import json
import os
import random
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from settlement_env import parallel_env
from settlement_env.spaces import ACHIEVEMENTS, FLAT_ACTIONS, RESOURCES, STATUS_FIELDS
from tests.golden.records import SCENARIOS, Hashes, recorded
from tests.helpers import ROOT

SEEDS = dict.fromkeys(SCENARIOS, 11) | {"frontier": 8, "winter": 8}  # on which this simple play gets somewhere
LIKING = {"gather": 30, "build": 60, "retrieve": 6, "accept": 30, "train": 5, "swap": 0.3, "specialize": 0.1}
WEIGHTS = np.array([LIKING.get(name.split("_")[0], 0.5) for name in FLAT_ACTIONS])
MOVES, REST = FLAT_ACTIONS.index("move_north"), FLAT_ACTIONS.index("rest")
GATHERS, KNOWN = FLAT_ACTIONS.index("gather_wood"), STATUS_FIELDS.index("wood_known")
STEPS = ((0, -1), (0, 1), (1, 0), (-1, 0))


def choose(observation, heading, rng):
    """A weighted draw from the menu, leaning toward the landmark of what the agent has least of."""
    weights, status, inventory = WEIGHTS.copy(), observation["status"], observation["inventory"]
    weights[GATHERS : GATHERS + len(RESOURCES)] *= inventory < 15
    weights[REST] = 200 * (status[0] < 0.405)
    wanted = [resource for resource in (2, 3, 0, 1) if inventory[resource] < 8 and status[KNOWN + 3 * resource]]
    dx, dy = status[KNOWN + 3 * wanted[0] + 1 :][:2] if wanted else heading
    for direction, (step_x, step_y) in enumerate(STEPS):
        weights[MOVES + direction] = 15 if step_x * dx + step_y * dy > 0 else 1.5
    totals = np.cumsum(weights * observation["action_mask"])
    return int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))


@cache
def episode(scenario):
    """The hash of each field over the episode, and the last info of each agent."""
    env, rng = parallel_env(scenario=scenario, action_mode="flat"), random.Random(SEEDS[scenario])
    hashes, last_infos = Hashes(), {}
    observations, infos = env.reset(seed=SEEDS[scenario])
    headings = {agent: (rng.random() - 0.5, rng.random() - 0.5) for agent in env.agents}
    results = {}
    while True:
        for field in next(iter(observations.values())):
            hashes.numbers(field, [observation[field] for observation in observations.values()])
        for field, values in results.items():
            hashes.numbers(field, list(values.values()))
        for field in ("outcome", "reason", "achievements", "prosperity"):
            hashes.numbers(field, [info[field] for info in infos.values()])
        hashes.numbers("state", env.state())
        last_infos |= infos
        if not env.agents:
            return hashes.digests(), list(last_infos.values())
        actions = {agent: choose(observations[agent], headings[agent], rng) for agent in env.agents}
        observations, *flags, infos = env.step(actions)
        results = dict(zip(("reward", "terminated", "truncated"), flags, strict=True))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_behaviour_is_that_of_the_recorded_rules_version(scenario):
    assert episode(scenario)[0] == recorded("golden")[scenario]


def achieved(infos):
    return {name for info in infos for bit, name in enumerate(ACHIEVEMENTS) if int(info["achievements"]) >> bit & 1}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_golden_episode_survives_builds_and_trades(scenario):
    infos = episode(scenario)[1]
    assert any(info["alive"] for info in infos)
    assert "trade" in achieved(infos) and achieved(infos) & {"build_house", "build_farm", "build_well"}


def test_the_golden_episodes_together_reach_every_achievement_and_a_death():
    infos = [info for scenario in SCENARIOS for info in episode(scenario)[1]]
    assert achieved(infos) == set(ACHIEVEMENTS)
    assert not all(info["alive"] for info in infos)


@pytest.mark.slow
def test_the_rules_run_as_plain_python_play_the_same_episode():
    code = "import json; from tests.golden.test_scenarios import episode; print(json.dumps(episode('village')[0]))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert json.loads(run.stdout) == recorded("golden")["village"]
