"""Breadth-first search over a remembered map, which is laid out like the engine's so that its rules apply."""

from typing import Any, NamedTuple

from settlement_env.engine.actions.build import check_surroundings, fits_a_crew
from settlement_env.engine.compiling.jit import inline_rule, kernel, rule
from settlement_env.engine.data.grid import (
    amount_of,
    cell_at,
    check_empty_land,
    index_at,
    is_deposit,
    is_walkable,
    on_map,
    spots_within,
    terrain_of,
    thing_of,
)
from settlement_env.engine.data.kinds import (
    DIRECTION_COUNT,
    DIRECTION_X,
    DIRECTION_Y,
    EDGE,
    FERTILE,
    NOTHING,
    TERRAIN_COUNT,
    UNSEEN,
)
from settlement_env.engine.data.reasons import Reason
from settlement_env.engine.data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y, MAX_SIGHT, SPOT_X, SPOT_Y
from settlement_env.engine.data.state import Array

DEPOSIT, PLACE, SITE, UNSEEN_LAND, GROUND = range(5)  # kinds of goal; atlas.py gives each its three details
NOT_FOUND = -1
PADDING = MAX_SIGHT  # cells around the map
_VISITED = 1 << 31
_NOWHERE = (NOT_FOUND, NOT_FOUND)
_PROBE = 4  # how far around an unseen cell it looks for more
_AGENTS_BLOCK_WITHIN = 2  # steps; those farther off will have moved on


class _Frame(NamedTuple):
    width: int
    height: int
    stride: int
    first_building: int
    agent_thing: int


class _Chart(NamedTuple):
    """As much of a world as the engine's map rules read."""

    grid: Array
    params: _Frame


@inline_rule
def _fullest_deposit(chart: Any, x: int, y: int, thing: int, least: int) -> tuple[int, int]:
    found = _NOWHERE
    for turn in range(AROUND_COUNT):
        cell = cell_at(chart, x + AROUND_X[turn], y + AROUND_Y[turn])
        if thing_of(cell) == thing and amount_of(cell) >= least:
            found, least = (x + AROUND_X[turn], y + AROUND_Y[turn]), amount_of(cell) + 1
    return found


@inline_rule
def _is_site(chart: Any, x: int, y: int) -> bool:
    cell = cell_at(chart, x, y)
    return (
        is_walkable(chart.params, cell)
        and check_empty_land(cell) == Reason.OK
        and check_surroundings(chart, x, y) == Reason.OK
    )


@rule
def _best_site(chart: Any, x: int, y: int, reach: int, closeness: int, fertility: int) -> tuple[int, int]:
    """Even coordinates pack buildings tightly and leave streets; a cell beside a deposit is better left to stand on."""
    found, best = _NOWHERE, -1000
    for spot in range(1, spots_within(reach)):
        at_x, at_y = x + SPOT_X[spot], y + SPOT_Y[spot]
        if not _is_site(chart, at_x, at_y):
            continue
        merit = 2 * (at_x % 2 == 0 and at_y % 2 == 0) + fertility * (terrain_of(cell_at(chart, at_x, at_y)) == FERTILE)
        merit -= closeness * max(abs(SPOT_X[spot]), abs(SPOT_Y[spot]))
        for side in range(DIRECTION_COUNT):
            merit -= is_deposit(chart.params, cell_at(chart, at_x + DIRECTION_X[side], at_y + DIRECTION_Y[side]))
        if merit > best:
            found, best = (at_x, at_y), merit
    return found


@inline_rule
def _target_from(chart: Any, x: int, y: int, steps: int, goal: tuple[int, int, int, int]) -> tuple[int, int]:
    kind, first, second, third = goal
    if kind == DEPOSIT:
        return _fullest_deposit(chart, x, y, first, second)
    if kind == PLACE:
        return (first, second) if max(abs(first - x), abs(second - y)) <= third else _NOWHERE
    if kind == UNSEEN_LAND:
        return (x, y) if terrain_of(cell_at(chart, x, y)) == UNSEEN else _NOWHERE
    if kind == GROUND:
        return (
            (x, y)
            if first >> terrain_of(cell_at(chart, x, y)) & 1
            and _is_site(chart, x, y)
            and fits_a_crew(chart, x, y, second)
            else _NOWHERE
        )
    if steps == 0:
        return _best_site(chart, x, y, first, second, third)
    return (x, y) if _is_site(chart, x, y) else _NOWHERE


