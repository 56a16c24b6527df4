import copy
import pickle
from functools import partial

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import VectorWrapper
from gymnasium.wrappers.vector import TransformAction

from settlement_baselines import GreedyAgent, IdleAgent, PlannerAgent, RandomAgent
from settlement_baselines.agents.registry import NAMED, player_named
from settlement_baselines.ppo import PPOAgent
from settlement_baselines.speed.workloads import random_legal
from settlement_env import Action, Agent, StopRun, load_scenario, vector_env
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


class Careful(Agent):
    """Asks the engine about each step, which a copied state cannot."""

    def act(self, state, legal_actions, *, timeout=None):
        moves = [Action("move", way) for way in state.spaces.DIRECTIONS]
        return self.rng.choice([move for move in moves if not state.why_illegal(move)] or [Action()])


SEATINGS = [
    *((name, "village") for name in NAMED if name != "human"),
    *((name, "town") for name in ("greedy", "ppo", "planner", "free_rider", "survivor")),
    *((name, "wilds") for name in ("greedy", "planner")),
    ("tests.wrappers.test_partners:Careful", "village"),
]


@pytest.mark.parametrize(("name", "scenario"), SEATINGS)
@pytest.mark.parametrize("single", [False, True])
def test_a_copy_or_a_pickle_in_mid_episode_goes_on_identically(name, scenario, single):
    scenario, player = load_scenario(scenario, num_agents=3, max_cycles=40), player_named(name)
    if single:
        env, wait = SingleAgentEnv(player, scenario=scenario), 0
    else:
        env, wait = with_partners(vector_env(scenario=scenario), {1: player, 2: player}), [0]
    env.reset(seed=2)
    for _ in range(7):
        env.step(wait)

    def rest_of(env):
        for _ in range(33 if single else 37):  # with partners, into the next episode
            yield plain(env.step(wait)), (env.world.positions if single else env.state()).tolist(), list(env.log)

    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    wanted = list(rest_of(env))
    for each in copies:
        assert list(rest_of(each)) == wanted


@pytest.mark.parametrize("mode", MODES)
def test_agents_see_the_world_that_an_action_wrapper_leaves(mode):
    seen = []

    class Witness(GreedyAgent):
        def observe(self, player, state):
            seen.append(plain(dict(state.observation)))

    def play(wrapped, choose):
        game = vector_env(scenario=TRIO, autoreset_mode=mode)
        envs = with_partners(wrapped(game), {1: choose, 2: Witness})
        observations, _ = envs.reset(seed=0)
        for _ in range(11):
            observations, *_ = envs.step(choose(observations))
        return [game.state().tolist(), *(seen.pop(0) for _ in list(seen))]

    stilled = play(lambda game: TransformAction(game, np.zeros_like), last_legal)
    assert stilled == play(VectorWrapper, waiting) != play(VectorWrapper, last_legal)


def test_a_wrapper_that_partners_cannot_follow_is_refused():
    class Repeating(VectorWrapper):
        def step(self, actions):
            self.env.step(actions)
            return self.env.step(actions)

    envs = with_partners(Repeating(vector_env(scenario=TRIO)), {2: GreedyAgent})
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="several turns a step"):
        envs.step([0, 0])
    continuous = VectorWrapper(vector_env(scenario=TRIO))
    continuous.single_action_space = spaces.Box(0, 1)
    with pytest.raises(ValueError, match="need flat actions"):
        with_partners(continuous, {2: GreedyAgent})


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
        ({0: partial(PPOAgent, weights="town")}, "cannot play village"),
        ({0: lambda seen: [99]}, "must return 1 whole numbers from 0 to 53"),
        ({0: lambda seat: GreedyAgent(seat)}, "give an Agent as its class"),
    ],
)
def test_bad_partners_are_refused_with_the_cause(partners, cause):
    with pytest.raises(ValueError, match=cause):
        envs = with_partners(vector_env(scenario=TRIO), partners)
        envs.reset(seed=0)
        envs.step([0, 0])
