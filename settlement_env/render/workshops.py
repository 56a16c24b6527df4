"""Sprites for the workshops that a table may add, by name. Each has an outline of its own, and shows its trade."""

from .palette import FLAME, GOLD, INK, LUMBER, MASONRY, METAL, PLASTER, THING_COLOURS, TIMBER
from .pen import Pen, shade, star

_SMOKE = "#ffffffd0"


def _fire(pen: Pen, x: float, floor: float) -> None:
    pen.shape(FLAME, x - 10, floor, x - 9, floor - 14, x - 4, floor - 9, x + 2, floor - 22, x + 10, floor, edge=None)
    pen.shape(GOLD, x - 5, floor, x + 1, floor - 11, x + 5, floor, edge=None)


def _sawmill(pen: Pen) -> None:
    pen.shadow(48)
    pen.box(shade(TIMBER, -0.35), 12, 26, 88, 88)
    pen.shape(THING_COLOURS["sawmill"], 3, 38, 10, 8, 92, 18, 97, 38)
    pen.shape(METAL, *star(50, 66, 29, 22, 12))
    pen.discs(INK, (50, 63, 4), edge=None)
    pen.box(LUMBER, 3, 72, 97, 95, radius=11)
    pen.discs(THING_COLOURS["planks"], (15, 83.5, 8))


def _bakery(pen: Pen) -> None:
    roof, crust = THING_COLOURS["bakery"], THING_COLOURS["bread"]
    pen.shadow(48)
    pen.discs(_SMOKE, (86, 8, 7), (77, 11, 5), edge=None)
    pen.box(THING_COLOURS["bricks"], 68, 15, 83, 40)
    pen.box(PLASTER, 10, 42, 90, 94)
    pen.shape(roof, 3, 47, 10, 28, 26, 16, 52, 13, 76, 24, 90, 32, 97, 47)
    pen.line(shade(roof, 0.4), 4, 18, 33, 30, 24, 48, 22)
    pen.box(crust, 20, 55, 80, 86, radius=15, edge=shade(crust, -0.6))
    for x in (34, 47, 60):
        pen.line(PLASTER, 5, x, 74, x + 6, 63)


def _kiln(pen: Pen) -> None:
    brick = THING_COLOURS["kiln"]
    pen.shadow(46)
    pen.discs(_SMOKE, (68, 9, 8), (80, 7, 6), edge=None)
    pen.shape(brick, 10, 93, 11, 66, 20, 48, 37, 32, 39, 12, 61, 12, 63, 32, 80, 48, 89, 66, 90, 93)
    for y, reach in ((24, 8), (40, 17), (54, 29)):
        pen.line(shade(brick, 0.4), 3, 50 - reach, y, 50 + reach, y)
    pen.arch(INK, 31, 60, 69, 93)
    _fire(pen, 50, 90)


def _loom(pen: Pen) -> None:
    dye = THING_COLOURS["loom"]
    pen.shadow(46)
    for x in range(28, 73, 11):
        pen.line(PLASTER, 4, x, 26, x, 56)
    pen.box(dye, 21, 48, 79, 88)
    pen.line(PLASTER, 4, 26, 66, 34, 58, 42, 66, 50, 58, 58, 66, 66, 58, 74, 66)
    pen.line(GOLD, 5, 27, 77, 73, 77)
    for x in (14, 86):
        pen.rod(LUMBER, 7, x, 28, x, 90)
    pen.shape(shade(dye, -0.2), 3, 30, 18, 8, 82, 8, 97, 30)


def _mine(pen: Pen) -> None:
    rock = THING_COLOURS["mine"]
    pen.shadow(48)
    pen.shape(rock, 3, 92, 10, 44, 32, 12, 52, 20, 68, 8, 90, 42, 97, 92)
    pen.shape(shade(rock, 0.35), 14, 44, 33, 16, 46, 22, 30, 36, edge=None)
    pen.box(INK, 28, 44, 72, 92)
    pen.rod(LUMBER, 7, 27, 90, 27, 42, 20, 42, 80, 42, 73, 42, 73, 90)
    pen.discs(FLAME, (44, 69, 6), (56, 68, 7), edge=None)
    pen.shape(METAL, 34, 71, 66, 71, 62, 89, 38, 89)


def _smithy(pen: Pen) -> None:
    pen.shadow(48)
    pen.box(MASONRY, 9, 42, 91, 94)
    pen.shape(THING_COLOURS["smithy"], 3, 46, 20, 20, 80, 20, 97, 46)
    pen.shape(FLAME, 22, 16, 24, 4, 30, 9, 36, 1, 40, 16, edge=None)
    pen.box(shade(MASONRY, -0.25), 19, 14, 43, 42)
    pen.arch(FLAME, 19, 51, 81, 94)
    pen.discs(GOLD, (50, 72, 15), edge=None)
    pen.shape(INK, 27, 67, 70, 67, 70, 74, 57, 78, 64, 90, 38, 90, 45, 78, 35, 74)


def _joinery(pen: Pen) -> None:
    pen.shadow(48)
    pen.shape(THING_COLOURS["planks"], 12, 94, 12, 42, 50, 12, 88, 42, 88, 94)
    pen.rod(THING_COLOURS["joinery"], 11, 8, 45, 50, 11, 92, 45)
    pen.line(shade(TIMBER, -0.3), 7, 37, 43, 37, 87)
    pen.line(shade(TIMBER, -0.3), 7, 64, 70, 64, 87)
    pen.box(THING_COLOURS["furniture"], 31, 62, 71, 76, radius=5)


WORKSHOPS = {
    "sawmill": _sawmill,
    "bakery": _bakery,
    "kiln": _kiln,
    "loom": _loom,
    "mine": _mine,
    "smithy": _smithy,
    "joinery": _joinery,
}
