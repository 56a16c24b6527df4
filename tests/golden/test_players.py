"""The shipped players, action for action. Scores are scaled by them, so they play released scenarios as they did."""

from dataclasses import asdict
from functools import partial

import pytest

from settlement_baselines import GreedyAgent, IdleAgent, PlannerAgent, PPOAgent, RandomAgent
from settlement_env import Agent, load_scenario, play
from tests.golden.records import Hashes, recorded

PLAYERS = {
    "idle": IdleAgent,
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "planner": PlannerAgent,
    "selfish planner": partial(PlannerAgent, without=["goodwill"]),
    "selfish trader": partial(PlannerAgent, without=["goodwill"], forbid=["builder", "farmer", "explorer"]),
    "ppo": PPOAgent,
}
RECORD = recorded("golden-players")


class Watched(Agent):
    """Hashes what a player does."""

    def __init__(self, player, hashes):
        super().__init__(player.seat_id)
        self.player, self.hashes, self.reset = player, hashes, player.reset

    def act(self, state, legal_actions, *, timeout=None):
        action = self.player.act(state, legal_actions)
        self.hashes.words("actions", action)
        return action


def outcome(game):
    players, scenario = game.split(" on ")
    players, hashes = players.split(" and "), Hashes()
    seats = range(load_scenario(scenario).config.num_agents)
    agents = [Watched(PLAYERS[players[seat % len(players)]](seat), hashes) for seat in seats]
    result = asdict(play(agents, seed=5, scenario=scenario))
    hashes.words("log", result["log"])
    hashes.words("achievements", [agent["achievements"] for agent in result["agents"]])
    return {key: round(result[key], 4) for key in ("prosperity", "mean_prosperity", "survivors")} | hashes.digests()


@pytest.mark.parametrize("game", RECORD)
def test_the_shipped_players_play_as_recorded(game):
    assert outcome(game) == RECORD[game]
