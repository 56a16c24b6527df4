"""Workloads. Each is an endless generator that plays a stretch of random legal actions, and yields what it took."""

import itertools
from collections.abc import Iterator
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

_STRETCH = 240  # turns: a whole `village` episode, so that every stretch pays for its resets


class Stretch(NamedTuple):
    agent_steps: int  # of living agents only
    seconds: float

    @property
    def rate(self) -> float:
        return self.agent_steps / self.seconds


Workload = Iterator[Stretch]


def random_legal(masks: Any, rng: np.random.Generator) -> Any:
    return (rng.random(masks.shape, np.float32) + masks).argmax(axis=-1)


def vector(envs: Any, turns: int = _STRETCH) -> Workload:
    rng = np.random.default_rng(0)
    observations, infos = envs.reset(seed=0)
    while True:
        steps, seconds = 0, 0.0
        for _ in range(turns):
            actions = random_legal(observations["action_mask"], rng)
            start = perf_counter()
            observations, *_, infos = envs.step(actions)
            seconds += perf_counter() - start
            steps += np.count_nonzero(infos["outcome"])  # the dead, and a world that restarts, have none
        yield Stretch(int(steps), seconds)


def steps_alone(envs: Any) -> Workload:
    """The turns before anyone can die of thirst, with the reset left out."""
    while True:
        yield next(vector(envs, envs.config.thirst_hours - 1))


def buffer_copies(envs: Any) -> Workload:
    """Only copying a step's output, which no engine that writes it could beat by much."""
    observations, _ = envs.reset(seed=0)
    pairs = [(buffer.copy(), buffer) for buffer in observations.values()]
    while True:
        start = perf_counter()
        for target, source in pairs * _STRETCH:
            np.copyto(target, source)
        yield Stretch(envs.num_envs * _STRETCH, perf_counter() - start)


def _choose(env: Any, agent: str, observation: Any, rng: np.random.Generator) -> Any:
    space = env.action_space(agent)
    if not isinstance(observation, dict):  # the peer has no masks
        return int(rng.integers(space.n))
    mask = observation["action_mask"]
    return space.sample(mask) if isinstance(mask, dict) else int(random_legal(mask, rng))


def parallel(env: Any, turns: int = 100) -> Workload:
    rng, seeds = np.random.default_rng(0), itertools.count()
    observations, _ = env.reset(seed=next(seeds))
    while True:
        steps, seconds = 0, 0.0
        for _ in range(turns):
            actions = {agent: _choose(env, agent, observations[agent], rng) for agent in env.agents}
            start = perf_counter()
            observations, *_ = env.step(actions)
            if not env.agents:
                observations, _ = env.reset(seed=next(seeds))
            seconds += perf_counter() - start
            steps += len(actions)
        yield Stretch(steps, seconds)


def aec(env: Any, agent_steps: int, *, time_sampling: bool = False) -> Workload:
    rng, seeds = np.random.default_rng(0), itertools.count()
    env.reset(seed=next(seeds))
    while True:
        steps, choosing, start = 0, 0.0, perf_counter()
        while steps < agent_steps:
            if not env.agents:
                env.reset(seed=next(seeds))
            observation, _, terminated, truncated, _ = env.last()
            action = None
            if not (terminated or truncated):
                pause = perf_counter()
                action = _choose(env, env.agent_selection, observation, rng)
                choosing += perf_counter() - pause
                steps += 1
            env.step(action)
        yield Stretch(steps, perf_counter() - start - (0 if time_sampling else choosing))
