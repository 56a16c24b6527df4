"""Finding the founders their places on a generated map."""

import math

from ..compiling.jit import inline_rule, rule
from ..data.grid import (
    cell_at,
    cell_in,
    clear,
    index_at,
    is_deposit,
    on_map,
    position_of,
    put,
    put_deposit,
    spots_within,
    terrain_of,
    thing_of,
)
from ..data.kinds import FIRST_DEPOSIT, LAKE, PLAINS
from ..data.shapes import SPOT_X, SPOT_Y
from ..data.state import Array, World
from ..systems.abilities import ceil_div
from .walking import NOT_FOUND, begin_walk, end_walk, unmarked, walk_on

_CORNERS = 4


@inline_rule
def _central_plains(world: World) -> int:
    params = world.params
    for ring in range(max(params.width, params.height) // 2 + 1):
        for dy in range(-ring, ring + 1):
            for dx in range(-ring, ring + 1, 1 if abs(dy) == ring else 2 * ring):
                x, y = params.width // 2 + dx, params.height // 2 + dy
                if on_map(params, x, y) and terrain_of(cell_at(world, x, y)) == PLAINS:
                    return index_at(params, x, y)
    return NOT_FOUND


@inline_rule
def _too_close(world: World, spot: int) -> bool:
    return bool(abs(SPOT_X[spot]) + abs(SPOT_Y[spot]) < world.params.spawn_spacing)


@inline_rule
def _is_crowded(world: World, index: int) -> bool:
    for spot in range(spots_within(world.params.spawn_spacing - 1)):
        if thing_of(cell_in(world, index + world.params.spot_step[spot])) == world.params.agent_thing and _too_close(
            world, spot
        ):
            return True
    return False


@rule
def _seat(world: World, place: int, x: int, y: int) -> None:
    """Stand the agent in this place of the queue on a cell, and clear the deposits around it."""
    for spot in range(spots_within(world.params.spawn_spacing - 1)):
        if _too_close(world, spot) and is_deposit(world.params, cell_at(world, x + SPOT_X[spot], y + SPOT_Y[spot])):
            clear(world, x + SPOT_X[spot], y + SPOT_Y[spot])
    agent = world.agents[world.agents[place].queued]
    agent.x = x
    agent.y = y
    put(world, x, y, world.params.agent_thing, agent.seat)


@rule
def seat_on_plains(world: World, queue: Array) -> bool:
    """Walk outward from the centre, so that all spawns are connected. Returns whether everyone found room."""
    start = _central_plains(world)
    if start == NOT_FOUND:
        return False
    seated, done, length = 0, 0, begin_walk(world, queue, start)
    while done < length and seated < len(world.agents):
        index = queue[done]
        if terrain_of(unmarked(cell_in(world, index))) == PLAINS and not _is_crowded(world, index):
            x, y = position_of(world.params, index)
            _seat(world, seated, x, y)
            seated += 1
        length = walk_on(world, queue, length, index)
        done += 1
    end_walk(world, queue, length)
    return seated == len(world.agents)


@inline_rule
def _meadow_columns(founders: int) -> int:
    return int(math.ceil(math.sqrt(float(founders))))  # noqa: RUF046 - a float on a GPU


@inline_rule
def meadow_side(founders: int, spacing: int, goods: int) -> int:
    """The side of the smallest map on which `seat_in_meadow` works."""
    return max((_meadow_columns(founders) + 1) * spacing + 1, 2 * ceil_div(goods, _CORNERS))


@rule
def seat_in_meadow(world: World) -> None:
    """The last resort for an awkward map: level its centre, with rows of spawns, and deposits from the corners in."""
    params, founders = world.params, len(world.agents)
    side, columns = meadow_side(founders, params.spawn_spacing, params.found_count), _meadow_columns(founders)
    left, top = (params.width - side) // 2, (params.height - side) // 2
    for y in range(top, top + side):
        for x in range(left, left + side):
            world.grid[index_at(params, x, y)] = PLAINS
    for landmark in range(params.found_count):
        good, (inward, corner) = params.landmark_thing[landmark] - FIRST_DEPOSIT, divmod(landmark, _CORNERS)
        index = index_at(params, left + (side - 1 - inward if corner % 2 else inward), top + corner // 2 * (side - 1))
        if params.lies_on_water[good]:
            world.grid[index] = LAKE
        put_deposit(world, index, good, params.deposit_max, params.deposit_max)
    for place in range(founders):
        column, row = place % columns + 1, place // columns + 1
        _seat(world, place, left + column * params.spawn_spacing, top + row * params.spawn_spacing)
