"""Flat symbols, for cells too small for a sprite: a colour for each resource, a shape and colour for each building."""

from functools import lru_cache

from PIL import Image, ImageDraw

from .palette import INK, WHITE, seat_colour, thing_colour
from .pen import Pen, lettering

_TAG_HEIGHT = 14
_OUTLINES = {
    "house": (50, 2, 98, 96, 2, 96),
    "farm": (2, 24, 98, 24, 98, 76, 2, 76),
    "well": (34, 2, 66, 2, 66, 34, 98, 34, 98, 66, 66, 66, 66, 98, 34, 98, 34, 66, 2, 66, 2, 34, 34, 34),
    "storage": (4, 4, 96, 4, 96, 96, 4, 96),
    "market": (50, 0, 100, 50, 50, 100, 0, 50),
}
_ANY_BUILDING = (50, 2, 98, 40, 84, 96, 16, 96, 2, 40)


@lru_cache(maxsize=256)
def symbol(family: str, thing: str, pixels: int) -> Image.Image:
    pen, colour = Pen(), thing_colour(thing)
    if family == "building":
        outline = _OUTLINES.get(thing, _ANY_BUILDING)
        pen.shape(colour, *outline)
        pen.line(INK, 9, *outline, *outline[:2])
    else:
        pen.discs(colour, (50, 50, 40), edge=None)
    return pen.sized(pixels)


def tag(seat: int) -> Image.Image:
    """An agent, as the smallest label whose number can be read."""
    number = lettering(str(seat), 11, WHITE, bold=True)
    image = Image.new("RGBA", (number.width + 4, _TAG_HEIGHT))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, image.width - 1, image.height - 1), 4, seat_colour(seat), WHITE)
    image.alpha_composite(number, (2, (image.height - number.height) // 2))
    return image
