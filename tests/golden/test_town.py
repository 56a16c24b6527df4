"""The town, as rules version 2 and its shipped players were released."""

import json
import random
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest

from settlement_baselines import GreedyAgent, PPOAgent, RandomAgent
from settlement_env import load_scenario, parallel_env, play, text
from tests.golden.actions import as_in
from tests.golden.crowds import pick
from tests.golden.records import Hashes, recorded
from tests.golden.test_players import Watched
from tests.town import BUSY_TOWN, midgame

RECORD = recorded("golden-town", 2)
TOWN = load_scenario("town")
MIXED = as_in("town: a mixed crowd")
GAMES = {
    "planners": ([as_in("town: planners")], 720),
    "ppo": ([PPOAgent], 120),
    "a mixed crowd": ([MIXED, MIXED, GreedyAgent, MIXED, MIXED, RandomAgent], 240),
}
# Where random play works, deals, calls, finishes great works and dies.
CROWDS = {
    "midgame by menu": ("flat", midgame()),
    "midgame": ("dict", midgame()),
    "busy": ("flat", load_scenario("village", size=32, max_cycles=96, economy=BUSY_TOWN)),
}


class Seeing(Watched):
    def act(self, state, legal_actions, *, timeout=None):
        self.hashes.numbers("observations", state.observation)
        return super().act(state, legal_actions)


@cache
def game(name):
    (players, turns), hashes = GAMES[name], Hashes()
    agents = [Seeing(players[seat % len(players)](seat), hashes) for seat in range(TOWN.config.num_agents)]
    result = asdict(play(agents, seed=RECORD["seed"], scenario=TOWN, max_cycles=turns))
    hashes.words("log", result["log"])
    hashes.numbers("scores", [[agent["prosperity"], *agent["pillars"].values()] for agent in result["agents"]])
    hashes.words("achievements", achievements := [agent["achievements"] for agent in result["agents"]])
    return {"prosperity": round(result["prosperity"], 3), "won": result["won"]} | hashes.digests(), achievements


def any_action(rng, mask):
    if not isinstance(mask, dict):
        return pick(rng, mask)
    action = {key: pick(rng, each) for key, each in mask.items() if key not in ("give", "take")}
    for side in ("give", "take"):
        action[side] = np.array([int(rng.random() * 6) * (rng.random() < 0.1) for _ in TOWN.spaces.RESOURCES])
    return action | {"message": "come"}


def crowd(name):
    mode, scenario = CROWDS[name]
    env, rng, hashes = parallel_env(scenario=scenario, action_mode=mode), random.Random(3), Hashes()
    observations, _ = env.reset(seed=3)
    while env.agents:
        actions = {agent: any_action(rng, observations[agent]["action_mask"]) for agent in env.agents}
        observations, *signals, infos = env.step(actions)
        for agent, observation in observations.items():
            for field, values in observation.items():
                for part in values.values() if isinstance(values, dict) else [values]:
                    hashes.numbers(field, np.concatenate(part) if isinstance(part, tuple) else part)
            hashes.numbers("signals", [signal[agent] for signal in signals])
            hashes.words("infos", [int(infos[agent][key]) for key in ("outcome", "reason", "achievements")])
        hashes.numbers("state", env.state())
        hashes.words("json", text.agent_state(env, next(iter(observations))))
    return hashes.digests()


def test_the_town_keeps_every_number():
    assert RECORD["config"].items() <= json.loads(TOWN.config.model_dump_json(exclude_defaults=True)).items()


@pytest.mark.parametrize("name", GAMES)
def test_a_game_plays_as_recorded(name):
    assert game(name)[0] == RECORD["games"][name]


def test_the_planners_golden_episode_goes_through_every_age():
    achieved = {name for each in game("planners")[1] for name in each}
    assert achieved >= {name for name in TOWN.spaces.ACHIEVEMENTS if name.startswith(("make_", "enjoy_", "finish_"))}


@pytest.mark.parametrize("name", CROWDS)
def test_a_crowd_plays_as_recorded(name):
    assert crowd(name) == RECORD["crowds"][name]
