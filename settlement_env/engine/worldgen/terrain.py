"""Generating a map's terrain."""

from ..compiling.jit import inline_rule, rule
from ..compiling.prefetch import prefetch
from ..data.grid import index_at
from ..data.kinds import LAKE, MOUNTAIN
from ..data.rng import SHEET_X, SHEET_Y, below, derive
from ..data.state import Array, World
from ..systems.abilities import PERCENT
from .noise import HEIGHT_LEVELS

_BAND = 8  # rows that are raised together, so that they stay in the processor's cache


@inline_rule
def _raise_band(world: World, sheets: Array, seed: int, first: int, stop: int) -> None:
    """Leave each cell's height in these rows of the grid."""
    params, width = world.params, world.params.width
    for octave in range(params.noise_octaves):
        sheet = sheets[params.first_sheet + octave]
        left = below(derive(seed, SHEET_X), octave, params.sheet_side - width)
        top = below(derive(seed, SHEET_Y), octave, params.sheet_side - params.height)
        for y in range(stop if first else 0, min(stop + _BAND, params.height)):  # the next band; at first, this one too
            prefetch(sheet[top + y], left, width * sheets.itemsize)
        for y in range(first, stop):
            row, noise = world.grid[index_at(params, 0, y) :], sheet[top + y][left:]
            for x in range(width):
                row[x] = row[x] + noise[x] if octave else noise[x]


@rule
def shape_terrain(world: World, sheets: Array, levels: Array, seed: int) -> None:
    """Cut the heights by quantile, so that each terrain covers its share of every map."""
    params, width = world.params, world.params.width
    for height in range(HEIGHT_LEVELS):
        levels[height] = 0
    for first in range(0, params.height, _BAND):
        stop = min(first + _BAND, params.height)
        _raise_band(world, sheets, seed, first, stop)
        for y in range(first, stop):
            row = world.grid[index_at(params, 0, y) :]
            for x in range(width):
                levels[row[x]] += 1

    height = cells_below = 0
    for terrain in range(LAKE, MOUNTAIN + 1):
        quota = (params.terrain_ceiling[terrain] * width * params.height + PERCENT // 2) // PERCENT
        while cells_below < quota:
            cells_below += int(levels[height])
            levels[height] = terrain
            height += 1

    for y in range(params.height):
        row = world.grid[index_at(params, 0, y) :]
        for x in range(width):
            row[x] = levels[row[x]]
