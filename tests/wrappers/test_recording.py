import pytest
from pettingzoo.test import api_test, parallel_api_test

import settlement_env
from settlement_env.replay import load_replay, verify
from settlement_wrappers.recording import record_replays

OPTIONS = {"scenario": "village", "max_cycles": 12}


def sample(env, agent, observation):
    return env.action_space(agent).sample(observation["action_mask"])


def seeded(env):
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    return env


@pytest.mark.parametrize("action_mode", ["dict", "flat"])
@pytest.mark.parametrize("thirst_hours", [5, 50])
def test_aec_and_parallel_record_the_same_verifiable_episode(tmp_path, action_mode, thirst_hours):
    options = OPTIONS | {"action_mode": action_mode, "thirst_hours": thirst_hours}
    aec = seeded(record_replays(settlement_env.env(**options), tmp_path))
    aec.reset(seed=3)
    for agent in aec.agent_iter():
        observation, _, terminated, truncated, _ = aec.last()
        aec.step(None if terminated or truncated else sample(aec, agent, observation))

    parallel = seeded(record_replays(settlement_env.parallel_env(**options), tmp_path))
    observations, _ = parallel.reset(seed=3)
    while parallel.agents:
        observations, *_ = parallel.step({each: sample(parallel, each, observations[each]) for each in parallel.agents})

    first, second = map(load_replay, aec.replays + parallel.replays)
    assert aec.replays != parallel.replays
    assert first.complete and first == second
    verify(first)


def test_each_reset_begins_a_file_and_notes_go_with_the_next_turn(tmp_path):
    env = record_replays(settlement_env.parallel_env(action_mode="flat", **OPTIONS), tmp_path, players=["ppo"] * 8)
    for seed in (1, 2):
        env.reset(seed=seed)
        env.notes["agent_2"] = {"reasoning": f"seed {seed}"}
        with pytest.raises(ValueError):
            env.step({})
        for _ in range(2):
            env.step(dict.fromkeys(env.agents, 0))
    env.close()
    assert [path.name for path in env.replays] == ["episode-0.replay", "episode-1.replay"]
    for seed, replay in enumerate(map(load_replay, env.replays), 1):
        assert (replay.header.seed, replay.header.players) == (seed, ["ppo"] * 8)
        assert [turn.notes for turn in replay.turns] == [{}, {2: {"reasoning": f"seed {seed}"}}, {}]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_wrappers_pass_pettingzoos_api_tests(tmp_path):
    api_test(record_replays(settlement_env.env(action_mode="flat", **OPTIONS), tmp_path), num_cycles=20)
    parallel_api_test(record_replays(settlement_env.parallel_env(action_mode="flat", **OPTIONS), tmp_path), 20)
    assert sum(load_replay(path).complete for path in tmp_path.iterdir()) >= 2


def test_a_vector_env_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"env\(\) or parallel_env\(\)"):
        record_replays(settlement_env.vector_env(num_worlds=1, scenario="village"), tmp_path)
