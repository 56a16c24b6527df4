"""Generating a map's terrain and deposits."""

from .abilities import PERCENT
from .deposits import NO_RESOURCE, can_hold, resource_drawn
from .grid import cell_in, index_at, pack, spots_within, terrain_of
from .jit import inline_rule, rule
from .kinds import FIRST_DEPOSIT, LAKE, MOUNTAIN
from .noise import HEIGHT_LEVELS
from .prefetch import prefetch
from .rng import CLUSTER, SHEET_X, SHEET_Y, below, derive, fraction, stream
from .state import Array, World

_BAND = 8  # rows that are raised together, so that they stay in the processor's cache


@inline_rule
def _raise_band(world: World, sheets: Array, seed: int, first: int, stop: int) -> None:
    """Leave each cell's height in these rows of the grid."""
    rules, width = world.rules, world.rules.width
    for octave in range(len(sheets)):
        left = below(derive(seed, SHEET_X), octave, sheets.shape[2] - width)
        top = below(derive(seed, SHEET_Y), octave, sheets.shape[1] - rules.height)
        for y in range(stop if first else 0, min(stop + _BAND, rules.height)):  # the next band; at first, this one too
            prefetch(sheets[octave, top + y], left, width * sheets.itemsize)
        for y in range(first, stop):
            row, noise = world.grid[index_at(rules, 0, y) :], sheets[octave, top + y][left:]
            for x in range(width):
                row[x] = row[x] + noise[x] if octave else noise[x]


@rule
def shape_terrain(world: World, sheets: Array, levels: Array, seed: int) -> None:
    """Cut the heights by quantile, so that each terrain covers its share of every map."""
    rules, width = world.rules, world.rules.width
    for height in range(HEIGHT_LEVELS):
        levels[height] = 0
    for first in range(0, rules.height, _BAND):
        stop = min(first + _BAND, rules.height)
        _raise_band(world, sheets, seed, first, stop)
        for y in range(first, stop):
            row = world.grid[index_at(rules, 0, y) :]
            for x in range(width):
                levels[row[x]] += 1

    height = cells_below = 0
    for terrain in range(LAKE, MOUNTAIN + 1):
        quota = (rules.terrain_ceiling[terrain] * width * rules.height + PERCENT // 2) // PERCENT
        while cells_below < quota:
            cells_below += int(levels[height])
            levels[height] = terrain
            height += 1

    for y in range(rules.height):
        row = world.grid[index_at(rules, 0, y) :]
        for x in range(width):
            row[x] = levels[row[x]]


@inline_rule
def _grow_cluster(world: World, centre: int, resource: int, seed: int) -> None:
    rules = world.rules
    for ring in range(rules.cluster_radius):
        richness = 1 - ring / rules.cluster_radius
        for spot in range(spots_within(ring - 1) if ring else 0, spots_within(ring)):
            index = centre + rules.spot_step[spot]
            draw = fraction(seed, spot)
            # Given that it joins, the draw is uniform below `richness`, so it also sets the amount.
            joins = (draw < richness) & can_hold(world, index, resource)
            amount = rules.deposit_min + int((rules.deposit_max - rules.deposit_min + 1) * draw)
            deposit = pack(0, FIRST_DEPOSIT + resource, amount, amount)
            world.grid[index] = cell_in(world, index) | deposit * joins  # a branch would be a coin toss


@rule
def scatter_deposits(world: World, seed: int) -> None:
    """Try one random cell in every run of `1 / density`, which gives each cell that chance for a draw per run."""
    rules, cells = world.rules, world.rules.width * world.rules.height
    for run in range(int(cells * rules.density)):
        draws = stream(seed, CLUSTER, run)
        number = min(int((run + fraction(draws, 0)) / rules.density), cells - 1)
        index = index_at(rules, number % rules.width, number // rules.width)
        resource = resource_drawn(rules, terrain_of(cell_in(world, index)), fraction(draws, 1))
        if resource != NO_RESOURCE:
            _grow_cluster(world, index, resource, derive(draws, 2))
