"""Observations in the forms that other people's networks take. Each kernel does a batch of agents."""

from ..compiling.jit import kernel
from ..data.kinds import OWNERS, TERRAIN_COUNT
from ..data.shapes import MAX_LEVEL, VIEW_SIDE
from ..data.state import Array
from .layout import VIEW_CHANNELS

_TERRAIN, _THING, _LEVEL, _OWNER = map(VIEW_CHANNELS.index, ("terrain", "thing", "level", "owner"))
_OWNER_COUNT = len(OWNERS)


@kernel
def write_vectors(views: Array, things: int, parts: tuple[Array, ...], out: Array) -> None:
    """The one-hot view, and then the other parts, which may be empty. `views` is `[agent, cell, channel]`."""
    width = TERRAIN_COUNT + things + _OWNER_COUNT + 1
    for slot in range(len(out)):
        row, at = out[slot], 0
        for number in range(len(row)):
            row[number] = 0
        for cell in views[slot]:
            row[at + cell[_TERRAIN]] = 1
            row[at + TERRAIN_COUNT + cell[_THING]] = 1
            row[at + TERRAIN_COUNT + things + cell[_OWNER]] = 1
            row[at + width - 1] = cell[_LEVEL] / MAX_LEVEL
            at += width
        for part in parts:
            for number in range(part.shape[1]):
                row[at + number] = part[slot, number]
            at += part.shape[1]


@kernel
def write_pixels(views: Array, tiles: Array, out: Array) -> None:
    """`tiles` is `[terrain, thing, owner, y, byte]`, and `out` is `[agent, y, byte]`."""
    height, width = tiles.shape[3], tiles.shape[4]
    for slot in range(len(out)):
        for number in range(VIEW_SIDE * VIEW_SIDE):
            cell, top, left = views[slot, number], number // VIEW_SIDE * height, number % VIEW_SIDE * width
            tile = tiles[cell[_TERRAIN], cell[_THING], cell[_OWNER]]
            for y in range(height):
                line, source = out[slot, top + y][left:], tile[y]
                for byte in range(width):
                    line[byte] = source[byte]
