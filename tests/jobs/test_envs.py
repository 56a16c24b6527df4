import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from settlement_baselines import GreedyAgent, RandomAgent
from settlement_baselines.speed.workloads import random_legal
from settlement_env import Action, AgentState, Job, env, load_scenario, parallel_env, vector_env
from settlement_env.replay import load_replay, verify
from settlement_wrappers import with_episode_statistics, with_partners
from settlement_wrappers.one_hot import with_flat_observations
from settlement_wrappers.recording import record_replays
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.envs.episodes import plain

TOWN = load_scenario("town", max_cycles=60)
DEADLY = load_scenario("town", max_cycles=60, thirst_hours=3, economy={"goods": {"water": {"start": 1}}})
MODES = ["next_step", "same_step"]


def hashed(observation):
    """A legal job that depends on all that the agent is shown."""
    legal = observation["action_mask"].nonzero()[0]
    return int(legal[int(np.abs(observation["jobs"]).sum() + observation["inventory"].sum()) % len(legal)])


def hashed_batch(observations):
    return np.array(
        [hashed(dict(zip(observations, row, strict=True))) for row in zip(*observations.values(), strict=True)]
    )


class Hashing(RandomAgent):
    action_mode = "jobs"

    def act(self, state, legal_actions, *, timeout=None):
        return Job(state.spaces.JOBS[hashed(state.job_observation)])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("scenario", [TOWN, DEADLY], ids=["town", "deadly"])
@pytest.mark.parametrize("keep_dead", [False, True])
def test_pettingzoo_accepts_jobs(scenario, keep_dead):
    options = {"scenario": scenario, "action_mode": "jobs", "keep_dead": keep_dead}
    api_test(env(**options), 300)
    seed_test(lambda: env(**options))
    parallel_api_test(parallel_env(**options), 100)
    parallel_seed_test(lambda: parallel_env(**options))


def in_parallel(scenario, **options):
    """Each seat's decisions as (turn, job, reward since the one before), and its last reward."""
    game = parallel_env(scenario=scenario, action_mode="jobs", **options)
    (observations, infos), turn = game.reset(seed=4), 0
    decisions, earned = {agent: [] for agent in game.agents}, dict.fromkeys(game.agents, 0.0)
    while game.agents:
        jobs = {agent: hashed(observations[agent]) for agent in game.agents if infos[agent]["deciding"]}
        for agent, job in jobs.items():
            decisions[agent].append((turn, job, pytest.approx(earned[agent], abs=1e-6)))
            earned[agent] = 0.0
        assert all(observations[agent]["action_mask"].sum() == 1 for agent in game.agents if agent not in jobs)
        observations, rewards, *_, infos = game.step(jobs)
        turn += next(iter(infos.values()))["turns"]
        assert turn == game.world.turn
        for agent, reward in rewards.items():
            earned[agent] += reward
    return decisions, earned, game


@pytest.mark.parametrize("scenario", [TOWN, DEADLY], ids=["town", "deadly"])
@pytest.mark.parametrize("keep_dead", [False, True])
def test_the_aec_environment_selects_only_deciding_seats_with_their_rewards_since(scenario, keep_dead):
    wanted, last_rewards, other = in_parallel(scenario, keep_dead=keep_dead)
    assert (len(other.world.living) < 8) == (scenario is DEADLY)
    game = env(scenario=scenario, action_mode="jobs", keep_dead=keep_dead)
    game.reset(seed=4)
    decisions = {agent: [] for agent in game.agents}
    for agent in game.agent_iter():
        observation, reward, terminated, truncated, info = game.last()
        if terminated or truncated:
            assert reward == pytest.approx(last_rewards[agent], abs=1e-6)
            game.step(None)
        else:
            assert info["deciding"] and observation in game.observation_space(agent)
            decisions[agent].append((game.world.turn, hashed(observation), reward))
            game.step(hashed(observation))
    assert decisions == wanted


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("threads", [1, 2])
def test_each_world_of_a_batch_keeps_its_own_clock(mode, threads):
    *_, alone = in_parallel(TOWN)
    envs = vector_env(3, scenario=TOWN, action_mode="jobs", autoreset_mode=mode, threads=threads)
    (observations, infos), turns, returns = envs.reset(seed=[1, 4, 2]), np.zeros(24, int), np.zeros(24)
    while True:
        observations, rewards, _, truncated, infos = envs.step(hashed_batch(observations))
        turns, returns = turns + infos["turns"], returns + rewards
        assert observations in envs.observation_space
        if truncated[8]:
            break
    assert turns[8] == 60 and returns[8:16] == pytest.approx(alone.world.agents["score"], abs=1e-5)
    if mode == "next_step":
        *_, infos = envs.step(hashed_batch(observations))
    assert infos["deciding"][8:16].all() and infos["seed"][8] != 4


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("other", [Hashing, GreedyAgent])
def test_a_learner_among_partners_gets_a_whole_job_for_each_step(mode, other):
    partners = {0: other, **dict.fromkeys(range(2, 8), hashed_batch)}
    game = vector_env(2, scenario=TOWN, action_mode="jobs", autoreset_mode=mode)
    envs = with_episode_statistics(with_partners(game, partners))
    single = SingleAgentEnv([other(0), *map(Hashing, range(2, 8))], seat=1, scenario=TOWN, action_mode="jobs")
    (observations, infos), (seen, _), over = envs.reset(seed=[3, 5]), single.reset(seed=5), False
    while not over:
        assert infos["deciding"][1] and plain({key: each[1] for key, each in observations.items()}) == plain(seen)
        observations, rewards, *_, infos = envs.step(hashed_batch(observations))
        seen, reward, _, over, info = single.step(hashed(seen))
        told = infos.get("final_info", infos) if over else infos
        assert (rewards[1], told["turns"][1]) == (pytest.approx(reward, abs=1e-6), info["turns"])
        assert over or told["job_outcome"][1] == info["job_outcome"] != 0
    assert infos["episode"]["l"][1] == 60


