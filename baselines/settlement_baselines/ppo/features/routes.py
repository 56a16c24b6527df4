"""Walking distances within one agent's view.

Each cell of a board holds a bit for each goal, so one flood fill finds the way to a whole group of them.
"""

import numpy as np

from settlement_env.engine.compiling.bits import lowest_bit
from settlement_env.engine.compiling.jit import inline_rule, rule
from settlement_env.engine.data.kinds import (
    DIRECTION_COUNT,
    DIRECTION_X,
    DIRECTION_Y,
    EDGE,
    LAKE,
    NOTHING,
    UNSEEN,
)
from settlement_env.engine.data.shapes import VIEW_RADIUS, VIEW_SIDE
from settlement_env.engine.data.state import Array

RIM = VIEW_RADIUS + 1  # a rim of unseen cells around the view stands for the rest of the map
LONGEST_WALK = 16
NEARLY_EMPTY = 10  # a deposit this small is not worth a walk

# Boards are flat, with blank cells all around, so that the flood is one loop with no branches.
_ROW = 16
_FIRST, _STOP = 2 * _ROW, (2 * RIM + 3) * _ROW
_CENTRE = _FIRST + RIM * _ROW + RIM
_WALKABLE, _UNSEEN, _GOALS, _REACHED, _NEXT = range(5)
BOARDS = (5, _STOP + 2 * _ROW)  # the shape of the int16 working memory

_BLANK = np.zeros(BOARDS[1], np.int16)
_BLANK[_FIRST:_STOP].reshape(-1, _ROW)[:, : 2 * RIM + 1] = -1
_STEPS = np.array([dx + dy * _ROW for dx, dy in zip(DIRECTION_X, DIRECTION_Y, strict=True)], np.int32)


@rule
def lay_out(view: Array, goal_bits: Array, first_building: int, boards: Array) -> None:
    """Put what is in view on the boards."""
    for cell in range(BOARDS[1]):
        boards[_WALKABLE, cell] = boards[_UNSEEN, cell] = _BLANK[cell]
        boards[_GOALS, cell] = boards[_REACHED, cell] = boards[_NEXT, cell] = 0
    for y in range(VIEW_SIDE):
        for x in range(VIEW_SIDE):
            terrain, thing, level, owner = view[y, x, 0], view[y, x, 1], view[y, x, 2], view[y, x, 3]
            cell = _FIRST + (y + 1) * _ROW + x + 1
            spent = (thing != NOTHING) & (thing < first_building) & (level <= NEARLY_EMPTY)
            boards[_WALKABLE, cell] = -int((thing == NOTHING) & (terrain != LAKE) & (terrain != EDGE))
            boards[_UNSEEN, cell] = -int(terrain == UNSEEN)
            boards[_GOALS, cell] = goal_bits[terrain, owner, thing] * (not spent)
    boards[_WALKABLE, _CENTRE], boards[_GOALS, _CENTRE] = -1, 0  # the agent itself


@inline_rule
def mark(boards: Array, goal: int, dx: int, dy: int) -> None:
    """Put a place that is out of sight on its cell or, if that is farther, on the rim in its direction."""
    scale = RIM / max(abs(dx), abs(dy), RIM)
    cell = _CENTRE + round(dx * scale) + round(dy * scale) * _ROW
    boards[_GOALS, cell] |= boards[_UNSEEN, cell] & (1 << goal)


@inline_rule
def _flood(walkable: Array, old: Array, new: Array) -> None:
    for cell in range(_FIRST, _STOP):
        new[cell] = walkable[cell] & (old[cell] | old[cell - 1] | old[cell + 1] | old[cell - _ROW] | old[cell + _ROW])


@rule
def find_routes(boards: Array, nearness: Array, toward: Array) -> None:
    """Fill in blank arrays: `nearness` by goal, and `toward` by goal and then direction.

    Nearness is 1 beside the goal and 0 with no way there. A step is 1 if it begins a shortest walk, and else -1.
    """
    walkable, goals, old, new = boards[_WALKABLE], boards[_GOALS], boards[_NEXT], boards[_REACHED]
    # Things are used from any of the eight cells around.
    for cell in range(_FIRST, _STOP):
        old[cell] = goals[cell - 1] | goals[cell] | goals[cell + 1]
    sought = 0
    for cell in range(_FIRST, _STOP):
        new[cell] = walkable[cell] & (old[cell - _ROW] | old[cell] | old[cell + _ROW])
        sought |= int(new[cell])
    for distance in range(LONGEST_WALK):
        arrived = int(new[_CENTRE]) & sought
        sought ^= arrived
        while arrived:
            goal = lowest_bit(arrived)
            arrived &= arrived - 1
            nearness[goal] = 1 - distance / LONGEST_WALK
            for direction in range(DIRECTION_COUNT if distance else 0):
                toward[goal * DIRECTION_COUNT + direction] = 2 * (old[_CENTRE + _STEPS[direction]] >> goal & 1) - 1
        if not sought:
            break
        old, new = new, old
        _flood(walkable, old, new)
