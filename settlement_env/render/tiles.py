"""A small picture of every cell that a view can hold, for agents that learn from pixels."""

from functools import cache
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from ..engine.data.state import Array
from ..scenarios.spaces import Spaces
from .palette import FOG, GOLD, INK, SLATE, TERRAIN_COLOURS, WHITE, thing_colour
from .symbols import symbol

_GROUNDS = {"unseen": FOG, **TERRAIN_COLOURS, "edge": SLATE}
_OWNERS = {"mine": GOLD, "ally": "#1fd1c1", "other": "#e0245e", "public": WHITE}


@cache
def view_tiles(names: Spaces, pixels: int) -> Array:
    """uint8 `[terrain, thing, owner, y, x, colour]`."""
    ids = (names.TERRAINS, names.THINGS, names.OWNERS)
    tiles = [_tile(names, *cell, pixels) for cell in product(*ids)]
    return np.array(tiles).reshape(*map(len, ids), pixels, pixels, 3)


def _tile(names: Spaces, terrain: str, thing: str, owner: str, pixels: int) -> Image.Image:
    """An agent has its owner's colour. A building stands on a bar of it."""
    image, last = Image.new("RGB", (pixels, pixels), _GROUNDS[terrain]), pixels - 1
    draw = ImageDraw.Draw(image)
    if thing == "agent":
        draw.rectangle((0, 0, last, last), _OWNERS.get(owner), INK, max(pixels // 4, 1))
    elif thing != "nothing":
        picture = symbol("building" if thing in names.BUILDINGS else "good", thing, pixels)
        image.paste(picture, mask=picture)
        draw.point((pixels // 2, pixels // 2), thing_colour(thing))  # so that it shows however small
        if owner in _OWNERS:
            draw.rectangle((0, pixels - max(pixels // 8, 1), last, last), _OWNERS[owner])
    return image
