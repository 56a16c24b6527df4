"""Workloads. Each is an endless generator that plays a stretch, and yields what it took.

All but `recorded`, `side_by_side` and `beside_partners` play random legal actions.
"""

import importlib
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from settlement_env.envs.base import BaseEnv
from settlement_wrappers import with_partners

from .recordings import Recording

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


def _cuda() -> Any:
    return importlib.import_module("numba.cuda")


def on_host(array: Any) -> Any:
    return array if isinstance(array, np.ndarray) else array.copy_to_host()


def _finish(envs: Any) -> None:
    """A GPU's calls return before their work is done."""
    if envs.device == "cuda":
        _cuda().synchronize()


def vector(envs: Any, turns: int = _STRETCH) -> Workload:
    rng = np.random.default_rng(0)
    observations, infos = envs.reset(seed=0)
    while True:
        steps, seconds = 0, 0.0
        for _ in range(turns):
            actions = random_legal(on_host(observations["action_mask"]), rng)
            actions = _cuda().to_device(actions) if envs.device == "cuda" else actions
            start = perf_counter()
            observations, *_, infos = envs.step(actions)
            _finish(envs)
            seconds += perf_counter() - start
            steps += int(np.count_nonzero(on_host(infos["outcome"])))  # the dead and restarting worlds have none
        yield Stretch(steps, seconds)


def steps_alone(envs: Any) -> Workload:
    """The turns before anyone can die of thirst, with the reset left out."""
    while True:
        yield next(vector(envs, envs.config.thirst_hours - 1))


def recorded(envs: Any, recording: Recording, untimed: int = 0) -> Workload:
    """Each stretch is its episodes, with their resets unless the first turns are `untimed`."""
    while True:
        steps, start = 0, perf_counter()
        envs.reset(seed=recording.seeds)
        for turn, actions in enumerate(recording.actions):
            if untimed and turn == untimed:
                steps, start = 0, perf_counter()
            steps += int(np.count_nonzero(envs.step(actions)[-1]["outcome"]))
        yield Stretch(steps, perf_counter() - start)


def side_by_side(workloads: list[Workload], threads: int) -> Workload:
    """Separate envs whose threads never wait for each other: as much as this machine's cores can add."""
    with ThreadPoolExecutor(threads) as pool:
        while True:
            start = perf_counter()
            steps = sum(stretch.agent_steps for stretch in pool.map(next, workloads))
            yield Stretch(steps, perf_counter() - start)


def buffer_copies(envs: Any) -> Workload:
    """Only copying a step's output, which no engine that writes it could beat by much."""
    observations, _ = envs.reset(seed=0)
    if envs.device == "cuda":
        copies = [partial(_cuda().device_array_like(each).copy_to_device, each) for each in observations.values()]
    else:
        copies = [partial(np.copyto, np.empty_like(each), each) for each in observations.values()]
    while True:
        start = perf_counter()
        for copy in copies * _STRETCH:
            copy()
        _finish(envs)
        yield Stretch(envs.num_envs * _STRETCH, perf_counter() - start)


def beside_partners(envs: Any, policy_for: Callable[[int], Any], *, by_hand: bool) -> Workload:
    """Seat 0 waits, and a policy, which is inside the timer, plays the others. Each stretch is an episode."""
    seats = envs.config.num_agents
    theirs = np.flatnonzero(np.arange(envs.num_envs) % seats)
    policy = policy_for(len(theirs))
    envs = envs if by_hand else with_partners(envs, dict.fromkeys(range(1, seats), policy))
    actions = np.zeros(envs.num_envs, np.int64)
    while True:
        start = perf_counter()
        observations, _ = envs.reset(seed=0)
        for _ in range(_STRETCH):
            if by_hand:
                actions[theirs] = policy({key: batch[theirs] for key, batch in observations.items()})
            observations, *_ = envs.step(actions)
        yield Stretch(_STRETCH * len(theirs), perf_counter() - start)


def _choose(env: Any, agent: str, observation: Any, rng: np.random.Generator) -> Any:
    space = env.action_space(agent)
    if not isinstance(observation, dict):
        if not isinstance(game := env.unwrapped, BaseEnv):  # the peer has no masks
            return int(rng.integers(space.n))
        return int(random_legal(game.world.simulation.observations.mask[game.seat_of(agent)], rng))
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
