"""One agent's observation as the row of numbers that the network is given.

A row is facts, and then cues. A cue is a number for each of the four moves: positive if that move leads toward
something, such as wood or the nearest neighbour, and negative if away.
"""

import numpy as np

from settlement_env.engine.compiling.jit import inline_rule, kernel, rule
from settlement_env.engine.data.kinds import (
    AGENT,
    DIRECTION_COUNT,
    DIRECTION_X,
    DIRECTION_Y,
    FERTILE,
    FIRST_DEPOSIT,
    HOME,
    LANDMARK_COUNT,
    LANDMARK_THINGS,
    LANDMARKS,
    NOTHING,
    RESOURCE_COUNT,
    RESOURCES,
)
from settlement_env.engine.data.shapes import MAX_SIGHT, MENU_SIZE, NEIGHBOR_COUNT, VIEW_RADIUS
from settlement_env.engine.data.state import Array
from settlement_env.engine.perception.arrays import LANDMARK_SCALE, NEIGHBOR_FIELDS, STATUS_FIELDS

from .routes import AWAY_GOAL, GOAL_COUNT, HOME_GOAL, NEARLY_EMPTY, RIM, find_routes, lay_out, mark

KEYS = {"observation": "u1", "inventory": "f4", "status": "f4", "neighbors": "f4", "action_mask": "i1"}
_PLENTY = 30  # units of a resource
_NEAR = 3  # cells
_PARTS_OF_A_DAY = 24
_LANDMARK_GOALS = (*LANDMARK_THINGS, HOME_GOAL)

# Where things are in an observation.
_STATUS_SIZE, _NEIGHBOR_SIZE = len(STATUS_FIELDS), len(NEIGHBOR_FIELDS)
_LANDMARK_DX = tuple(STATUS_FIELDS.index(f"{landmark}_dx") for landmark in LANDMARKS)
_TIME_OF_DAY = STATUS_FIELDS.index("time_of_day")
_DX, _FIRST_TIE = NEIGHBOR_FIELDS.index("dx"), NEIGHBOR_FIELDS.index("my_regard")
_FIRST_WORD = NEIGHBOR_FIELDS.index(RESOURCES[-1]) + 1
_TIE_COUNT, _PLACE_COUNT = _FIRST_WORD - _FIRST_TIE, LANDMARK_COUNT + NEIGHBOR_COUNT

_WIDTHS = (
    MENU_SIZE,  # the action mask
    _STATUS_SIZE,
    _PARTS_OF_A_DAY,  # the time of day, one-hot
    RESOURCE_COUNT,  # goods carried
    NEIGHBOR_COUNT * _TIE_COUNT,  # each neighbour's regard, profession and goods
    _NEIGHBOR_SIZE - _FIRST_WORD,  # messages and offers, summed over neighbours
    AGENT,  # what is adjacent: the share of fertile land, and the fullest of each deposit and building
    RESOURCE_COUNT,  # how soon the fullest adjacent deposit would be empty
    GOAL_COUNT,  # how near each goal is on foot
    GOAL_COUNT,  # the same, steep close by, where a step matters most
    _PLACE_COUNT,  # how near each landmark and neighbour is in a straight line
    GOAL_COUNT * DIRECTION_COUNT,  # cues on foot
    _PLACE_COUNT * DIRECTION_COUNT,  # cues in a straight line
)
(
    _STATUS,
    _HOUR,
    _GOODS,
    _TIES,
    _WORDS,
    _ADJACENT,
    _SCARCE,
    _WALKS,
    _CLOSE,
    _LINES,
    FACT_COUNT,
    _BEARINGS,
    FEATURE_COUNT,
) = np.cumsum(_WIDTHS).tolist()
CUE_COUNT = GOAL_COUNT + _PLACE_COUNT


@inline_rule
def _unsquash(value: float) -> int:
    return round(value * LANDMARK_SCALE / (1 - abs(value)))


