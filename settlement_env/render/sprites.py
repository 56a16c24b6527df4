"""Sprites by name, as a few shapes on a 100 x 100 square. Buildings differ in outline as well as in colour."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

from PIL import Image

from ..scenarios.spellings import FIRST_BUILDINGS, FIRST_GOODS
from .monuments import MONUMENTS, beam, site
from .palette import (
    GOLD,
    INK,
    LUMBER,
    METAL,
    PLASTER,
    SEAT_COLOURS,
    SLATE,
    THING_COLOURS,
    TIMBER,
    WHITE,
    seat_colour,
    thing_colour,
)
from .pen import Pen, lettering, shade, star
from .wares import WARES
from .workshops import WORKSHOPS

_SKIN = "#f7d3ae"
NUMBER_HEIGHT = 0.67  # how far down an agent's sprite its number is centred
NUMBER_SIZES = (0.46, 0.40, 0.30, 0.24)  # by its count of digits, as a share of the sprite


def _wood(pen: Pen) -> None:
    leaves = THING_COLOURS["wood"]
    pen.shadow(30)
    pen.box(TIMBER, 41, 58, 59, 92, radius=4, edge=shade(TIMBER, -0.5))
    pen.discs(leaves, (50, 29, 22), (30, 50, 19), (70, 50, 19), (50, 52, 19), edge=shade(leaves, -0.55))
    pen.discs(shade(leaves, 0.2), (45, 26, 13), (29, 46, 10), (44, 41, 9), edge=None)


def _stone(pen: Pen) -> None:
    rock = THING_COLOURS["stone"]
    edge = shade(rock, -0.5)
    pen.shadow(44, 83)
    pen.shape(rock, 10, 82, 16, 44, 38, 20, 64, 26, 80, 56, 76, 84, edge=edge)
    pen.shape(shade(rock, 0.42), 19, 45, 39, 23, 62, 28, 52, 48, 30, 56, edge=None)
    pen.shape(shade(rock, 0.2), 52, 88, 56, 66, 74, 57, 90, 68, 91, 87, edge=edge)


def _food(pen: Pen) -> None:
    berry, leaves = THING_COLOURS["food"], "#5da03f"
    pen.shadow(40, 83)
    pen.discs(leaves, (50, 44, 23), (29, 64, 20), (71, 64, 20), (50, 68, 18), edge=shade(leaves, -0.5))
    for x, y in ((50, 39), (29, 63), (71, 61), (51, 70)):
        pen.discs(berry, (x, y, 9.5), edge=shade(berry, -0.4))
        pen.discs(shade(berry, 0.7), (x - 3, y - 3, 2.8), edge=None)


def _water(pen: Pen) -> None:
    blue = THING_COLOURS["water"]
    pen.oval("#ffffff70", 10, 68, 90, 94, edge=None)
    bowl = [(50 + 25 * math.cos(angle / 10), 59 + 25 * math.sin(angle / 10)) for angle in range(-5, 37)]
    pen.shape(blue, 50, 10, *(part for point in bowl for part in point), edge=WHITE)
    pen.line(shade(blue, 0.65), 6, 37, 56, 38, 65, 44, 72)


def _house(pen: Pen) -> None:
    roof = THING_COLOURS["house"]
    pen.shadow(46)
    pen.box(PLASTER, 15, 46, 85, 93)
    pen.box("#9b8f86", 66, 10, 81, 40)
    pen.shape(roof, 4, 53, 50, 8, 96, 53)
    pen.shape(shade(roof, -0.16), 50, 11, 91, 51, 50, 51, edge=None)
    pen.box(TIMBER, 26, 62, 48, 93)
    pen.box(GOLD, 56, 61, 76, 80)


def _farm(pen: Pen) -> None:
    grain = THING_COLOURS["farm"]
    pen.box("#94653a", 3, 44, 97, 95, radius=10)
    for x, top in ((21, 20), (50, 8), (79, 20)):
        pen.line("#7fb23f", 6, x, top + 30, x, 80)
        grains = [(x + side * 5, top + 15 + 12 * row, 6.5) for row in range(3) for side in (-1, 1)]
        pen.discs(grain, (x, top + 4, 6.5), *grains, edge=shade(grain, -0.55))
        pen.line(shade(grain, 0.55), 4, x, top + 6, x, top + 40)
    pen.line(PLASTER, 5, 9, 82, 91, 82)
    for x in (12, 36, 64, 88):
        pen.line(PLASTER, 6, x, 74, x, 89)


def _well(pen: Pen) -> None:
    roof, stone = THING_COLOURS["well"], METAL
    pen.shadow(42)
    pen.box(stone, 15, 62, 85, 95, radius=14)
    pen.oval(stone, 15, 50, 85, 80)
    pen.oval(THING_COLOURS["water"], 26, 56, 74, 74, edge=None)
    for x in (22, 78):
        pen.line(TIMBER, 7, x, 30, x, 62)
    pen.line(INK, 3, 50, 30, 50, 46)
    pen.box(TIMBER, 42, 42, 58, 57, radius=3)
    pen.shape(roof, 7, 34, 26, 7, 74, 7, 93, 34)
    pen.line(shade(roof, 0.4), 4, 29, 15, 71, 15)


def _storage(pen: Pen) -> None:
    wall = THING_COLOURS["storage"]
    pen.shadow(48)
    pen.shape(wall, 10, 92, 10, 44, 24, 20, 50, 9, 76, 20, 90, 44, 90, 92)
    pen.line(SLATE, 10, 7, 47, 23, 20, 50, 9, 77, 20, 93, 47)
    pen.box(shade(wall, -0.3), 27, 50, 73, 90, edge=None)
    pen.line(PLASTER, 5, 28, 88, 28, 50, 72, 50, 72, 88, 28, 50, 72, 50, 28, 88, 72, 88)
    pen.discs(PLASTER, (50, 32, 6), edge=None)


def _market(pen: Pen) -> None:
    cloth = THING_COLOURS["market"]
    pen.shadow(48)
    for x in (14, 86):
        pen.line(TIMBER, 6, x, 40, x, 88)
    pen.discs(THING_COLOURS["food"], (31, 65, 7))
    pen.discs(GOLD, (50, 64, 7))
    pen.discs("#6db548", (69, 65, 7))
    pen.box(LUMBER, 8, 68, 92, 94, radius=3)
    pen.discs(INK, *((14 + 18 * stripe, 39, 9) for stripe in range(5)))
    pen.shape(INK, 4, 39, 15, 9, 85, 9, 96, 39)
    for stripe in range(5):
        colour, top, low = (cloth, WHITE)[stripe % 2], 16 + 13.6 * stripe, 5 + 18 * stripe
        pen.shape(colour, low, 39, top, 11, top + 13.6, 11, low + 18, 39, edge=None)
        pen.discs(colour, (low + 9, 39, 9), edge=None)


def _any_good(name: str, pen: Pen) -> None:
    """A sack, with the first letters of the name."""
    cloth = thing_colour(name)
    edge = shade(cloth, -0.55)
    pen.shadow(42)
    pen.shape(shade(cloth, 0.25), 30, 6, 70, 6, 58, 30, 42, 30, edge=edge)
    pen.box(cloth, 10, 24, 90, 93, radius=28, edge=edge)
    pen.line(PLASTER, 6, 37, 25, 63, 25)
    pen.letters(WHITE, name[:2], 50, 60, 46)


def _any_building(name: str, pen: Pen) -> None:
    """A workshop, with the first letters of the name."""
    roof = thing_colour(name)
    pen.shadow(48)
    pen.box("#9b8f86", 68, 3, 84, 30)
    pen.box(PLASTER, 9, 38, 91, 94)
    pen.shape(roof, 2, 43, 18, 16, 82, 16, 98, 43)
    pen.letters(shade(roof, -0.3), name[:2].upper(), 50, 68, 40)


def _settler(colour: str, pen: Pen) -> None:
    pen.shadow(36, 90)
    pen.box(WHITE, 12, 35, 88, 99, radius=28, edge=None)
    pen.discs(WHITE, (50, 25, 21), edge=None)
    pen.box(colour, 16, 39, 84, 95, radius=24, edge=shade(colour, -0.5))
    pen.discs(_SKIN, (50, 25, 14.5))
    pen.discs(INK, (44, 27, 2.3), (56, 27, 2.3), edge=None)


def _builder(pen: Pen) -> None:
    pen.shape("#ffcf24", 29, 20, 34, 17, 37, 7, 50, 2, 63, 7, 66, 17, 71, 20)


def _farmer(pen: Pen) -> None:
    pen.shape("#e9c987", 20, 21, 50, 2, 80, 21)


def _trader(pen: Pen) -> None:
    pen.shape("#4a3a63", 28, 20, 38, 17, 37, 2, 63, 2, 62, 17, 72, 20)
    pen.line(GOLD, 4, 41, 14, 59, 14)


def _explorer(pen: Pen) -> None:
    pen.line(THING_COLOURS["food"], 7, 58, 12, 76, 4)
    pen.shape("#3f9b4f", 27, 21, 44, 3, 62, 8, 70, 21)


def _speech(pen: Pen) -> None:
    pen.shape(WHITE, 14, 94, 24, 60, 54, 68)
    pen.box(WHITE, 4, 10, 96, 74, radius=28)
    pen.shape(WHITE, 20, 84, 27, 62, 50, 66, edge=None)
    pen.discs(INK, (30, 42, 6), (50, 42, 6), (70, 42, 6), edge=None)


def _exchange(pen: Pen) -> None:
    pen.discs(GOLD, (50, 50, 42))
    pen.line(INK, 7, 26, 38, 74, 38, 62, 26)
    pen.line(INK, 7, 74, 62, 26, 62, 38, 74)


def _star(pen: Pen) -> None:
    pen.shape("#c9b6ff", *star(50, 54, 46, 24, 5))


def _call(pen: Pen) -> None:
    pen.shape(GOLD, *star(50, 50, 48, 36, 10))
    pen.line(INK, 13, 50, 28, 50, 52)
    pen.discs(INK, (50, 71, 7.5), edge=None)


def _ripples(pen: Pen) -> None:
    for radius, opacity in ((49, "70"), (37, "b0"), (25, "f0")):
        pen.discs(WHITE + opacity, (50, 50, radius), edge=None)
        pen.discs("#00000000", (50, 50, radius - 2.2), edge=None)


def _sleep(pen: Pen) -> None:
    for colour, width in ((INK, 20), (WHITE, 10)):
        pen.line(colour, width, 24, 26, 64, 26, 24, 72, 66, 72)


def _hammer(pen: Pen) -> None:
    for colour, width in ((INK, 20), (LUMBER, 11)):
        pen.line(colour, width, 22, 84, 60, 38)
    pen.shape(METAL, 30, 26, 46, 6, 92, 44, 76, 64)


def _sun(pen: Pen) -> None:
    for ray in range(8):
        x, y = math.cos(ray * math.pi / 4), math.sin(ray * math.pi / 4)
        pen.line(GOLD, 8, 50 + 34 * x, 50 + 34 * y, 50 + 45 * x, 50 + 45 * y)
    pen.discs(GOLD, (50, 50, 23), edge=None)


def _moon(pen: Pen) -> None:
    pen.discs("#56649e", (50, 50, 38), edge=None)
    pen.discs("#00000000", (70, 36, 32), edge=None)


def _owner(colour: str, pen: Pen) -> None:
    pen.discs(colour, (86, 86, 10), edge=WHITE)


def _cracks(pen: Pen) -> None:
    pen.line(INK, 5, 56, 30, 44, 48, 58, 60, 46, 76, 52, 90)
    pen.line(INK, 4, 44, 48, 30, 54)


SPRITES: dict[str, Callable[[Pen], None]] = {
    "wood": _wood,
    "stone": _stone,
    "food": _food,
    "water": _water,
    "house": _house,
    "farm": _farm,
    "well": _well,
    "storage": _storage,
    "market": _market,
    "cracks": _cracks,
    "builder": _builder,
    "farmer": _farmer,
    "trader": _trader,
    "explorer": _explorer,
    "speech": _speech,
    "exchange": _exchange,
    "star": _star,
    "sleep": _sleep,
    "hammer": _hammer,
    "sun": _sun,
    "moon": _moon,
    **{f"settler {colour}": partial(_settler, colour) for colour in SEAT_COLOURS},
    **{f"owner {colour}": partial(_owner, colour) for colour in SEAT_COLOURS},
}

# Only some tables need these, so they take no room in a GIF's palette.
_EXTRAS = {
    "call": _call,
    "ripples": _ripples,
    "beam": beam,
    **{f"good {name}": draw for name, draw in WARES.items()},
    **{f"building {name}": draw for name, draw in (WORKSHOPS | MONUMENTS).items()},
}
_GENERATED = {"good": _any_good, "building": _any_building}


def sprite_name(family: str, thing: str) -> str:
    """The sprite of a "good" or a "building": its own, or else a generated one."""
    return thing if thing in (*FIRST_GOODS, *FIRST_BUILDINGS) else f"{family} {thing}"


def site_name(kind: str, step: int) -> str:
    return f"site {step} {kind}"


@lru_cache(maxsize=256)
def _drawn(name: str) -> Pen:
    family, _, thing = name.partition(" ")
    if family == "site":
        step, _, kind = thing.partition(" ")
        return site(_drawn(sprite_name("building", kind)), int(step))
    pen = Pen()
    draw = SPRITES.get(name) or _EXTRAS.get(name) or partial(_GENERATED[family], thing)
    draw(pen)
    return pen


@lru_cache(maxsize=1024)
def sprite(name: str, pixels: int) -> Image.Image:
    """Shared between callers, so copy it before changing it."""
    return _drawn(name).sized(pixels)


@lru_cache(maxsize=1024)
def settler(seat: int, profession: str | None, pixels: int) -> Image.Image:
    """An agent in its seat's colour and its profession's hat, with its number on its chest."""
    image = sprite(f"settler {seat_colour(seat)}", pixels).copy()
    if profession in SPRITES:
        image.alpha_composite(sprite(profession, pixels))
    number = lettering(str(seat), max(round(pixels * NUMBER_SIZES[len(str(seat)) - 1]), 1), WHITE, bold=True)
    middle = (pixels - number.width) / 2, pixels * NUMBER_HEIGHT - number.height / 2
    image.alpha_composite(number, (round(middle[0]), round(middle[1])))
    return image