@inline_rule
def _doubt(chart: Any, x: int, y: int, goal: tuple[int, int, int, int]) -> int:
    """Steps added to an unseen cell for having little unseen around it, the wrong terrain, or no centre near."""
    kind, terrain, per_level, per_ten_cells = goal
    if kind != UNSEEN_LAND:
        return 0
    levels = TERRAIN_COUNT
    for side in range(DIRECTION_COUNT):
        beside = terrain_of(cell_at(chart, x + DIRECTION_X[side], y + DIRECTION_Y[side]))
        if UNSEEN < beside < EDGE:
            levels = min(levels, abs(beside - terrain))
    known = 0
    for turn in range(AROUND_COUNT):
        probe_x, probe_y = x + _PROBE * AROUND_X[turn], y + _PROBE * AROUND_Y[turn]
        known += not on_map(chart.params, probe_x, probe_y) or terrain_of(cell_at(chart, probe_x, probe_y)) != UNSEEN
    from_the_middle = abs(x - chart.params.width // 2) + abs(y - chart.params.height // 2)
    return 2 * known + levels * per_level + from_the_middle * per_ten_cells // 10


@inline_rule
def _may_enter(chart: Any, cell: int, steps: int) -> bool:
    if cell & _VISITED:
        return False
    if terrain_of(cell) == UNSEEN:
        return thing_of(cell) == NOTHING
    return is_walkable(chart.params, cell) and (
        thing_of(cell) != chart.params.agent_thing or steps > _AGENTS_BLOCK_WITHIN
    )


@kernel
def search(
    grid: Array, queue: Array, outlook: tuple[int, ...], goal: tuple[int, int, int, int], most_steps: int
) -> tuple[int, int, int, int]:
    """The steps to where the goal is met, or NOT_FOUND; the first one's direction; and the goal's x and y.

    `outlook` is the map's width and height, the ids of the first building and of an agent, the direction that the
    agent tries first, and its x and y. Unseen cells are taken to be open.
    """
    width, height, first_building, agent, heading, x, y = outlook
    chart: Any = _Chart(grid, _Frame(width, height, width + 2 * PADDING, first_building, agent))
    queue[0, 0], queue[0, 1], queue[0, 2], queue[0, 3] = x, y, 0, heading
    grid[index_at(chart.params, x, y)] |= _VISITED
    route, least_cost, done, length = (NOT_FOUND, 0, 0, 0), _VISITED, 0, 1
    while done < length:
        x, y, steps, first_step = int(queue[done, 0]), int(queue[done, 1]), int(queue[done, 2]), int(queue[done, 3])
        done += 1
        if steps >= least_cost:
            break
        target_x, target_y = _target_from(chart, x, y, steps, goal)
        if target_x != NOT_FOUND:
            cost = steps + _doubt(chart, x, y, goal)
            if cost < least_cost:
                route, least_cost = (steps, first_step, target_x, target_y), cost
            continue
        if steps >= most_steps or length + DIRECTION_COUNT > len(queue):
            continue
        for turn in range(DIRECTION_COUNT):
            direction = heading ^ turn
            next_x, next_y = x + DIRECTION_X[direction], y + DIRECTION_Y[direction]
            if on_map(chart.params, next_x, next_y) and _may_enter(chart, cell_at(chart, next_x, next_y), steps + 1):
                grid[index_at(chart.params, next_x, next_y)] |= _VISITED
                queue[length, 0], queue[length, 1], queue[length, 2] = next_x, next_y, steps + 1
                queue[length, 3] = first_step if steps else direction
                length += 1
    for entry in range(length):
        grid[index_at(chart.params, queue[entry, 0], queue[entry, 1])] &= _VISITED - 1
    return route
