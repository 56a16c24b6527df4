import sys

import numpy as np
import pytest

from settlement_baselines import RandomAgent
from settlement_env import StopRun, load_scenario, parallel_env, play, vector_env
from settlement_env.replay import load_replay, verify
from settlement_env.scenarios import institutions
from settlement_env.scenarios.files import parse_scenario, to_toml
from tests.helpers import wait
from tests.republic import DAY, purses, republic, republic_scenario


def own(function):
    return {"in_force": [], "own": {"function": function, "rule": "Agent 0 pays agent 1."}}


def moving(*coins):
    def function(dawn):
        transfers = np.zeros_like(dawn.holdings)
        transfers[:, : len(coins), dawn.goods.index("coins")] = coins
        return transfers

    return function


def test_the_transfers_of_a_dawn_are_in_that_steps_observations():
    game = parallel_env(scenario=republic_scenario(50, 50, **own(moving(-7, 4))), action_mode="flat")
    game.reset(seed=0)
    coins = [game.step(dict.fromkeys(game.agents, 0))[0]["agent_1"]["inventory"][-1] for _ in range(2 * DAY)]
    assert coins == [50, 50, 50, 54, 54, 54, 54, 58] and game.world.civics.treasury == 6


@pytest.mark.parametrize("mode", ["flat", "jobs"])
def test_each_world_of_a_batch_gets_its_own_once_a_day(mode):
    scenarios = [republic_scenario(50, 50, **own(moving(-1, 1))), republic_scenario(50, 50, in_force=[])]
    scenarios.append(republic_scenario(50, 50, **own(moving(2, -2))))
    envs = vector_env(num_worlds=6, scenario=scenarios, action_mode=mode, threads=2)
    envs.reset(seed=0)
    turns = np.zeros(12, int)
    for _ in range(9):
        seen, *_, infos = envs.step(np.full(12, int(mode == "jobs")))
        turns += infos.get("turns", 1)
        assert np.array_equal(seen["inventory"][:, -1], 50 + turns // DAY * np.tile([-1, 1, 0, 0, 2, -2], 2))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda dawn: 1 / 0, "<lambda>.* raised ZeroDivisionError"),
        (lambda dawn: None, r"must return whole numbers of shape \(1, 2, 13\)"),
        (lambda dawn: dawn.holdings / 2, "not float64"),
        (moving(-51), "function.* takes 51 coins from agent 0, who has 50, after day 1 of seed 0"),
        (moving(-50, 6), "gives 6 coins to agent 1, who has room for 5"),
        (moving(1), "pays 1 coins out of a treasury that has 0"),
        (lambda dawn: np.subtract(0, np.add(dawn.holdings, 1, out=dawn.holdings)), "takes 1 wood from agent 0"),
    ],
)
def test_a_function_that_fails_stops_the_run_and_moves_nothing(function, cause):
    world = republic(50, 250, **own(function))
    with pytest.raises(StopRun, match=cause):
        wait(world, DAY)
    assert purses(world) == [50, 250]


def test_a_replay_verifies_without_the_function(tmp_path, monkeypatch):
    scenario = republic_scenario(200, 0, config={"max_cycles": 3 * DAY}, **own(moving(-2, 1)))
    play([RandomAgent(0), RandomAgent(1)], scenario=scenario, seed=0, replay=tmp_path / "r.replay")
    monkeypatch.setattr(institutions, "_GIVEN", {})
    verify(replay := load_replay(tmp_path / "r.replay"))
    moved = [(each.seat, each.what, each.amount) for each in replay.turns[DAY].incidents if each.event == "transferred"]
    assert moved == [(0, "coins", -2), (1, "coins", 1)]
    with pytest.raises(ValueError, match="cannot load the institution"):
        parallel_env(scenario=scenario)


def test_a_file_names_its_function_which_is_imported_only_to_play(tmp_path, monkeypatch):
    (tmp_path / "Tithes.py").write_text("def Tithe(dawn):\n    return -(dawn.holdings // 10)\n")
    monkeypatch.syspath_prepend(tmp_path)
    text = 'extends = "town"\n[economy.institutions]\nin_force = []\n'
    text += 'own = { function = "Tithes:Tithe", rule = "A Tithe." }'
    scenario = parse_scenario(to_toml(parse_scenario(text)))
    assert scenario.config.table.institutions.own.rule == "A Tithe." and "Tithes" not in sys.modules
    game = parallel_env(scenario=load_scenario(scenario, size=32), action_mode="flat")
    game.reset(seed=0)
    wait(game.world, 24)
    assert purses(game.world) == [90] * 8
