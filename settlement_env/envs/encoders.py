"""Turning one observation, or a batch, into another form. `settlement_wrappers` puts these on environments."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.data.kinds import OWNERS, TERRAIN_COUNT
from ..engine.data.shapes import VIEW_CELLS, VIEW_SIDE
from ..engine.data.state import Array
from ..engine.perception.encodings import write_pixels, write_vectors
from ..engine.perception.layout import VIEW_CHANNELS
from ..scenarios.spaces import Spaces

Transform = Callable[[Mapping[str, Any]], Any]  # of one observation, or of a batch
_VECTORS = ("inventory", "status", "neighbors", "recipes", "jobs")
_JOB_SCALE = 8  # this many turns or units in a job's row read as a half


def unbatched(batch: Any) -> Any:
    """A transformed batch as a sequence of observations."""
    if not isinstance(batch, dict):
        return batch
    return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]


def _cells(view: Array, highest: Array) -> Array:
    """`[agent, cell, channel]`. The kernels check no index, so ids from anywhere else are checked here."""
    if not isinstance(view, np.ndarray):
        raise ValueError("this works on arrays in the host's memory, so not with device='cuda'")
    cells = np.require(view, np.uint8, ("C", "W")).reshape(-1, VIEW_CELLS, len(VIEW_CHANNELS))
    if (cells.reshape(-1, highest.size) > highest.reshape(-1)).any():
        raise ValueError("the view holds an id that is not in its space")
    return cells


class OneHot:
    def __init__(self, space: spaces.Dict) -> None:
        view: Any = space["observation"]
        self._highest, self._things = view.high, int(view.high[0, 0, VIEW_CHANNELS.index("thing")]) + 1
        self.shape: tuple[int, ...] = (VIEW_SIDE, VIEW_SIDE, TERRAIN_COUNT + self._things + len(OWNERS) + 1)

    def __call__(self, observation: Mapping[str, Any]) -> Array:
        view = observation["observation"]
        cells, parts = _cells(view, self._highest), self._parts(observation)
        out = np.empty((len(cells), math.prod(self.shape)), np.float32)
        rows = tuple(np.require(part, np.float32, ("C", "W")).reshape(len(out), -1) for part in parts)
        write_vectors(cells, self._things, rows, out)
        return out.reshape(*view.shape[:-3], *self.shape)

    def _parts(self, observation: Mapping[str, Any]) -> tuple[Array, ...]:
        return (observation["status"][..., :0],) * len(_VECTORS)


class OneVector(OneHot):
    def __init__(self, space: spaces.Dict) -> None:
        super().__init__(space)
        self._carry = space["inventory"].high  # type: ignore[attr-defined]
        self.shape = (
            math.prod(self.shape) + sum(spaces.flatdim(space[key]) for key in _VECTORS if key in space.spaces),
        )

    def _parts(self, observation: Mapping[str, Any]) -> tuple[Array, ...]:
        status = observation["status"]
        recipes, rows = observation.get("recipes", status[..., :0]), observation.get("jobs", status[..., :0])
        jobs = rows / (np.abs(rows) + _JOB_SCALE) if rows.size else rows
        return observation["inventory"] / self._carry, status, observation["neighbors"], recipes, jobs


class Pixels:
    def __init__(self, space: spaces.Dict, names: Spaces, cell: int) -> None:
        from ..render.tiles import view_tiles  # other training runs never load the painter

        tiles, self._highest = view_tiles(names, cell), space["observation"].high  # type: ignore[attr-defined]
        self._tiles = tiles.reshape(*tiles.shape[:-2], -1)
        self.shape = (VIEW_SIDE * cell, VIEW_SIDE * cell, tiles.shape[-1])

    def __call__(self, observation: Mapping[str, Any]) -> Array:
        view = observation["observation"]
        cells = _cells(view, self._highest)
        out = np.empty((len(cells), self.shape[0], math.prod(self.shape[1:])), np.uint8)
        write_pixels(cells, self._tiles, out)
        return out.reshape(*view.shape[:-3], *self.shape)
