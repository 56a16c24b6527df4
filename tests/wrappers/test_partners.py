from functools import partial

import numpy as np
import pytest

from settlement_baselines import FreeRiderAgent, GreedyAgent, IdleAgent, PlannerAgent, RandomAgent
from settlement_baselines.speed.workloads import random_legal
from settlement_env import Agent, StopRun, load_scenario, vector_env
from settlement_wrappers import with_partners
from settlement_wrappers.one_hot import with_flat_observations
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.envs.episodes import plain
from tests.helpers import agent, drawn_scenario

TRIO = load_scenario("village", num_agents=3, max_cycles=4)
MODES = ["next_step", "same_step"]


def last_legal(observations):
    masks = observations["action_mask"]
    return (masks * np.arange(masks.shape[1])).argmax(axis=1)


def waiting(observations):
    return np.zeros(len(observations["action_mask"]), int)


@pytest.mark.parametrize("mode", MODES)
def test_a_batched_policy_plays_as_it_would_by_hand(mode):
    by_hand = with_flat_observations(vector_env(3, scenario=TRIO, autoreset_mode=mode))
    envs = with_partners(with_flat_observations(vector_env(3, scenario=TRIO, autoreset_mode=mode)), {1: last_legal})
    mine, rng = np.arange(9) % 3 != 1, np.random.default_rng(0)
    (everyones, _), (observations, _) = by_hand.reset(seed=1), envs.reset(seed=1)
    assert (envs.num_envs, envs.learner_seats) == (6, (0, 2))
    for _ in range(11):
        assert observations in envs.observation_space
        actions = last_legal(everyones)
        actions[mine] = random_legal(observations["action_mask"], rng)
        (everyones, *wanted, told), (observations, *signals, infos) = by_hand.step(actions), envs.step(actions[mine])
        assert plain(observations) == plain({key: batch[mine] for key, batch in everyones.items()})
        assert plain([*signals, infos["seed"]]) == plain([column[mine] for column in (*wanted, told["seed"])])
        if "final_obs" in told:
            assert plain(list(infos["final_obs"])) == plain(list(told["final_obs"][mine]))
            assert infos["final_obs"][0] in envs.single_observation_space


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("scenario", "turns"), [("village", 60), ("town", 20)])
def test_agents_play_as_in_any_match_even_off_the_menu(mode, scenario, turns):
    scenario, rng = load_scenario(scenario, num_agents=4, max_cycles=turns), np.random.default_rng(0)
    partners = {0: PlannerAgent, 2: partial(PlannerAgent), 3: RandomAgent(0)}
    envs = with_partners(vector_env(2, scenario=scenario, autoreset_mode=mode), partners)
    single = SingleAgentEnv([PlannerAgent(0), PlannerAgent(2), RandomAgent(3)], seat=1, scenario=scenario)
    observations, infos = envs.reset(seed=3)
    for _ in range(2):
        seen, _ = single.reset(seed=int(infos["seed"][1]))
        for _ in range(turns):
            assert plain({key: batch[1] for key, batch in observations.items()}) == plain(seen)
            actions = random_legal(observations["action_mask"], rng)
            observations, rewards, _, truncations, infos = envs.step(actions)
            seen, reward, _, _, info = single.step(actions[1])
            told = infos.get("final_info", infos)
            assert (rewards[1], told["settlement_prosperity"][1]) == (reward, info["settlement_prosperity"])
        assert truncations.all() and envs.log == []
        if mode == "next_step":
            observations, *_, infos = envs.step(actions)


@pytest.mark.parametrize("mode", MODES)
def test_each_episode_draws_from_the_population_by_its_seed(mode):
    pair = drawn_scenario(agent(1, 1, energy=10), agent(9, 9), max_cycles=2)

    def run():
        envs = with_partners(vector_env(6, scenario=pair, autoreset_mode=mode), {0: [IdleAgent, last_legal, waiting]})
        envs.reset(seed=0)
        for _ in range(3):
            drawn = envs.drawn[:, 0].tolist()
            envs.step([0] * 6)
            verbs = envs.unwrapped._simulation.batch.orders["verb"]
            assert (verbs[:, 0] != verbs[:, 1]).tolist() == [each == 1 for each in drawn]  # the learner waits
            yield drawn
            for _ in range(1 + (mode == "next_step")):
                envs.step([0] * 6)

    draws = list(run())
    assert draws == list(run()) and draws[0] != draws[1] != draws[2] and {*np.ravel(draws)} == {0, 1, 2}


def test_a_partner_that_raises_stops_the_run_with_the_cause():
    envs = with_partners(vector_env(scenario=TRIO), {2: Agent})
    envs.reset(seed=0)
    with pytest.raises(StopRun, match=r"seat 2.*does not define act"):
        envs.step([0, 0])


@pytest.mark.parametrize(
    ("partners", "cause"),
    [
        ([GreedyAgent], "a dict of players by seat"),
        ({3: GreedyAgent}, "no seat 3"),
        ({0: "greedy"}, "seat 0 needs an Agent, a policy or a list"),
        ({0: []}, "seat 0 needs"),
        (dict.fromkeys(range(3), waiting), "none is left"),
        ({0: FreeRiderAgent}, "cannot play village"),
        ({0: lambda seen: [99]}, "must return 1 whole numbers from 0 to 53"),
        ({0: lambda seat: GreedyAgent(seat)}, "give an Agent as its class"),
    ],
)
def test_bad_partners_are_refused_with_the_cause(partners, cause):
    with pytest.raises(ValueError, match=cause):
        envs = with_partners(vector_env(scenario=TRIO), partners)
        envs.reset(seed=0)
        envs.step([0, 0])
