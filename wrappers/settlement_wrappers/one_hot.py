"""Observations that any network can read: ids as one-hot channels or as pixels, or everything as one vector."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from settlement_env import Config
from settlement_env.envs.encoders import OneHot, OneVector, Pixels, Transform
from settlement_env.scenarios.spaces import Spaces

from .transforming import AnyEnv, space_of, transformed

__all__ = ["ONE_HOT_CHANNELS", "one_hot_channels", "with_flat_observations", "with_one_hot_view", "with_pixel_view"]

_CELL_SIZES = range(3, 33)


def one_hot_channels(names: Spaces) -> tuple[str, ...]:
    """The channels of the one-hot view, given a scenario's `spaces`."""
    ids = {"terrain": names.TERRAINS, "thing": names.THINGS, "owner": names.OWNERS}
    return (*(f"{channel}_{name}" for channel, members in ids.items() for name in members), "level")


ONE_HOT_CHANNELS = one_hot_channels(Config().spaces)


def with_one_hot_view(env: AnyEnv) -> Any:
    """Wrap any of our envs so that its view is float32 `[y, x, channel]`, as `one_hot_channels` names them."""
    one_hot = OneHot(space_of(env))
    return _with_view(env, one_hot, spaces.Box(0, 1, one_hot.shape, np.float32))


def with_pixel_view(env: AnyEnv, *, cell_size: int = 8) -> Any:
    """Wrap any of our envs so that its view is uint8 RGB, `[y, x, colour]`, with so many pixels to a cell's side."""
    if not isinstance(cell_size, int) or cell_size not in _CELL_SIZES:
        raise ValueError(f"cell_size is from {_CELL_SIZES[0]} to {_CELL_SIZES[-1]} pixels, not {cell_size!r}")
    pixels = Pixels(space_of(env), env.unwrapped.scenario.spaces, cell_size)  # type: ignore[union-attr]
    return _with_view(env, pixels, spaces.Box(0, 255, pixels.shape, np.uint8))


def with_flat_observations(env: AnyEnv, *, keep_mask: bool = True) -> Any:
    """Wrap any of our environments so that it gives `{"observation": vector, "action_mask": mask}`, or just the vector.

    The vector is the one-hot view, the inventory as a share of the carrying limit, the status and the neighbours.
    """
    old = space_of(env)
    flatten = OneVector(old)
    vector = spaces.Box(-1, 1, flatten.shape, np.float32)
    if not keep_mask:
        return transformed(env, flatten, vector)
    space = spaces.Dict({"observation": vector, "action_mask": old["action_mask"]})
    return transformed(env, partial(_replacing_the_view, flatten, ["action_mask"]), space)


def _with_view(env: AnyEnv, encode: Transform, view: spaces.Box) -> Any:
    old = space_of(env)
    kept = [key for key in old if key != "observation"]
    return transformed(env, partial(_replacing_the_view, encode, kept), spaces.Dict({**old, "observation": view}))


def _replacing_the_view(encode: Transform, kept: list[str], observation: Mapping[str, Any]) -> dict[str, Any]:
    return {"observation": encode(observation)} | {key: observation[key] for key in kept}
