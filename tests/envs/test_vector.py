import copy
import multiprocessing
import tracemalloc

import numpy as np
import pytest
from gymnasium.wrappers import vector as wrappers

from settlement_baselines.speed.workloads import random_legal
from settlement_env import parallel_env, vector_env
from settlement_env.spaces import INFO_KEYS
from tests.envs.episodes import digest, plain, repickled
from tests.helpers import agent, drawn_scenario
from tests.town import midgame

SHORT = {"scenario": "village", "max_cycles": 12, "num_agents": 3}
THIRSTY = {"scenario": drawn_scenario(agent(1, 1), agent(9, 9, water=9), thirst_hours=4, max_cycles=7)}
TOWN = {"scenario": midgame(max_cycles=12, day_length=8, dawn_hour=0, dusk_hour=6)}


def rollout(envs, steps=30, seed=0):
    rng, (observations, _) = np.random.default_rng(0), envs.reset(seed=seed)
    played = []
    for _ in range(steps):
        observations, *rest = envs.step(random_legal(observations["action_mask"], rng))
        played.append(plain([observations, *rest[:3], {key: rest[3][key] for key in INFO_KEYS}]))
    return digest(played)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("options", [SHORT, THIRSTY, TOWN], ids=["village", "deaths", "town"])
def test_each_world_matches_the_parallel_env_step_for_step(mode, options):
    envs, rng = vector_env(3, autoreset_mode=mode, **options), np.random.default_rng(0)
    single = parallel_env(action_mode="flat", **options)
    slots = {name: 2 * len(single.possible_agents) + seat for seat, name in enumerate(single.possible_agents)}

    def in_slot(batch, name):
        return plain({key: batch[key][slots[name]] for key in batch if not key.startswith(("_", "final"))})

    def begin(observations, infos):
        first, _ = single.reset(seed=int(infos["seed"][slots["agent_0"]]))
        assert all(in_slot(observations, name) == plain(first[name]) for name in first)
        return single.world.seed

    observations, infos = envs.reset(seed=4)
    seeds = [begin(observations, infos)]
    for _ in range(40):
        actions = random_legal(observations["action_mask"], rng)
        observations, rewards, terminations, truncations, infos = envs.step(actions)
        if not single.agents:
            assert not (rewards.any() or terminations.any() or truncations.any())
            seeds.append(begin(observations, infos))
            continue
        seen, *signals, told = single.step({name: actions[slots[name]] for name in single.agents})
        restarted = mode == "same_step" and not single.agents
        for name in seen:
            slot = slots[name]
            assert [rewards[slot], terminations[slot], truncations[slot]] == [signal[name] for signal in signals]
            assert plain(seen[name]) == (plain(infos["final_obs"][slot]) if restarted else in_slot(observations, name))
            assert plain(told[name]) == in_slot(infos["final_info"] if restarted else infos, name)
        if restarted:
            seeds.append(begin(observations, infos))
    assert len(set(seeds)) == len(seeds) > 3


def test_a_dead_slot_is_terminated_once_and_then_idles():
    envs = vector_env(1, **THIRSTY)
    envs.reset(seed=0)
    steps = [envs.step([1, 0]) for _ in range(7)]
    assert [step[2][0] for step in steps] == [False] * 3 + [True] + [False] * 3
    assert steps[-1][3].tolist() == [False, True]
    for observations, rewards, _, _, infos in steps[4:]:
        assert observations.pop("action_mask")[0].tolist() == [1] + [0] * 53
        assert not any(batch[0].any() for batch in observations.values())
        assert (rewards[0], infos["alive"][0], infos["outcome"][0]) == (0, False, 0)


def test_an_episodes_seed_depends_only_on_the_runs_seed_the_world_and_the_count():
    few, many = (vector_env(worlds, **SHORT).reset(seed=9)[1]["seed"][::3] for worlds in (2, 5))
    assert (few == many[:2]).all() and len(set(many)) == 5
    assert vector_env(2, **SHORT).reset(seed=[7, 8])[1]["seed"].tolist() == [7, 7, 7, 8, 8, 8]


