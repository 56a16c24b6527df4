"""Breadth-first walks over the map. A walk marks the cells in its queue, and unmarks them when it ends."""

from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, thing_of
from ..data.kinds import DIRECTION_COUNT
from ..data.shapes import AROUND_COUNT, SPOT_X, SPOT_Y
from ..data.state import Array, World

NOT_FOUND = -1
_MARK = 0x80  # a spare bit of the terrain byte; a marked cell is no longer walkable


@inline_rule
def _beside(world: World, index: int, spot: int) -> int:
    """The same as adding `spot_step`, but folds into a constant where the spot is one."""
    return int(index + SPOT_Y[spot] * world.params.stride + SPOT_X[spot])


@inline_rule
def begin_walk(world: World, queue: Array, index: int) -> int:
    """Returns the length of the queue, as `walk_on` does."""
    queue[0] = index
    world.grid[index] = cell_in(world, index) | _MARK
    return 1


@inline_rule
def walk_on(world: World, queue: Array, length: int, index: int) -> int:
    """Queue the cells beside `index`. Without a branch, since no processor can guess which are walkable."""
    table = world.params.walkable
    for spot in range(1, DIRECTION_COUNT + 1):
        beside = _beside(world, index, spot)
        cell = cell_in(world, beside)
        walkable = int(table[cell & 0xFFFF])
        world.grid[beside] = cell | _MARK * walkable
        queue[length] = beside
        length += walkable
    return length


@inline_rule
def unmarked(cell: int) -> int:
    return cell & ~_MARK


@inline_rule
def end_walk(world: World, queue: Array, length: int) -> None:
    for entry in range(length):
        world.grid[queue[entry]] = unmarked(cell_in(world, queue[entry]))


@inline_rule
def _deposit_beside(world: World, index: int, deposit: int) -> int:
    for spot in range(1, AROUND_COUNT + 1):
        if thing_of(cell_in(world, _beside(world, index, spot))) == deposit:
            return _beside(world, index, spot)
    return NOT_FOUND


@rule
def nearest_deposit(world: World, queue: Array, start: int, deposit: int) -> int:
    """The grid index of the deposit of that thing that takes the fewest steps to stand beside."""
    found, done, length = NOT_FOUND, 0, begin_walk(world, queue, start)
    while done < length and found == NOT_FOUND:
        found = _deposit_beside(world, queue[done], deposit)
        length = walk_on(world, queue, length, queue[done])
        done += 1
    end_walk(world, queue, length)
    return found
