"""The engine's padded grid, as Python lays it out."""

import math
from collections.abc import Sequence

import numpy as np

from ..engine.data.shapes import MAX_SIGHT
from ..engine.data.state import Array
from ..scenarios.scenario import Scenario


def padded_shape(scenario: Scenario) -> tuple[int, int]:
    return scenario.height + 2 * MAX_SIGHT, scenario.width + 2 * MAX_SIGHT


def unpadded(scenario: Scenario, grid: Array) -> Array:
    """A `[y, x]` view of the cells of a grid that lie on the map."""
    shape = padded_shape(scenario)
    return grid[: math.prod(shape)].reshape(shape)[MAX_SIGHT:-MAX_SIGHT, MAX_SIGHT:-MAX_SIGHT]


def widened(array: Array, shape: Sequence[int], filler: int = 0) -> Array:
    """The array in the first corner of one that is at least of that shape."""
    wider = np.full(np.maximum(array.shape, shape), filler, array.dtype)
    wider[tuple(map(slice, array.shape))] = array
    return wider


def joined(arrays: Sequence[Array], filler: int = 0) -> Array:
    """One after the other, each as wide as the widest."""
    if len(arrays) == 1:
        return arrays[0]
    widths = np.max([array.shape[1:] for array in arrays], axis=0)
    return np.concatenate([widened(array, (0, *widths), filler) for array in arrays], dtype=arrays[0].dtype)
