"""Whole episodes, as values that can be compared."""

import hashlib
import pickle

import numpy as np


def plain(value):
    if isinstance(value, dict):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value.tobytes() if isinstance(value, np.ndarray) else value


def choose(env, agent, observation):
    """A random legal action that depends only on what the agent sees."""
    seed = int.from_bytes(hashlib.sha256(repr(plain(observation)).encode()).digest()[:4], "big")
    mask = observation["action_mask"]
    if isinstance(mask, np.ndarray):
        return np.random.default_rng(seed).choice(np.flatnonzero(mask))
    space = env.action_space(agent)
    space._np_random = np.random.default_rng(seed)  # `seed` would seed every key, slowly
    return space.sample(mask)


def parallel_episode(env, seed, between_turns=lambda env: env):
    """What each agent was told, turn by turn. Compared only at the end, so a changed observation would show."""
    observations, infos = env.reset(seed=seed)
    told = {agent: [(observations[agent], 0.0, False, False, infos[agent])] for agent in env.agents}
    while env.agents:
        env = between_turns(env)
        observations, *_ = step = env.step({agent: choose(env, agent, observations[agent]) for agent in env.agents})
        for agent in observations:
            told[agent].append(tuple(part[agent] for part in step))
    return plain(told)


def aec_episode(env, seed, between_steps=lambda env: env):
    env.reset(seed=seed)
    told = {agent: [] for agent in env.agents}
    while env.agents:
        agent = env.agent_selection
        observation, _, terminated, truncated, _ = last = env.last()
        told[agent].append(plain(last))
        env.step(None if terminated or truncated else choose(env, agent, observation))
        env = between_steps(env)
    return list(told.items())


def repickled(env):
    return pickle.loads(pickle.dumps(env))


def digest(episode):
    return hashlib.sha256(repr(episode).encode()).hexdigest()
