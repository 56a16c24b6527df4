import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

from settlement_env import env, parallel_env
from tests.envs.episodes import plain
from tests.helpers import agent, drawn_scenario

ONE_DIES = drawn_scenario(agent(1, 1), agent(9, 9, water=9), thirst_hours=4, max_cycles=7)


@pytest.mark.parametrize("mode", ["flat", "dict"])
def test_the_game_is_the_same_and_all_end_together(mode):
    kept, usual = (parallel_env(scenario=ONE_DIES, action_mode=mode, keep_dead=keep) for keep in (True, False))
    (observations, infos), _ = kept.reset(seed=0), usual.reset(seed=0)
    while kept.agents:
        assert kept.agents == list(observations) == kept.possible_agents
        assert all(plain(infos[name]["action_mask"]) == plain(observations[name]["action_mask"]) for name in infos)
        actions = {name: kept.action_space(name).sample(infos[name]["action_mask"]) for name in kept.agents}
        observations, rewards, terminations, truncations, infos = kept.step(actions)
        seen, paid, *_ = usual.step(actions)
        assert plain({name: observations[name] for name in seen}) == plain(seen)
        assert rewards == {"agent_0": 0} | paid
        assert not (kept.agents and any([*terminations.values(), *truncations.values()]))
    assert list(seen) == ["agent_1"] and not infos["agent_0"]["alive"] and not observations["agent_0"]["status"].any()
    assert (list(terminations.values()), list(truncations.values())) == ([True, False], [False, True])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("scenario", [ONE_DIES, drawn_scenario(agent(1, 1), agent(9, 9), thirst_hours=3)])
def test_it_conforms(scenario):
    api_test(env(scenario=scenario, action_mode="flat", keep_dead=True), 30)
    parallel_api_test(parallel_env(scenario=scenario, action_mode="flat", keep_dead=True), 30)


@pytest.mark.parametrize("keep_dead", [False, True])
def test_without_infos_the_rest_is_the_same_and_only_masks_for_the_dead_remain(keep_dead):
    options = {"scenario": "town", "action_mode": "flat", "keep_dead": keep_dead}
    full, bare = parallel_env(**options), parallel_env(infos=False, **options)
    for game in (full, bare):
        game.reset(seed=0)
    (*expected, _), (*found, infos) = (game.step(dict.fromkeys(game.agents, 1)) for game in (full, bare))
    np.testing.assert_equal(found, expected)
    assert [list(info) for info in infos.values()] == [["action_mask"] * keep_dead] * len(full.agents)
