"""Breadth-first walks over the map. A walk marks the cells in its queue, and unmarks them when it ends."""

import numpy as np

from .grid import cell_in, is_walkable, thing_of
from .jit import inline_rule, rule
from .kinds import DIRECTION_COUNT, FIRST_DEPOSIT
from .shapes import AROUND_COUNT
from .state import Array, World

NOT_FOUND = -1
_MARK = 0x80  # a spare bit of the terrain byte; a marked cell is no longer walkable


@inline_rule
def begin_walk(world: World, queue: Array, index: int) -> int:
    """Returns the length of the queue, as `walk_on` does."""
    queue[0] = index
    world.grid[index] = cell_in(world, index) | _MARK
    return 1


@inline_rule
def walk_on(world: World, queue: Array, length: int, index: int) -> int:
    """Queue the cells beside `index`. Without a branch, since no processor can guess which are walkable."""
    for spot in range(1, DIRECTION_COUNT + 1):
        beside = index + world.rules.spot_step[spot]
        cell = cell_in(world, beside)
        world.grid[np.uint64(beside)] = cell | _MARK * is_walkable(cell)
        queue[np.uint64(length)] = beside
        length += is_walkable(cell)
    return length


@inline_rule
def unmarked(cell: int) -> int:
    return cell & ~_MARK


@inline_rule
def end_walk(world: World, queue: Array, length: int) -> None:
    for entry in range(length):
        world.grid[queue[entry]] = unmarked(cell_in(world, queue[entry]))


@rule
def nearest_deposit(world: World, queue: Array, start: int, resource: int) -> int:
    """The grid index of the deposit that takes the fewest steps to stand beside."""
    found, done, length = NOT_FOUND, 0, begin_walk(world, queue, start)
    while done < length and found == NOT_FOUND:
        for spot in range(AROUND_COUNT, 0, -1):
            beside = queue[done] + world.rules.spot_step[spot]
            if thing_of(cell_in(world, beside)) == FIRST_DEPOSIT + resource:
                found = beside
        length = walk_on(world, queue, length, queue[done])
        done += 1
    end_walk(world, queue, length)
    return found