def test_a_reset_mask_restarts_only_the_marked_worlds():
    envs = vector_env(2, **SHORT)
    before = envs.reset(seed=0)[1]["seed"]
    after = envs.reset(options={"reset_mask": np.arange(6) == 4})[1]["seed"]
    assert (before == after).tolist() == [True] * 3 + [False] * 3


def test_threads_and_sharing_buffers_change_no_result():
    expected = rollout(vector_env(7, **SHORT))
    assert rollout(vector_env(7, threads=3, **SHORT)) == rollout(vector_env(7, copy=False, **SHORT)) == expected
    assert rollout(vector_env(41, threads=2, **SHORT)) == rollout(vector_env(41, **SHORT))  # several worlds a piece


@pytest.mark.parametrize("copies", [True, False])
def test_only_copy_false_hands_out_the_engines_buffers(copies):
    envs = vector_env(2, copy=copies, **SHORT)
    first, second = envs.reset(seed=0)[0], envs.step(np.zeros(6, int))[0]
    assert all(np.shares_memory(first[key], second[key]) != copies for key in first)
    assert envs.observation_space.contains(second)


@pytest.mark.parametrize("clone", [copy.deepcopy, repickled])
def test_a_copy_continues_where_it_was(clone):
    envs = vector_env(4, threads=2, **SHORT)
    rollout(envs, steps=5)
    assert rollout(clone(envs), seed=None) == rollout(envs, seed=None)


def _send_rollout(envs, pipe):
    pipe.send(rollout(envs))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_survives_fork_and_spawn_after_using_its_threads(method):
    envs, context = vector_env(4, threads=2, **SHORT), multiprocessing.get_context(method)
    expected = rollout(envs)
    ours, theirs = context.Pipe()
    child = context.Process(target=_send_rollout, args=(envs, theirs), daemon=True)
    child.start()
    assert ours.poll(120) and ours.recv() == expected
    child.join()


def test_it_works_with_gymnasiums_vector_wrappers():
    envs = wrappers.RecordEpisodeStatistics(vector_env(2, **SHORT))
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(wrappers.FlattenObservation(envs)))
    envs = wrappers.DictInfoToList(envs)
    envs.reset(seed=0)
    for _ in range(12):
        observations, _, _, truncations, infos = envs.step(envs.action_space.sample())
    assert observations.shape[0] == 6 and truncations.all()
    assert infos[5]["episode"]["l"] == 12 and infos[5]["alive"]


def test_stepping_keeps_no_memory():
    envs, waits = vector_env(4, autoreset_mode="same_step", **SHORT), np.zeros(12, int)
    rollout(envs)
    tracemalloc.start()
    for _ in range(500):
        envs.step(waits)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 20_000


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0] * 5, "takes 6 whole numbers"),
        ([0.0] * 6, "not float64"),
        ([0, 0, 54, 0, 0, 0], "slot 2 has 54"),
        (np.int8([0, -1, 0, 0, 0, 0]), "slot 1 has -1"),
        ([0, 0, 0, 2**32, 0, 0], "slot 3 has 4294967296"),
    ],
)
def test_bad_actions_raise_and_change_nothing(actions, cause):
    envs, twin = vector_env(2, **SHORT), vector_env(2, **SHORT)
    envs.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        envs.step(actions)
    assert plain(envs.step([1] * 6)) == plain(twin.step([1] * 6))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_worlds": 0}, "num_worlds must be"),
        ({"threads": 1.5}, "threads must be"),
        ({"autoreset_mode": "disabled"}, "next_step, same_step"),
        ({"device": "gpu"}, "unknown device"),
        ({"device": "cuda", "autoreset_mode": "same_step"}, "needs autoreset_mode='next_step'"),
        ({"num_worlds": 10**7}, "GB of memory"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, cause):
    with pytest.raises(ValueError, match=cause):
        vector_env(**options)


def test_step_needs_a_reset_first():
    with pytest.raises(RuntimeError, match="call reset"):
        vector_env(1, **SHORT).step([0, 0, 0])