@inline_rule
def _point_at(row: Array, place: int, dx: int, dy: int) -> None:
    distance = max(abs(dx), abs(dy))
    if distance:
        row[_LINES + place] = _NEAR / (distance + _NEAR)
        for direction in range(DIRECTION_COUNT):
            along = dx * DIRECTION_X[direction] + dy * DIRECTION_Y[direction]
            row[_BEARINGS + place * DIRECTION_COUNT + direction] = along / distance


@inline_rule
def _describe_neighbors(neighbors: Array, row: Array) -> None:
    for place in range(NEIGHBOR_COUNT):
        for tie in range(_TIE_COUNT):
            row[_TIES + place * _TIE_COUNT + tie] = neighbors[place, _FIRST_TIE + tie]
        for word in range(_NEIGHBOR_SIZE - _FIRST_WORD):
            row[_WORDS + word] += neighbors[place, _FIRST_WORD + word]
        dx, dy = round(neighbors[place, _DX] * MAX_SIGHT), round(neighbors[place, _DX + 1] * MAX_SIGHT)
        _point_at(row, LANDMARK_COUNT + place, dx, dy)


@inline_rule
def _describe_adjacent(view: Array, row: Array) -> None:
    for y in range(VIEW_RADIUS - 1, VIEW_RADIUS + 2):
        for x in range(VIEW_RADIUS - 1, VIEW_RADIUS + 2):
            terrain, thing, level = view[y, x, 0], int(view[y, x, 1]), int(view[y, x, 2])
            if thing == NOTHING:
                row[_ADJACENT] += (terrain == FERTILE) / 8
            elif thing != AGENT:
                fullness = level / (level + _PLENTY)
                if fullness > row[_ADJACENT + thing]:
                    row[_ADJACENT + thing] = fullness
                    if thing < FIRST_DEPOSIT + RESOURCE_COUNT:
                        row[_SCARCE + thing - FIRST_DEPOSIT] = max(2 - (level - 1) // NEARLY_EMPTY, 0)


@inline_rule
def _describe_ways(view: Array, status: Array, boards: Array, row: Array) -> None:
    lay_out(view, boards)
    for landmark in range(LANDMARK_COUNT):
        dx, dy = _unsquash(status[_LANDMARK_DX[landmark]]), _unsquash(status[_LANDMARK_DX[landmark] + 1])
        _point_at(row, landmark, dx, dy)
        mark(boards, _LANDMARK_GOALS[landmark], dx, dy)
        if landmark == HOME:
            mark(boards, AWAY_GOAL, -RIM * dx, -RIM * dy)
    find_routes(boards, row[_WALKS:_CLOSE], row[FACT_COUNT:_BEARINGS])
    for goal in range(GOAL_COUNT):
        row[_CLOSE + goal] = row[_WALKS + goal] ** 4


@rule
def describe(observations: tuple[Array, ...], slot: int, boards: Array, row: Array) -> None:
    views, inventories, statuses, neighbors, masks = observations
    for feature in range(FEATURE_COUNT):
        row[feature] = 0
    for entry in range(MENU_SIZE):
        row[entry] = masks[slot, entry]
    for field in range(_STATUS_SIZE):
        row[_STATUS + field] = statuses[slot, field]
    row[_HOUR + round(statuses[slot, _TIME_OF_DAY] * _PARTS_OF_A_DAY) % _PARTS_OF_A_DAY] = 1
    for resource in range(RESOURCE_COUNT):
        row[_GOODS + resource] = inventories[slot, resource] / _PLENTY
    _describe_neighbors(neighbors[slot], row)
    _describe_adjacent(views[slot], row)
    _describe_ways(views[slot], statuses[slot], boards, row)


@kernel
def describe_all(observations: tuple[Array, ...], boards: Array, rows: Array) -> None:
    for slot in range(len(rows)):
        describe(observations, slot, boards, rows[slot])
