"""Shortest walks on any map of open and blocked cells."""

import numpy as np

from .compiling.jit import kernel
from .data.kinds import DIRECTION_COUNT, DIRECTION_X, DIRECTION_Y
from .data.state import Array

Position = tuple[int, int]
UNREACHED = -1


@kernel
def _flood(is_open: Array, steps: Array, queue: Array, start: Position, goal: Position) -> None:
    height, width = is_open.shape
    steps[start[1], start[0]] = 0
    queue[0] = start[1] * width + start[0]
    done, length = 0, 1
    while done < length:
        y, x = divmod(queue[done], width)
        if x == goal[0] and y == goal[1]:
            return
        done += 1
        for direction in range(DIRECTION_COUNT):
            next_x, next_y = x + DIRECTION_X[direction], y + DIRECTION_Y[direction]
            if not (0 <= next_x < width and 0 <= next_y < height):
                continue
            if is_open[next_y, next_x] and steps[next_y, next_x] == UNREACHED:
                steps[next_y, next_x] = steps[y, x] + 1
                queue[length] = next_y * width + next_x
                length += 1


def steps_from(is_open: Array, start: Position, goal: Position = (UNREACHED, UNREACHED)) -> Array:
    """The moves from `start` to each cell of a bool `[y, x]` map, or UNREACHED. Stops early at `goal`."""
    steps = np.full(is_open.shape, UNREACHED, np.int32)
    _flood(np.ascontiguousarray(is_open), steps, np.empty(is_open.size, np.int32), start, goal)
    return steps


def shortest_path(is_open: Array, start: Position, goal: Position) -> list[Position] | None:
    """Every cell from `start` to `goal`, both included."""
    steps = steps_from(is_open, start, goal)
    x, y = goal
    if steps[y, x] == UNREACHED:
        return None
    height, width = steps.shape
    path = [goal]
    for remaining in range(steps[y, x] - 1, -1, -1):
        beside = [(x + dx, y + dy) for dx, dy in zip(DIRECTION_X, DIRECTION_Y, strict=True)]
        x, y = next((a, b) for a, b in beside if 0 <= a < width and 0 <= b < height and steps[b, a] == remaining)
        path.append((x, y))
    return path[::-1]
