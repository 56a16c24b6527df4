"""Finding things in the rows of the map around an agent, many cells at a time."""

import numpy as np

from ..compiling.bits import RUN, bits_where
from ..compiling.jit import inline_rule
from ..data.grid import THING_BITS, THING_SHIFT
from ..data.shapes import MAX_SIGHT, SPOT_AT
from ..data.state import Array, World

_ROW, _HALF_RUN = 2 * MAX_SIGHT + 1, (RUN - 1) // 2
_SPOTS = np.hstack([SPOT_AT[MAX_SIGHT::-1], SPOT_AT[MAX_SIGHT:]]).astype(np.int16)  # by how far, and bit
_SPOTS[0, _ROW:] = 0  # the agent's own row comes once
_WITHIN = np.array(  # by reach, and how far
    [((_SPOTS > 0) & ((2 * reach + 1) ** 2 > _SPOTS)) @ (1 << np.arange(2 * _ROW)) for reach in range(MAX_SIGHT + 1)]
)


@inline_rule
def things_in_run(cells: Array, first: int, least: int) -> int:
    """A bit for each of `RUN` cells whose thing is `least` or a later one."""
    return bits_where(cells, first, THING_BITS, least << THING_SHIFT)


@inline_rule
def _in_row(world: World, middle: int, reach: int, least: int) -> int:
    if reach <= _HALF_RUN:
        return things_in_run(world.grid, middle - _HALF_RUN, least) << MAX_SIGHT - _HALF_RUN
    west, overlap = middle - MAX_SIGHT, _ROW - RUN
    return things_in_run(world.grid, west, least) | things_in_run(world.grid, west + overlap, least) << overlap


@inline_rule
def things_in_rows(world: World, here: int, far: int, reach: int, least: int) -> int:
    """The same for the cells within reach, in the two rows so far north and south. `spot_in_rows` reads the bits."""
    away = far * world.params.stride
    north, south = _in_row(world, here - away, reach, least), _in_row(world, here + away, reach, least)
    return (north | south << _ROW) & int(_WITHIN[reach, far])


@inline_rule
def spot_in_rows(far: int, bit: int) -> int:
    return int(_SPOTS[far, bit])
