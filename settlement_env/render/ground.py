"""The terrain. Each tile is centred on a corner between four cells, so shores and borders can be rounded."""

import hashlib
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor

from ..engine.data.kinds import EDGE, FERTILE, LAKE, TERRAIN_COUNT, TERRAINS
from ..engine.data.state import Array
from .palette import SAND, SHALLOWS, TERRAIN_COLOURS
from .pen import Pen, shade

_SAMPLES = 3  # for each pixel, along each axis
_CORNERS = (TERRAIN_COUNT,) * 4  # a tile's code counts through its north-west, north-east, south-west and south-east
MARK_VARIANTS = 3
# Which mark each bare cell has, if any, as a pattern that repeats across the map and so draws no random number.
SCATTER = np.frombuffer(hashlib.shake_128(b"marks").digest(32 * 32), np.uint8).reshape(32, 32) % 8


def corner_codes(terrain: Array) -> Array:
    """The tile for each corner between the given cells."""
    return np.ravel_multi_index((terrain[:-1, :-1], terrain[:-1, 1:], terrain[1:, :-1], terrain[1:, 1:]), _CORNERS)


@lru_cache(maxsize=4096)
def tile(code: int, pixels: int) -> Array:
    """Each terrain is laid over those below it, wherever most of the nearby ground is at least that high."""
    heights = np.reshape(np.unravel_index(code, _CORNERS), (2, 2))
    along = (np.arange(pixels * _SAMPLES) + 0.5) / (pixels * _SAMPLES)
    weights = np.stack([1 - along, along], axis=1)
    image = np.empty((len(along), len(along), 3), np.uint8)
    image[:] = ImageColor.getrgb(TERRAIN_COLOURS[TERRAINS[LAKE]])
    for height in range(FERTILE, EDGE):
        share, colour = weights @ (heights >= height) @ weights.T, TERRAIN_COLOURS[TERRAINS[height]]
        rim = [(0.24, SHALLOWS), (0.42, SAND)] if height == FERTILE else [(0.42, shade(colour, -0.1))]
        for least, paint in (*rim, (0.56 if height == FERTILE else 0.48, colour)):
            image[share > least] = ImageColor.getrgb(paint)
    return np.asarray(Image.fromarray(image).reduce(_SAMPLES))


def ground(terrain: Array, pixels: int) -> Image.Image:
    """All but the outermost of the given cells, which only shape the borders."""
    codes = corner_codes(terrain)
    used, which = np.unique(codes, return_inverse=True)
    tiles = np.stack([tile(code, pixels) for code in used.tolist()])
    rows, columns = codes.shape
    sheet = tiles[which.reshape(codes.shape)].swapaxes(1, 2).reshape(rows * pixels, columns * pixels, 3)
    start = pixels - pixels // 2
    return Image.fromarray(sheet).crop((start, start, start + (columns - 1) * pixels, start + (rows - 1) * pixels))


@lru_cache(maxsize=256)
def mark(terrain: str, variant: int, pixels: int) -> Image.Image:
    """A faint texture that tells terrains apart without colour, and is too slight to be taken for a deposit."""
    pen, colour = Pen(), TERRAIN_COLOURS[terrain]
    dark, light = shade(colour, -0.14), shade(colour, 0.36)
    x, y = ((42, 44), (58, 60), (46, 64))[variant]
    if terrain == "water":
        pen.line(light, 5, x - 20, y, x - 10, y - 6, x, y, x + 10, y - 6, x + 20, y)
    elif terrain == "fertile":
        pen.line(dark, 5, x - 11, y - 10, x - 2, y + 6, x, y - 14, x + 2, y + 6, x + 11, y - 10)
    elif terrain == "plains":
        pen.discs(dark, (x - 12, y, 3.5), (x + 6, y - 9, 3), (x + 12, y + 8, 3.5), edge=None)
    elif terrain == "forest":
        pen.shape(dark, x - 15, y + 12, x, y - 22, x + 15, y + 12, edge=None)
        pen.line(dark, 5, x, y + 10, x, y + 19)
    else:
        pen.shape(dark, x - 26, y + 13, x, y - 20, x + 26, y + 13, edge=None)
        pen.shape(light, x - 26, y + 13, x, y - 20, x - 3, y + 13, edge=None)
    return pen.sized(pixels)
