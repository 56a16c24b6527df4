"""Scattering clusters of deposits over a new map."""

from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, index_at, pack, spots_within, terrain_of
from ..data.kinds import FIRST_DEPOSIT
from ..data.rng import CLUSTER, derive, fraction, stream
from ..data.state import World
from ..systems.deposits import can_hold, good_drawn


@inline_rule
def _grow_cluster(world: World, centre: int, good: int, seed: int) -> None:
    params, on_water = world.params, world.params.lies_on_water[good] != 0
    for ring in range(params.cluster_radius):
        richness = 1 - ring / params.cluster_radius
        for spot in range(spots_within(ring - 1) if ring else 0, spots_within(ring)):
            index = centre + params.spot_step[spot]
            draw = fraction(seed, spot)
            # Given that it joins, the draw is uniform below `richness`, so it also sets the amount.
            joins = (draw < richness) & can_hold(world, index, on_water)
            amount = params.deposit_min + int((params.deposit_max - params.deposit_min + 1) * draw)
            deposit = pack(0, FIRST_DEPOSIT + good, amount, amount)
            world.grid[index] = cell_in(world, index) | deposit * joins  # a branch would be a coin toss


@rule
def scatter_deposits(world: World, seed: int) -> None:
    """Try one random cell in every run of `1 / density`, which gives each cell that chance for a draw per run."""
    params, cells = world.params, world.params.width * world.params.height
    for run in range(int(cells * params.density)):
        draws = stream(seed, CLUSTER, run)
        number = min(int((run + fraction(draws, 0)) / params.density), cells - 1)
        index = index_at(params, number % params.width, number // params.width)
        good = good_drawn(params, terrain_of(cell_in(world, index)), fraction(draws, 1))
        if good < len(params.carry):
            _grow_cluster(world, index, good, derive(draws, 2))
