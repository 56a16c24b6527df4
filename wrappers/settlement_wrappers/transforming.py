"""Putting a function of the observation on any of our environments."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from settlement_env.envs.encoders import Transform, unbatched
from settlement_env.envs.parallel import SettlementParallelEnv
from settlement_env.envs.vector import BatchedSpaces
from settlement_env.spaces import VIEW_CHANNELS

from .vector import ForwardingWrapper, Vector

AnyEnv: TypeAlias = AECEnv | ParallelEnv | gymnasium.Env[Any, Any] | Vector


def space_of(env: AnyEnv) -> spaces.Dict:
    """One agent's observation space, which must be the game's own."""
    if isinstance(env, AECEnv | ParallelEnv):
        space = env.observation_space(env.possible_agents[0])
    elif isinstance(env, gymnasium.vector.VectorEnv):
        space = env.single_observation_space
    elif isinstance(env, gymnasium.Env):
        space = env.observation_space
    else:
        raise ValueError(f"expected a PettingZoo or Gymnasium environment, not {env!r:.80}")
    if isinstance(space, spaces.Dict):
        view = space.get("observation")
        if isinstance(view, spaces.Box) and view.shape[2:] == (len(VIEW_CHANNELS),):
            return space
    raise ValueError("this needs Settlement's own observations; wrap the environment once, before other wrappers")


def transformed(env: AnyEnv, transform: Transform, space: spaces.Space[Any]) -> Any:
    if isinstance(env, AECEnv):
        return _AEC(env, transform, space)
    if isinstance(env, ParallelEnv):
        return _Parallel(env, transform, space)
    if isinstance(env, gymnasium.vector.VectorEnv):
        return _Vector(env, transform, space)
    return gymnasium.wrappers.TransformObservation(env, transform, space)


class _PettingZoo:
    def __init__(self, env: Any, transform: Transform, space: spaces.Space[Any]) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._transform = transform
        self.observation_spaces = dict.fromkeys(env.possible_agents, space)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]


class _AEC(_PettingZoo, BaseWrapper):
    def observe(self, agent: str) -> Any:
        return self._transform(self.env.observe(agent))


class _Parallel(_PettingZoo, BaseParallelWrapper):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, ...]:
        return self._transformed(*self.env.reset(seed=seed, options=options))

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        if type(self.env) is SettlementParallelEnv:
            return self.env.step_through(self._transform, actions)
        return self._transformed(*self.env.step(actions))

    def _transformed(self, observations: Mapping[str, Any], *rest: Any) -> tuple[Any, ...]:
        return dict(zip(observations, _each(self._transform, list(observations.values())), strict=True)), *rest


class _Vector(BatchedSpaces, ForwardingWrapper):  # type: ignore[override]
    def __init__(self, env: Vector, transform: Transform, space: spaces.Space[Any]) -> None:
        super().__init__(env)
        self._transform, self.single_observation_space = transform, space

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observations, infos = self.env.reset(seed=seed, options=options)
        return self._transform(observations), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminations, truncations, infos = self.env.step(actions)
        if "final_obs" in infos and (ended := infos["_final_obs"].nonzero()[0]).size:
            for slot, last in zip(ended, _each(self._transform, infos["final_obs"][ended].tolist()), strict=True):
                infos["final_obs"][slot] = last
        return self._transform(observations), rewards, terminations, truncations, infos


def _each(transform: Transform, observations: list[Any]) -> Any:
    """Each observation transformed, by one call for them all."""
    return unbatched(transform({key: _column([each[key] for each in observations]) for key in observations[0]}))


def _column(values: list[Any]) -> Any:
    return np.array(values) if isinstance(values[0], np.ndarray) else values  # a Dict action's masks stay as they are
