"""Generating a map's terrain and deposits."""

from .deposits import NO_RESOURCE, can_hold, resource_drawn
from .grid import cell_in, index_at, put_deposit, spots_within, terrain_of
from .jit import inline_rule, rule
from .kinds import LAKE, MOUNTAIN
from .noise import HEIGHT_LEVELS
from .rng import CLUSTER, SHEET_X, SHEET_Y, below, derive, fraction
from .state import Array, World


@inline_rule
def _raise_heights(world: World, sheets: Array, seed: int) -> None:
    """Leave each cell's height in the grid."""
    rules = world.rules
    for octave in range(len(sheets)):
        left = below(derive(seed, SHEET_X), octave, sheets.shape[2] - rules.width)
        top = below(derive(seed, SHEET_Y), octave, sheets.shape[1] - rules.height)
        for y in range(rules.height):
            row, noise = world.grid[index_at(rules, 0, y) :], sheets[octave, top + y, left:]
            for x in range(rules.width):
                row[x] = (int(row[x]) if octave else 0) + int(noise[x])


@rule
def shape_terrain(world: World, sheets: Array, levels: Array, seed: int) -> None:
    """Cut the heights by quantile, so that each terrain covers its share of every map."""
    rules = world.rules
    _raise_heights(world, sheets, seed)

    for height in range(HEIGHT_LEVELS):
        levels[height] = 0
    for y in range(rules.height):
        row = world.grid[index_at(rules, 0, y) :]
        for x in range(rules.width):
            levels[row[x]] += 1

    terrain, cells_below = LAKE, 0
    for height in range(HEIGHT_LEVELS):
        while terrain < MOUNTAIN and cells_below >= rules.terrain_ceiling[terrain] * (rules.width * rules.height):
            terrain += 1
        cells_below += levels[height]
        levels[height] = terrain

    for y in range(rules.height):
        row = world.grid[index_at(rules, 0, y) :]
        for x in range(rules.width):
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
            if draw < richness and can_hold(world, index, resource):
                amount = rules.deposit_min + int((rules.deposit_max - rules.deposit_min + 1) * draw)
                put_deposit(world, index, resource, amount, amount)


@rule
def scatter_deposits(world: World, seed: int) -> None:
    rules, draws = world.rules, derive(seed, CLUSTER)
    density = rules.density
    for y in range(rules.height):
        start = index_at(rules, 0, y)
        for index in range(start, start + rules.width):
            draw = fraction(draws, index)
            if draw < density:
                resource = resource_drawn(rules, terrain_of(cell_in(world, index)), draw / density)
                if resource != NO_RESOURCE:
                    _grow_cluster(world, index, resource, derive(draws, index))
