"""The map. A cell is four bytes: its terrain, the thing on it, and two bytes about that thing.

For a deposit those two are its amount and its full size; for a building or an agent, its index.
The first three bytes of a deposit's cell are what a view shows, so views are mostly copied.
"""

import numpy as np

from ..compiling.jit import inline_rule, rule
from .kinds import EDGE, FIRST_DEPOSIT, LAKE, NOBODY, NOTHING
from .parameters import Parameters
from .reasons import Reason, fault_if, first_fault
from .shapes import AROUND_COUNT, AROUND_X, AROUND_Y, MAX_SIGHT
from .state import AgentRecord, World

_FAR_AWAY = 2**30
THING_SHIFT = 8
THING_BITS = 0xFF << THING_SHIFT


@inline_rule
def index_at(params: Parameters, x: int, y: int) -> int:
    return (y + MAX_SIGHT) * params.stride + x + MAX_SIGHT


@inline_rule
def position_of(params: Parameters, index: int) -> tuple[int, int]:
    return index % params.stride - MAX_SIGHT, index // params.stride - MAX_SIGHT


@inline_rule
def cell_in(world: World, index: int) -> int:
    return int(np.int64(world.grid[index]))  # a signed cell keeps later arithmetic whole


@inline_rule
def cell_at(world: World, x: int, y: int) -> int:
    return cell_in(world, index_at(world.params, x, y))


@inline_rule
def cell_on_spot(world: World, agent: AgentRecord, spot: int) -> int:
    return cell_in(world, index_at(world.params, agent.x, agent.y) + world.params.spot_step[spot])


@inline_rule
def terrain_of(cell: int) -> int:
    return cell & 0xFF


@inline_rule
def thing_of(cell: int) -> int:
    return (cell >> THING_SHIFT) & 0xFF


@inline_rule
def amount_of(cell: int) -> int:
    return (cell >> 16) & 0xFF


@inline_rule
def full_size_of(cell: int) -> int:
    return cell >> 24


@inline_rule
def occupant_of(cell: int) -> int:
    return cell >> 16


@inline_rule
def pack(terrain: int, thing: int, third: int, fourth: int) -> int:
    return int(terrain) | int(thing) << THING_SHIFT | int(third) << 16 | int(fourth) << 24


@inline_rule
def _replace(world: World, index: int, thing: int, third: int, fourth: int) -> None:
    before = cell_in(world, index)
    world.grid[index] = pack(terrain_of(before), thing, third, fourth)
    if thing != thing_of(before) and (world.params.is_sighted[thing] | world.params.is_sighted[thing_of(before)]):
        state, (x, y) = world.state, position_of(world.params, index)
        state.changed_west, state.changed_east = min(state.changed_west, x), max(state.changed_east, x)
        state.changed_north, state.changed_south = min(state.changed_north, y), max(state.changed_south, y)


@inline_rule
def forget_changes(world: World) -> None:
    state = world.state
    state.changed_west = state.changed_north = _FAR_AWAY
    state.changed_east = state.changed_south = -_FAR_AWAY


@inline_rule
def sees_changes(world: World, agent: AgentRecord) -> bool:
    """Whether a landmark may have come or gone within its sight on this turn."""
    state, x, y = world.state, agent.x, agent.y
    across = max(state.changed_west - x, x - state.changed_east)
    return max(across, state.changed_north - y, y - state.changed_south) <= agent.sight


@inline_rule
def put_deposit(world: World, index: int, good: int, amount: int, full_size: int) -> None:
    _replace(world, index, FIRST_DEPOSIT + good, amount, full_size)


@inline_rule
def put(world: World, x: int, y: int, thing: int, occupant: int) -> None:
    _replace(world, index_at(world.params, x, y), thing, occupant, 0)


@inline_rule
def clear(world: World, x: int, y: int) -> None:
    put(world, x, y, NOTHING, 0)


@inline_rule
def is_land(cell: int) -> bool:
    return (terrain_of(cell) > LAKE) & (terrain_of(cell) < EDGE)


@inline_rule
def is_deposit(params: Parameters, cell: int) -> bool:
    return FIRST_DEPOSIT <= thing_of(cell) < params.first_building


@inline_rule
def is_building(params: Parameters, cell: int) -> bool:
    return params.first_building <= thing_of(cell) < params.agent_thing


@inline_rule
def is_walkable(params: Parameters, cell: int) -> bool:
    """Whether a way leads over the cell. An agent on it will move on, so does not count."""
    thing = thing_of(cell)
    return is_land(cell) & ((thing == NOTHING) | (thing == params.agent_thing))  # `and` would branch


@inline_rule
def seat_on(params: Parameters, cell: int) -> int:
    return occupant_of(cell) if thing_of(cell) == params.agent_thing else NOBODY


@inline_rule
def on_map(params: Parameters, x: int, y: int) -> bool:
    return 0 <= x < params.width and 0 <= y < params.height


@inline_rule
def distance(agent: AgentRecord, x: int, y: int) -> int:
    return max(abs(x - agent.x), abs(y - agent.y))


@inline_rule
def spots_within(radius: int) -> int:
    return (2 * radius + 1) * (2 * radius + 1)


@inline_rule
def cell_number(dx: int, dy: int, radius: int) -> int:
    """Cells around an agent are numbered row by row from the north-west corner of their square."""
    return (dy + radius) * (2 * radius + 1) + dx + radius


@inline_rule
def check_empty_land(cell: int) -> Reason:
    return first_fault(
        fault_if(terrain_of(cell) == EDGE, Reason.OFF_MAP),
        fault_if(terrain_of(cell) == LAKE, Reason.ON_WATER),
        fault_if(thing_of(cell) != NOTHING, Reason.OCCUPIED),
    )


@rule
def would_wall_in(world: World, x: int, y: int) -> bool:
    """Whether filling the cell would part the walkable cells on its four sides."""
    walkable = 0
    for turn in range(AROUND_COUNT):
        if is_walkable(world.params, cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn])):
            walkable |= 1 << turn
    walkable |= walkable << AROUND_COUNT
    groups = 0
    for side in range(0, AROUND_COUNT, 2):
        ahead = (walkable >> side) & 0b111  # this side, the next corner and the next side
        if ahead & 1 and ahead != 0b111:
            groups += 1
    return groups > 1
