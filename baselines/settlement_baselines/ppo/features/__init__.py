"""What the network is given: a fixed function of one observation, compiled like the engine for a CPU or a GPU."""

import hashlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_env.scenarios.spaces import Spaces

from .describe import KEYS, describe_all
from .layout import layout_of
from .routes import BOARDS

Array = NDArray[Any]
_AXES = {"observation": 4, "neighbors": 3, "recipes": 3}  # of a batch; the rest have 2


class Features:
    """For one scenario's `spaces`. Called on a batch of flat-mode observations, it gives a float32 row for each."""

    def __init__(self, spaces: Spaces) -> None:
        self.layout = layout_of(spaces)
        self.count, self.trunk_count, self.menu_size = self.layout.width, self.layout.cues, len(spaces.FLAT_ACTIONS)
        self.inputs = self.trunk_count  # of the first layer
        self.cue_count = (self.count - self.trunk_count) // len(spaces.DIRECTIONS)
        self.head = (self.menu_size, self.cue_count, 1)  # the last layer's logits, weights for the cues, and value
        self.moves = slice(spaces.FLAT_ACTIONS.index("move_north"), spaces.FLAT_ACTIONS.index("move_west") + 1)
        names = (spaces.TERRAINS, spaces.THINGS, spaces.OWNERS, spaces.STATUS_FIELDS, spaces.NEIGHBOR_FIELDS)
        self._has_recipes = bool(spaces.RECIPES)
        recipes = [spaces.RECIPES, spaces.RECIPE_FIELDS] if self._has_recipes else []
        # Weights carry this, to say which observations and actions they are for.
        self.fingerprint = hashlib.sha256(
            repr((names, spaces.VIEW_CHANNELS, spaces.FLAT_ACTIONS, *recipes)).encode()
        ).hexdigest()[:12]

    def parts(self, observations: Mapping[str, Array]) -> list[Array]:
        """In the order of `KEYS`. Where a table shows no recipes, the neighbours stand in for them, unread."""
        return [observations[key if key != "recipes" or self._has_recipes else "neighbors"] for key in KEYS]

    def __call__(self, observations: Mapping[str, Array], out: Array | None = None) -> Array:
        # One type for every caller, since each other would be compiled anew.
        arrays = tuple(
            np.array(part, dtype, order="C", copy=None if part.flags.writeable else True)
            for part, dtype in zip(self.parts(observations), KEYS.values(), strict=True)
        )
        rows = np.empty((len(arrays[0]), self.count), np.float32) if out is None else out
        describe_all(self.layout, arrays, np.empty(BOARDS, np.int16), rows)
        return rows

    def compile(self) -> None:
        """Compile the kernel, or load it from the cache, by giving it an empty batch."""
        self({key: np.empty((0,) * _AXES.get(key, 2)) for key in KEYS})


features_of = cache(Features)
