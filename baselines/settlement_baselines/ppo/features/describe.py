"""One agent's observation as the row of numbers that the network is given.

A row is facts, and then cues. A cue is a number for each of the four moves: positive if that move leads toward
something, such as wood or the nearest neighbour, and negative if away.
"""

from settlement_env.engine.compiling.jit import inline_rule, kernel, rule
from settlement_env.engine.data.kinds import (
    DIRECTION_COUNT,
    DIRECTION_X,
    DIRECTION_Y,
    FERTILE,
    FIRST_DEPOSIT,
    NOTHING,
    PROFESSION_COUNT,
)
from settlement_env.engine.data.shapes import MAX_SIGHT, NEIGHBOR_COUNT, VIEW_RADIUS
from settlement_env.engine.data.state import Array
from settlement_env.engine.perception.layout import LANDMARK_SCALE

from .layout import GOALS_AT_ONCE, NO_AGES, PARTS_OF_A_DAY, Layout
from .routes import NEARLY_EMPTY, RIM, find_routes, lay_out, mark

KEYS = {"observation": "u1", "inventory": "f4", "status": "f4", "neighbors": "f4", "action_mask": "i1", "recipes": "f4"}
PLENTY = 30  # units of a resource
_NEAR = 3  # cells


@inline_rule
def _way_to(at: Layout, status: Array, landmark: int) -> tuple[int, int]:
    dx, dy = status[at.first_landmark + 3 * landmark + 1], status[at.first_landmark + 3 * landmark + 2]
    return round(dx * LANDMARK_SCALE / (1 - abs(dx))), round(dy * LANDMARK_SCALE / (1 - abs(dy)))


@inline_rule
def _point_at(at: Layout, row: Array, place: int, dx: int, dy: int) -> None:
    distance = max(abs(dx), abs(dy))
    if distance:
        row[at.lines + place] = _NEAR / (distance + _NEAR)
        for direction in range(DIRECTION_COUNT):
            along = dx * DIRECTION_X[direction] + dy * DIRECTION_Y[direction]
            row[at.bearings + place * DIRECTION_COUNT + direction] = along / distance


@inline_rule
def _describe_neighbors(at: Layout, neighbors: Array, row: Array) -> None:
    ties = at.first_word - at.first_tie
    for place in range(NEIGHBOR_COUNT):
        for tie in range(ties):
            row[at.ties + place * ties + tie] = neighbors[place, at.first_tie + tie]
        for word in range(at.adjacent - at.words):
            row[at.words + word] += neighbors[place, at.first_word + word]
        dx, dy = round(neighbors[place, at.dx] * MAX_SIGHT), round(neighbors[place, at.dx + 1] * MAX_SIGHT)
        _point_at(at, row, len(at.landmark_goals) + place, dx, dy)


@inline_rule
def _describe_recipes(at: Layout, recipes: Array, status: Array, row: Array) -> None:
    """A recipe's fields are the goods, the professions, and last its age."""
    goods, fields = at.recipes - at.goods, recipes.shape[1]
    for place in range(len(recipes)):
        recipe, barred, makes = recipes[place], False, False
        for field in range(fields):
            row[at.recipes + place * fields + field] = recipe[field]
            makes |= field < goods and recipe[field] > 0
        for profession in range(PROFESSION_COUNT):
            barred |= recipe[goods + profession] > status[at.profession + profession]
        if makes and not barred and (at.age == NO_AGES or recipe[fields - 1] <= status[at.age]):
            row[at.open_to_me + place] = 1
            for field in range(fields):
                row[at.my_recipes + field] += recipe[field]


@inline_rule
def _describe_adjacent(at: Layout, view: Array, row: Array) -> None:
    for y in range(VIEW_RADIUS - 1, VIEW_RADIUS + 2):
        for x in range(VIEW_RADIUS - 1, VIEW_RADIUS + 2):
            terrain, thing, level = view[y, x, 0], int(view[y, x, 1]), int(view[y, x, 2])
            if thing == NOTHING:
                row[at.adjacent] += (terrain == FERTILE) / 8
            elif thing != at.agent:
                fullness = level / (level + PLENTY)
                if fullness > row[at.adjacent + thing]:
                    row[at.adjacent + thing] = fullness
                    if thing < at.first_building:
                        row[at.scarce + thing - FIRST_DEPOSIT] = max(2 - (level - 1) // NEARLY_EMPTY, 0)


@inline_rule
def _describe_ways(at: Layout, view: Array, status: Array, boards: Array, row: Array) -> None:
    goals, home = at.close - at.walks, len(at.landmark_goals) - 1
    for group in range(len(at.goal_bits)):
        first, stop = group * GOALS_AT_ONCE, min((group + 1) * GOALS_AT_ONCE, goals)
        lay_out(view, at.goal_bits[group], at.first_building, boards)
        for landmark in range(home + 1):
            dx, dy = _way_to(at, status, landmark)
            if first <= at.landmark_goals[landmark] < stop:
                _point_at(at, row, landmark, dx, dy)
                mark(boards, at.landmark_goals[landmark] - first, dx, dy)
            if landmark == home and stop == goals:
                mark(boards, goals - 1 - first, -RIM * dx, -RIM * dy)
        find_routes(boards, row[at.walks + first : at.walks + stop], row[at.cues + first * DIRECTION_COUNT :])
    for goal in range(goals):
        row[at.close + goal] = row[at.walks + goal] ** 4


@rule
def describe(at: Layout, observations: tuple[Array, ...], slot: int, boards: Array, row: Array) -> None:
    views, inventories, statuses, neighbors, masks, recipes = observations
    for feature in range(at.width):
        row[feature] = 0
    for entry in range(at.status):
        row[entry] = masks[slot, entry]
    for field in range(at.hour - at.status):
        row[at.status + field] = statuses[slot, field]
    row[at.hour + round(statuses[slot, at.time_of_day] * PARTS_OF_A_DAY) % PARTS_OF_A_DAY] = 1
    for good in range(at.recipes - at.goods):
        row[at.goods + good] = inventories[slot, good] / PLENTY
    if at.ties > at.recipes:
        _describe_recipes(at, recipes[slot], statuses[slot], row)
    _describe_neighbors(at, neighbors[slot], row)
    _describe_adjacent(at, views[slot], row)
    _describe_ways(at, views[slot], statuses[slot], boards, row)


@kernel
def describe_all(at: Layout, observations: tuple[Array, ...], boards: Array, rows: Array) -> None:
    for slot in range(len(rows)):
        describe(at, observations, slot, boards, rows[slot])
