"""Where deposits may lie, and how they regrow and appear."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.grid import (
    amount_of,
    cell_in,
    full_size_of,
    index_at,
    is_deposit,
    is_land,
    on_map,
    put_deposit,
    terrain_of,
    thing_of,
    would_wall_in,
)
from ..data.kinds import FIRST_DEPOSIT, LAKE, NOBODY, NOTHING, Event
from ..data.parameters import Parameters
from ..data.rng import SPROUTING, below, derive, fraction, stream
from ..data.shapes import AROUND_COUNT
from ..data.state import AgentRecord, World
from .abilities import PERCENT, ceil_div

_SPROUT_TRIES = 16


@inline_rule
def good_drawn(params: Parameters, terrain: int, draw: float) -> int:
    """Lay the terrain's weights end to end, and return the good under `draw`, or else the count of goods."""
    passed = 0
    for good in range(len(params.carry)):
        draw -= params.found_on[terrain, good]
        passed += draw >= 0
    return passed


@inline_rule
def can_hold(world: World, index: int, on_water: bool) -> bool:
    """A good that lies on water does so beside land, where it can be reached."""
    cell = cell_in(world, index)
    empty = thing_of(cell) == NOTHING
    if not on_water:
        return empty & is_land(cell)
    if empty and terrain_of(cell) == LAKE:
        for spot in range(1, AROUND_COUNT + 1):
            if is_land(cell_in(world, index + world.params.spot_step[spot])):
                return True
    return False


@rule
def regrow(world: World) -> None:
    still_regrowing = 0
    for entry in range(world.state.regrowing_count):
        index = world.regrowing[entry]
        cell = cell_in(world, index)
        if not is_deposit(world.params, cell):
            continue
        full_size = full_size_of(cell)
        amount = min(amount_of(cell) + ceil_div(full_size * world.params.regrowth_percent, PERCENT), full_size)
        put_deposit(world, index, thing_of(cell) - FIRST_DEPOSIT, amount, full_size)
        if amount < full_size:
            world.regrowing[still_regrowing] = index
            still_regrowing += 1
    world.state.regrowing_count = still_regrowing


@inline_rule
def _sprout_near(world: World, agent: AgentRecord, seed: int) -> None:
    params, reach = world.params, world.params.new_deposit_range
    for attempt in range(_SPROUT_TRIES):
        draws = derive(seed, attempt)
        x = agent.x - reach + below(draws, 0, 2 * reach + 1)
        y = agent.y - reach + below(draws, 1, 2 * reach + 1)
        if not on_map(params, x, y):
            continue
        index = index_at(params, x, y)
        good = good_drawn(params, terrain_of(cell_in(world, index)), fraction(draws, 2))
        if good == len(params.carry) or not can_hold(world, index, params.lies_on_water[good] != 0):
            continue
        if params.lies_on_water[good] or not would_wall_in(world, x, y):
            amount = params.deposit_min + below(draws, 3, params.deposit_max - params.deposit_min + 1)
            put_deposit(world, index, good, amount, amount)
            report(world, Event.SPROUTED, NOBODY, NOBODY, x, y, good)
            return


@rule
def sprout(world: World) -> None:
    """Count off the living from a random start, and put a new deposit near one in every `agents_per_new_deposit`."""
    every = world.params.agents_per_new_deposit
    if every == 0:
        return
    seed = stream(world.state.seed, SPROUTING, world.state.turn)
    count = below(seed, 0, every)
    for agent in world.agents:
        if agent.alive:
            count += 1
            if count % every == 0:
                _sprout_near(world, agent, derive(seed, count))