def test_a_copy_in_mid_job_goes_on_identically():
    envs = vector_env(2, scenario=TOWN, action_mode="jobs")
    observations, _ = envs.reset(seed=0)
    for _ in range(9):
        observations, *_ = envs.step(hashed_batch(observations))

    def rest_of(envs, observations):
        for _ in range(70):
            observations, *rest = envs.step(hashed_batch(observations))
            yield plain([observations, *rest])

    copies = copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))
    wanted = list(rest_of(envs, observations))
    assert all(list(rest_of(each, observations)) == wanted for each in copies)


def test_a_replay_of_jobs_verifies_and_names_them(tmp_path):
    game = record_replays(parallel_env(scenario=TOWN, action_mode="jobs"), tmp_path)
    observations, _ = game.reset(seed=0)
    first = Job(TOWN.spaces.JOBS[hashed(observations["agent_3"])])
    while game.agents:
        observations, *_ = game.step({agent: hashed(observations[agent]) for agent in game.agents})
    replay = load_replay(game.replays[0])
    verify(replay)
    assert replay.turns[1].notes[3]["job"] == {"name": first.name} and len(replay.turns) == 61


def test_jobs_pass_through_the_dict_actions_one_turn_at_a_time():
    *_, wanted = in_parallel(TOWN)
    game, players = parallel_env(scenario=TOWN), list(map(Hashing, range(8)))
    game.reset(seed=4)
    while game.agents:
        states = {agent: AgentState.from_env(game, agent) for agent in game.agents}
        game.step({agent: game.encode(agent, players[0].act(state, ())) for agent, state in states.items()})
    assert game.state().tolist() == wanted.state().tolist()


def test_the_rows_are_part_of_a_flat_observation():
    envs = with_flat_observations(vector_env(scenario=TOWN, action_mode="jobs"))
    observations, _ = envs.reset(seed=0)
    observations, *_ = envs.step(random_legal(observations["action_mask"], np.random.default_rng(0)))
    assert observations in envs.observation_space and observations["observation"][:, -100:].any()


def test_bad_input_names_its_cause():
    game = parallel_env(scenario=TOWN, action_mode="jobs")
    game.reset(seed=0)
    assert game.encode("agent_0", Job("idle")) == 1
    for call, cause in [
        (lambda: game.step(dict.fromkeys(game.agents, 999)), "agent_0: a job must be a whole number from 0 to"),
        (lambda: game.step({"agent_0": 1}), "no action was given for agent_1"),
        (lambda: game.encode("agent_0", Job("fetch_wod")), "did you mean 'fetch_wood'"),
        (lambda: game.encode("agent_0", Job("fetch_wood", amount=3)), "no room for the details"),
        (lambda: game.encode("agent_0", Action()), "takes a Job"),
        (lambda: vector_env(scenario=TOWN, action_mode="job"), "did you mean 'jobs'"),
        (lambda: vector_env(scenario=TOWN, action_mode="jobs", device="cuda"), "played on the CPU"),
        (lambda: with_partners(with_flat_observations(vector_env(action_mode="jobs", scenario=TOWN)), {}), "around"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
