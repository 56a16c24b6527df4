import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import settlement_env
from settlement_baselines import IdleAgent, RandomAgent
from settlement_env import Agent, StopRun
from settlement_env.spaces import OUTCOMES
from settlement_wrappers.single_agent import SingleAgentEnv

SMALL = {"scenario": "village", "num_agents": 3, "max_cycles": 30}


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("render_mode", [None, "rgb_array", "ansi"])
def test_it_passes_gymnasiums_check(render_mode):
    check_env(SingleAgentEnv(RandomAgent, render_mode=render_mode, **SMALL))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_sb3s_check_and_both_ppos_learn_on_it():
    sb3, contrib = pytest.importorskip("stable_baselines3"), pytest.importorskip("sb3_contrib")
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(SingleAgentEnv(RandomAgent, **SMALL))
    for algorithm in (sb3.PPO, contrib.MaskablePPO):
        model = algorithm("MultiInputPolicy", SingleAgentEnv(RandomAgent, **SMALL), n_steps=64, n_epochs=1).learn(64)
        assert [episode["l"] for episode in model.ep_info_buffer] == [30, 30]


def test_it_is_one_seat_of_the_parallel_env_for_legal_and_illegal_actions():
    single = SingleAgentEnv(IdleAgent, seat=1, **SMALL | {"max_cycles": 70})
    parallel = settlement_env.parallel_env(action_mode="flat", **SMALL | {"max_cycles": 70})
    np.testing.assert_equal(single.reset(seed=3), tuple(part["agent_1"] for part in parallel.reset(seed=3)))
    rng, outcomes = np.random.default_rng(0), set()
    for action in rng.permutation(single.action_space.n):
        ours = single.step(action)
        theirs = parallel.step({"agent_0": 0, "agent_1": action, "agent_2": 0})
        np.testing.assert_equal(ours, tuple(part["agent_1"] for part in theirs))
        outcomes.add(OUTCOMES[ours[-1]["outcome"]])
    assert {"done", "illegal"} <= outcomes


@pytest.mark.parametrize(("thirst_hours", "turns", "flags"), [(5, 5, (True, False)), (99, 30, (False, True))])
def test_death_terminates_and_the_limit_truncates(thirst_hours, turns, flags):
    env = SingleAgentEnv(IdleAgent, thirst_hours=thirst_hours, **SMALL)
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(turns)] == [(False, False)] * (turns - 1) + [flags]
    with pytest.raises(RuntimeError, match="over"):
        env.step(0)


def test_the_others_take_the_other_seats_and_one_that_raises_stops_the_run():
    others = [IdleAgent(0), Agent(0)]
    env = SingleAgentEnv(others, seat=1, scenario="village")
    env.reset(seed=0)
    assert [other.seat_id for other in others] == [0, 2]
    with pytest.raises(StopRun, match=r"seat 2.*does not define act"):
        env.step(0)


def test_bad_input_names_its_cause():
    for others, options, cause in [
        (IdleAgent, {"seat": 3}, "no seat 3"),
        (IdleAgent(0), {}, "list of agents"),
        ([IdleAgent(0)], {}, "num_agents is 3"),
        (IdleAgent, {"render_mode": "ascii"}, "render_mode"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SingleAgentEnv(others, **SMALL | options)
    env = SingleAgentEnv(IdleAgent, **SMALL)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset()
    for action in (-1, env.action_space.n, 1.5, "wait", [1, 2]):
        with pytest.raises(ValueError, match="whole number"):
            env.step(action)
