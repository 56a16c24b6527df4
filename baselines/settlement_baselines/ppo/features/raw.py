"""The observation as it is, in a row: its numbers scaled, and each cell's ids as one number, for an embedding."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from settlement_env.engine.data.shapes import MAX_LEVEL, NEIGHBOR_COUNT, VIEW_CELLS
from settlement_env.scenarios.spaces import Spaces

from . import Array, features_of
from .describe import PLENTY

EMBEDDING = 4  # numbers for a cell


class Raw:
    """Stands in for `Features`. It takes tensors too, so needs no kernel on a GPU."""

    def __init__(self, spaces: Spaces) -> None:
        usual = features_of(spaces)
        self.fingerprint, self.menu_size, self.moves = usual.fingerprint, usual.menu_size, usual.moves
        vectors = len(spaces.RESOURCES) + len(spaces.STATUS_FIELDS) + NEIGHBOR_COUNT * len(spaces.NEIGHBOR_FIELDS)
        vectors += len(spaces.RECIPES) * len(spaces.RECIPE_FIELDS)
        self.trunk_count, self.cue_count = self.menu_size + vectors + VIEW_CELLS, 0
        self.count, self.inputs = self.trunk_count + VIEW_CELLS, self.trunk_count + VIEW_CELLS * EMBEDDING
        self.head = (self.menu_size, self.cue_count, 1)
        self._counts = {"terrain": len(spaces.TERRAINS), "thing": len(spaces.THINGS), "owner": len(spaces.OWNERS)}
        self._channels = {name: place for place, name in enumerate(spaces.VIEW_CHANNELS)}
        # For each number that a cell can have, its three ids, one-hot. Their embeddings are summed.
        self.ids = np.array([np.concatenate(each) for each in product(*map(np.eye, self._counts.values()))], np.float32)

    def __call__(self, observations: Mapping[str, Any], out: Any = None) -> Array:
        slots = len(observations["status"])
        rows = np.empty((slots, self.count), np.float32) if out is None else out
        cells, begin = observations["observation"].reshape(slots, VIEW_CELLS, -1), 0
        for part in (
            *(observations["action_mask"], observations["inventory"] / PLENTY, observations["status"]),
            *(observations["neighbors"].reshape(slots, -1), cells[..., self._channels["level"]] / MAX_LEVEL),
            *([observations["recipes"].reshape(slots, -1)] if "recipes" in observations else []),
        ):
            rows[:, begin : begin + part.shape[1]] = part
            begin += part.shape[1]
        numbers = rows[:, begin:]
        numbers[:] = 0
        for name, count in self._counts.items():
            numbers *= count
            numbers += cells[..., self._channels[name]]
        return rows


raw_of = cache(Raw)
