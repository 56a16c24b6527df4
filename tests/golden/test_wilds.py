"""The wilds as they were released: what each seed draws, and how recorded actions and PPO play out."""

from dataclasses import asdict

import pytest

from settlement_baselines import PPOAgent
from settlement_env import load_scenario, play, vector_env
from tests.golden.actions import as_in
from tests.golden.records import Hashes, recorded
from tests.golden.test_town import Seeing

RECORD = recorded("golden-wilds", 2)
WILDS = load_scenario("wilds")
GAMES = {"planners": (as_in("wilds: planners"), 240), "ppo": (PPOAgent, 48)}


def draws():
    hashes, envs = Hashes(), vector_env(50, scenario=WILDS)
    hashes.numbers("observed", envs.reset(seed=range(50))[0]["recipes"])
    return hashes.digests()


def game(name):
    (player, turns), hashes = GAMES[name], Hashes()
    agents = [Seeing(player(seat), hashes) for seat in range(WILDS.config.num_agents)]
    result = asdict(play(agents, seed=RECORD["seed"], scenario=WILDS, max_cycles=turns))
    hashes.words("log", result["log"])
    hashes.words("achievements", [agent["achievements"] for agent in result["agents"]])
    return {"prosperity": round(result["prosperity"], 3)} | hashes.digests()


def test_the_wilds_keep_every_number():
    assert RECORD["config"].items() <= WILDS.config.model_dump(mode="json", exclude_defaults=True).items()


def test_each_seed_draws_as_recorded():
    assert draws() == RECORD["draws"]


@pytest.mark.parametrize("name", GAMES)
def test_a_game_plays_as_recorded(name):
    assert game(name) == RECORD["games"][name]
