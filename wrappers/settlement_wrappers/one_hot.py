"""Observations that any network can read: ids as one-hot channels, or everything as one vector."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from settlement_env import spaces as version_1
from settlement_env.spaces import VIEW_CHANNELS

__all__ = ["ONE_HOT_CHANNELS", "one_hot_channels", "with_flat_observations", "with_one_hot_view"]

_VECTORS = ("inventory", "status", "neighbors")

_LEVEL = VIEW_CHANNELS.index("level")

Transform = Callable[[Mapping[str, Any]], Any]


def one_hot_channels(names: Any) -> tuple[str, ...]:
    """The channels of the one-hot view, given a scenario's `spaces`."""
    ids = {"terrain": names.TERRAINS, "thing": names.THINGS, "owner": names.OWNERS}
    return (*(f"{channel}_{name}" for channel, members in ids.items() for name in members), "level")


ONE_HOT_CHANNELS = one_hot_channels(version_1)


def with_one_hot_view(env: Any) -> Any:
    """Wrap any of our envs so that its view is float32 `[y, x, channel]`, as `one_hot_channels` names them."""
    old = _space_of(env)
    one_hot = _OneHot(old["observation"])
    return _wrapped(env, one_hot, spaces.Dict({**old, "observation": spaces.Box(0, 1, one_hot.shape, np.float32)}))


def with_flat_observations(env: Any, *, keep_mask: bool = True) -> Any:
    """Wrap any of our environments so that it gives `{"observation": vector, "action_mask": mask}`, or just the vector.

    The vector is the one-hot view, the inventory as a share of the carrying limit, the status and the neighbours.
    """
    old = _space_of(env)
    one_hot = _OneHot(old["observation"])
    size = math.prod(one_hot.shape) + sum(spaces.flatdim(old[key]) for key in _VECTORS)
    vector = spaces.Box(-1, 1, (size,), np.float32)
    space = spaces.Dict({"observation": vector, "action_mask": old["action_mask"]}) if keep_mask else vector
    return _wrapped(env, _Flatten(one_hot, old["inventory"].high, keep_mask), space)


class _OneHot:
    def __init__(self, view: spaces.Box) -> None:
        highest = view.high[0, 0].tolist()
        ids = [
            (channel, value) for channel, most in enumerate(highest) if channel != _LEVEL for value in range(most + 1)
        ]
        self._sources, self._values = np.array(ids, np.uint8).T
        self._top_level = np.float32(highest[_LEVEL])
        self.shape = (*view.shape[:-1], len(ids) + 1)

    def view(self, view: np.ndarray) -> np.ndarray:
        parts = [view[..., self._sources] == self._values, view[..., _LEVEL, None] / self._top_level]
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def __call__(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        return {**observation, "observation": self.view(observation["observation"])}


class _Flatten:
    def __init__(self, one_hot: _OneHot, carry_limit: np.ndarray, keep_mask: bool) -> None:
        self._one_hot, self._carry_limit, self._keep_mask = one_hot, carry_limit, keep_mask

    def __call__(self, observation: Mapping[str, Any]) -> Any:
        inventory, *others = (observation[key] for key in _VECTORS)
        parts = (self._one_hot.view(observation["observation"]), inventory / self._carry_limit, *others)
        vector = np.concatenate([part.reshape(*inventory.shape[:-1], -1) for part in parts], axis=-1)
        return {"observation": vector, "action_mask": observation["action_mask"]} if self._keep_mask else vector


def _space_of(env: Any) -> Any:
    if isinstance(env, AECEnv | ParallelEnv):
        space = env.observation_space(env.possible_agents[0])
    elif isinstance(env, gymnasium.vector.VectorEnv):
        space = env.single_observation_space
    elif isinstance(env, gymnasium.Env):
        space = env.observation_space
    else:
        raise ValueError(f"expected a PettingZoo or Gymnasium environment, not {env!r:.80}")
    view: Any = space.get("observation") if isinstance(space, spaces.Dict) else None
    if view is None or view.shape[2:] != (len(VIEW_CHANNELS),):
        raise ValueError("this needs Settlement's own observations; wrap the environment once, before other wrappers")
    return space


def _wrapped(env: Any, transform: Transform, space: spaces.Space[Any]) -> Any:
    if isinstance(env, AECEnv):
        return _AECObservations(env, transform, space)
    if isinstance(env, ParallelEnv):
        return _ParallelObservations(env, transform, space)
    if isinstance(env, gymnasium.vector.VectorEnv):
        if env.metadata["autoreset_mode"] != gymnasium.vector.AutoresetMode.NEXT_STEP:
            raise ValueError("Gymnasium transforms a vector env's observations only with autoreset_mode='next_step'")
        return gymnasium.wrappers.vector.TransformObservation(env, transform, single_observation_space=space)
    return gymnasium.wrappers.TransformObservation(env, transform, space)


class _Transformed:
    """What both PettingZoo wrappers share."""

    def __init__(self, env: Any, transform: Transform, space: spaces.Space[Any]) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._transform = transform
        self.observation_spaces = dict.fromkeys(env.possible_agents, space)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]


class _AECObservations(_Transformed, BaseWrapper):
    def observe(self, agent: str) -> Any:
        return self._transform(self.env.observe(agent))


class _ParallelObservations(_Transformed, BaseParallelWrapper):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, ...]:
        return self._transformed(*self.env.reset(seed=seed, options=options))

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        return self._transformed(*self.env.step(actions))

    def _transformed(self, observations: Mapping[str, Any], *rest: Any) -> tuple[Any, ...]:
        return {agent: self._transform(each) for agent, each in observations.items()}, *rest
