"""Observations that any network can read: ids as one-hot channels, or everything as one vector."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from settlement_env.engine.data.shapes import MAX_LEVEL, VIEW_SIDE
from settlement_env.spaces import OWNERS, TERRAINS, THINGS, VIEW_CHANNELS

__all__ = ["ONE_HOT_CHANNELS", "with_flat_observations", "with_one_hot_view"]

_IDS = {"terrain": TERRAINS, "thing": THINGS, "owner": OWNERS}
ONE_HOT_CHANNELS = (*(f"{channel}_{name}" for channel, names in _IDS.items() for name in names), "level")
_SOURCES = [VIEW_CHANNELS.index(channel) for channel, names in _IDS.items() for _ in names]
_VALUES = np.concatenate([np.arange(len(names), dtype=np.uint8) for names in _IDS.values()])
_VECTORS = ("inventory", "status", "neighbors")

Transform = Callable[[Mapping[str, Any]], Any]


def with_one_hot_view(env: Any) -> Any:
    """Wrap any of our environments so that its view is float32 `[y, x, ONE_HOT_CHANNELS]`."""
    view = spaces.Box(0, 1, (VIEW_SIDE, VIEW_SIDE, len(ONE_HOT_CHANNELS)), np.float32)
    space = spaces.Dict({**_space_of(env), "observation": view})
    return _wrapped(env, _with_one_hot_view, space)


def with_flat_observations(env: Any, *, keep_mask: bool = True) -> Any:
    """Wrap any of our environments so that it gives `{"observation": vector, "action_mask": mask}`, or just the vector.

    The vector is the one-hot view, the inventory as a share of the carrying limit, the status and the neighbours.
    """
    old = _space_of(env)
    size = VIEW_SIDE**2 * len(ONE_HOT_CHANNELS) + sum(spaces.flatdim(old[key]) for key in _VECTORS)
    vector = spaces.Box(-1, 1, (size,), np.float32)
    space = spaces.Dict({"observation": vector, "action_mask": old["action_mask"]}) if keep_mask else vector
    return _wrapped(env, _Flatten(old["inventory"].high, keep_mask), space)


def _one_hot(view: np.ndarray) -> np.ndarray:
    level = view[..., VIEW_CHANNELS.index("level"), None] / np.float32(MAX_LEVEL)
    return np.concatenate([view[..., _SOURCES] == _VALUES, level], axis=-1, dtype=np.float32)


def _with_one_hot_view(observation: Mapping[str, Any]) -> dict[str, Any]:
    return {**observation, "observation": _one_hot(observation["observation"])}


class _Flatten:
    def __init__(self, carry_limit: np.ndarray, keep_mask: bool) -> None:
        self._carry_limit, self._keep_mask = carry_limit, keep_mask

    def __call__(self, observation: Mapping[str, Any]) -> Any:
        inventory, *others = (observation[key] for key in _VECTORS)
        parts = (_one_hot(observation["observation"]), inventory / self._carry_limit, *others)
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
    if view is None or view.shape != (VIEW_SIDE, VIEW_SIDE, len(VIEW_CHANNELS)):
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
