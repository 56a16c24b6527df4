"""Varying a hand-made map from seed to seed, so that no player can learn it by heart."""

from ..actions.build import check_surroundings
from ..compiling.jit import inline_rule, rule
from ..data.grid import (
    amount_of,
    cell_at,
    check_empty_land,
    clear,
    index_at,
    is_deposit,
    on_map,
    put,
    put_deposit,
    terrain_of,
    thing_of,
)
from ..data.kinds import FIRST_DEPOSIT, LAKE
from ..data.parameters import Parameters
from ..data.reasons import Reason
from ..data.rng import DRIFTING, below, derive, fraction, stream
from ..data.shapes import MAX_LEVEL
from ..data.state import AgentRecord, Array, World
from ..systems.abilities import PERCENT
from ..systems.deposits import can_hold

_TRIES = 8  # at a new place for a deposit
_TURNING, _AGENTS, _DEPOSITS = range(3)


@rule
def turned(world: World, x: int, y: int) -> tuple[int, int]:
    """Where a cell of the drawing lies in this episode. Only a square map can be turned by a quarter."""
    params = world.params
    ways = 1 if params.place_drift == 0 else 8 if params.width == params.height else 4
    way = below(stream(world.state.seed, DRIFTING, _TURNING), 0, ways)
    across, down = int(params.width - 1 - x if way & 1 else x), int(params.height - 1 - y if way & 2 else y)
    return (down, across) if way & 4 else (across, down)


@inline_rule
def _offset(params: Parameters, seed: int, counter: int) -> int:
    return below(seed, counter, 2 * params.place_drift + 1) - params.place_drift


@inline_rule
def _varied(params: Parameters, seed: int, counter: int, amount: int) -> int:
    return int(amount * (1 + (2 * fraction(seed, counter) - 1) * params.amount_drift / PERCENT) + 0.5)


@rule
def _drift_agent(world: World, agent: AgentRecord, seed: int) -> None:
    """It walks, so that it stays on its own side of any water."""
    params = world.params
    for axis in range(2):
        steps = _offset(params, seed, axis)
        sign = 1 if steps > 0 else -1
        for _ in range(abs(steps)):
            x, y = agent.x + sign * (1 - axis), agent.y + sign * axis
            if check_empty_land(cell_at(world, x, y)) == Reason.OK:
                clear(world, agent.x, agent.y)
                put(world, x, y, params.agent_thing, agent.seat)
                agent.x = x
                agent.y = y
    for good in range(len(agent.inventory)):
        agent.inventory[good] = min(_varied(params, seed, 2 + good, int(agent.inventory[good])), params.carry[good])


@rule
def _drift_deposit(world: World, x: int, y: int, seed: int) -> None:
    """It keeps to its kind of ground and, like a building, walls nobody in and keeps off buildings."""
    params, cell = world.params, cell_at(world, x, y)
    on_water, place = terrain_of(cell) == LAKE, index_at(params, x, y)
    clear(world, x, y)
    for attempt in range(_TRIES):
        to_x, to_y = x + _offset(params, seed, 2 * attempt), y + _offset(params, seed, 2 * attempt + 1)
        if on_map(params, to_x, to_y) and terrain_of(cell_at(world, to_x, to_y)) == terrain_of(cell):
            index = index_at(params, to_x, to_y)
            if can_hold(world, index, on_water) and (on_water or check_surroundings(world, to_x, to_y) == Reason.OK):
                place = index
                break
    amount = min(max(_varied(params, seed, 2 * _TRIES, amount_of(cell)), 1), MAX_LEVEL)
    put_deposit(world, place, thing_of(cell) - FIRST_DEPOSIT, amount, amount)


@rule
def turn_the_ground(world: World, original: Array) -> None:
    params = world.params
    for y in range(params.height if params.place_drift else 0):
        for x in range(params.width):
            to_x, to_y = turned(world, x, y)
            world.grid[index_at(params, to_x, to_y)] = original[index_at(params, x, y)]


@rule
def drift(world: World, original: Array) -> None:
    """Call once all is laid out. `original` is the grid as the scenario gives it."""
    params = world.params
    if params.place_drift == 0 and params.amount_drift == 0:
        return
    for agent in world.agents:
        _drift_agent(world, agent, derive(stream(world.state.seed, DRIFTING, _AGENTS), agent.seat))
    for y in range(params.height):
        for x in range(params.width):
            if is_deposit(params, int(original[index_at(params, x, y)])):
                at_x, at_y = turned(world, x, y)
                seed = derive(stream(world.state.seed, DRIFTING, _DEPOSITS), y * params.width + x)
                _drift_deposit(world, at_x, at_y, seed)
