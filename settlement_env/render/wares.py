"""Sprites for the goods that a table may add, by name."""

from .palette import GOLD, LUMBER, METAL, PLASTER, THING_COLOURS, TIMBER
from .pen import Pen, shade


def _clay(pen: Pen) -> None:
    clay = THING_COLOURS["clay"]
    edge = shade(clay, -0.5)
    pen.oval(shade(clay, 0.3), 2, 42, 98, 94, edge=edge)
    pen.oval(shade(clay, -0.35), 14, 52, 80, 82, edge=None)
    pen.oval(shade(clay, -0.1), 20, 63, 74, 82, edge=None)
    pen.rod(LUMBER, 6, 36, 48, 28, 12, 18, 14, 38, 10)
    pen.shape(METAL, 24, 47, 48, 42, 51, 66, 32, 70)
    pen.box(clay, 58, 36, 94, 64, radius=7, edge=edge)


def _ore(pen: Pen) -> None:
    rock = THING_COLOURS["ore"]
    pen.shape(rock, 8, 70, 18, 32, 48, 12, 80, 26, 93, 64, 70, 88, 30, 88)
    pen.shape(shade(rock, 0.22), 21, 34, 48, 16, 76, 28, 50, 44, edge=None)
    for x, y, reach in ((34, 60, 14), (66, 48, 12), (62, 74, 9)):
        pen.shape("#ff9d45", x - reach, y, x, y - reach, x + reach, y, x, y + reach, edge=None)


def _planks(pen: Pen) -> None:
    wood = THING_COLOURS["planks"]
    for left, top in ((4, 62), (14, 39), (6, 16)):
        pen.box(wood, left, top, left + 83, top + 26, radius=3, edge=shade(wood, -0.6))
        pen.line(shade(wood, -0.22), 3.5, left + 14, top + 13, left + 52, top + 13)


def _bricks(pen: Pen) -> None:
    brick = THING_COLOURS["bricks"]
    for left, top in ((2, 52), (49, 52), (25, 20)):
        pen.box(brick, left, top, left + 49, top + 34, radius=4, edge=shade(brick, -0.55))
        pen.line(shade(brick, 0.35), 4, left + 10, top + 10, left + 38, top + 10)


def _bread(pen: Pen) -> None:
    crust = THING_COLOURS["bread"]
    pen.box(crust, 3, 22, 97, 82, radius=29, edge=shade(crust, -0.6))
    pen.line(shade(crust, -0.16), 8, 26, 72, 74, 72)
    for x in (27, 47, 67):
        pen.line(PLASTER, 7, x, 54, x + 9, 34)


def _cloth(pen: Pen) -> None:
    dye = THING_COLOURS["cloth"]
    edge = shade(dye, -0.55)
    pen.shape(shade(dye, 0.2), 22, 40, 88, 40, 88, 90, 72, 82, 55, 90, 38, 82, 22, 90, edge=edge)
    pen.line(PLASTER, 6, 27, 68, 83, 68)
    pen.box(dye, 6, 12, 94, 50, radius=18, edge=edge)
    pen.discs(shade(dye, 0.6), (25, 31, 9), edge=edge)


def _tools(pen: Pen) -> None:
    pen.rod(METAL, 11, 82, 86, 28, 30)
    pen.discs(METAL, (25, 27, 18))
    pen.line("#00000000", 14, 23, 25, 6, 8)
    pen.rod(LUMBER, 11, 16, 86, 68, 32)
    pen.shape(THING_COLOURS["tools"], 48, 20, 63, 5, 96, 38, 81, 53)


def _furniture(pen: Pen) -> None:
    for x in (26, 74):
        pen.rod(TIMBER, 9, x, 10, x, 90)
    pen.box(LUMBER, 22, 12, 78, 42, radius=6)
    pen.box(THING_COLOURS["furniture"], 12, 50, 88, 72, radius=9)


def _coins(pen: Pen) -> None:
    edge = shade(GOLD, -0.55)
    for top in (62, 46, 30, 14):
        pen.box(shade(GOLD, -0.1), 4, top, 64, top + 20, radius=9, edge=edge)
    pen.discs(GOLD, (66, 63, 27), edge=edge)
    pen.discs(shade(GOLD, 0.5), (66, 63, 13), edge=shade(GOLD, -0.2))


WARES = {
    "clay": _clay,
    "ore": _ore,
    "planks": _planks,
    "bricks": _bricks,
    "bread": _bread,
    "cloth": _cloth,
    "tools": _tools,
    "furniture": _furniture,
    "coins": _coins,
}
