"""Sprites for great works, by name, and the site of any great work. They are shown large, so their lines are fine."""

from PIL import Image

from .palette import GOLD, INK, LAMPLIGHT, LUMBER, MASONRY, PLASTER, SLATE, THING_COLOURS, TIMBER, WHITE
from .pen import SIDE, Pen, shade

SITE_STEPS = 8
LAMP_HEIGHTS = {"lighthouse": 0.81}  # of those that shine at night, as a share of the sprite
_FLOOR = 94
_FINE = 1.4


def _flag(pen: Pen, colour: str, x: float, top: float) -> None:
    pen.line(INK, pen.outline, x, top, x, top + 12)
    pen.shape(colour, x, top, x + 12, top + 3, x, top + 6.5)


def _hall(pen: Pen) -> None:
    pen.outline, roof = _FINE * 1.3, THING_COLOURS["hall"]
    pen.shadow(49)
    _flag(pen, GOLD, 50, 3)
    pen.box(PLASTER, 42, 22, 58, 42)
    pen.arch(GOLD, 46, 27, 54, 37)
    pen.shape(roof, 38, 25, 50, 13, 62, 25)
    pen.box(PLASTER, 8, 58, 92, 84)
    pen.box(MASONRY, 6, 82, 94, _FLOOR)
    for x in (15, 74):
        pen.box(GOLD, x, 67, x + 11, 78)
        pen.line(TIMBER, 1.4, x + 5.5, 68, x + 5.5, 77)
    pen.shape(roof, 2, 63, 14, 38, 86, 38, 98, 63)
    for y, reach in ((46, 37), (54, 41)):
        pen.line(shade(roof, -0.2), 1.4, 50 - reach, y, 50 + reach, y)
    pen.shape(PLASTER, 33, 93, 33, 62, 50, 45, 67, 62, 67, 93)
    pen.rod(TIMBER, 3, 30, 65, 50, 44, 70, 65)
    pen.discs(GOLD, (50, 60, 3.5))
    pen.arch(TIMBER, 41, 70, 59, _FLOOR)
    pen.line(INK, 1.2, 50, 71, 50, 93)


def _guildhall(pen: Pen) -> None:
    pen.outline, brick, roof = _FINE, THING_COLOURS["bricks"], THING_COLOURS["guildhall"]
    pen.shadow(49)
    pen.box(brick, 14, 56, 86, _FLOOR)
    pen.shape(roof, 12, 58, 20, 42, 80, 42, 88, 58)
    for x in (13, 87):
        pen.box(shade(brick, -0.12), x - 9, 46, x + 9, _FLOOR)
        pen.shape(roof, x - 11, 47, x, 25, x + 11, 47)
        pen.discs(GOLD, (x, 24, 1.6))
    pen.line(PLASTER, 2, 6, 73, 94, 73)
    for x in (13, 30, 70, 87):
        for top in (60, 78):
            pen.arch(GOLD, x - 4, top, x + 4, top + 10)
    _flag(pen, THING_COLOURS["market"], 50, 1)
    pen.box(shade(brick, 0.12), 38, 28, 62, _FLOOR)
    pen.shape(roof, 35, 30, 50, 10, 65, 30)
    pen.shape(shade(roof, -0.2), 50, 12, 63, 29, 50, 29, edge=None)
    pen.discs(PLASTER, (50, 41, 7))
    pen.line(INK, 1.3, 50, 36, 50, 41, 54, 43)
    pen.shape(THING_COLOURS["market"], 44, 53, 56, 53, 56, 65, 50, 70, 44, 65)
    pen.discs(GOLD, (50, 60, 2.6), edge=None)
    pen.arch(PLASTER, 41, 74, 59, _FLOOR)
    pen.arch(TIMBER, 44, 77, 56, _FLOOR)


def _lighthouse(pen: Pen) -> None:
    pen.outline, red = _FINE * 0.85, THING_COLOURS["lighthouse"]
    pen.shadow(27, 90)
    for band in range(5):
        top, low, narrow, wide = 28 + 11 * band, 39 + 11 * band, 9 + 1.3 * band, 10.3 + 1.3 * band
        colour = (WHITE, red)[band % 2]
        pen.shape(colour, 50 - narrow, top, 50 + narrow, top, 50 + wide, low, 50 - wide, low, edge=None)
        pen.shape(shade(colour, -0.14), 54, top, 50 + narrow, top, 50 + wide, low, 54.5, low, edge=None)
    pen.line(INK, pen.outline, 34.5, 83, 41, 28, 59, 28, 65.5, 83)
    for top in (41, 63):
        pen.arch(GOLD, 47, top, 53, top + 7.5)
    pen.box(MASONRY, 29, 82, 71, _FLOOR + 1, radius=1)
    pen.line(shade(MASONRY, -0.2), 1, 31, 88.5, 69, 88.5)
    pen.arch(TIMBER, 44.5, 79, 55.5, _FLOOR + 1)
    pen.box(GOLD, 42, 12, 58, 26)
    pen.discs(LAMPLIGHT, (50, 19, 4.5), edge=None)
    pen.shape(red, 39, 13, 44, 7, 50, 4, 56, 7, 61, 13)
    pen.discs(GOLD, (50, 3, 1.3))
    pen.box(SLATE, 36, 25, 64, 29.5, radius=1)
    pen.line(INK, 0.9, 37, 25, 37, 21.5, 42, 21.5)
    pen.line(INK, 0.9, 63, 25, 63, 21.5, 58, 21.5)


MONUMENTS = {"hall": _hall, "guildhall": _guildhall, "lighthouse": _lighthouse}


def site(finished: Pen, step: int) -> Pen:
    """The building as far as it has risen, in scaffolding, under a pale plan of the rest."""
    pen, whole = Pen(), finished.image
    pen.outline, scale = _FINE * 0.6, whole.width / SIDE
    solid = whole.getchannel("A").point(lambda opacity: 255 * (opacity == 255))
    left, top, right, _ = (side / scale for side in solid.getbbox() or (0, 0, 0, 0))
    height = _FLOOR - (_FLOOR - top) * step / SITE_STEPS
    pen.box(shade(LUMBER, 0.35), max(left - 8, 0), _FLOOR - 10, min(right + 8, SIDE), SIDE - 1, radius=6, edge=None)
    plan = Image.blend(whole, Image.new("RGBA", whole.size, WHITE), 0.55)
    plan.putalpha(solid.point(lambda opacity: opacity // 2))
    pen.image.alpha_composite(plan)

    left, right, highest = max(left, 4), min(right, SIDE - 4), max(height - 8, 4)
    poles = [left + (right - left) * pole / 3 for pole in range(4)]
    for y in range(_FLOOR - 14, int(height) + 6, -14):
        pen.rod(THING_COLOURS["planks"], 2, left - 2, y, right + 2, y)
    for x in poles[1:-1]:
        pen.rod(LUMBER, 1.5, x, highest, x, _FLOOR)
    risen = (0, round(height * scale))
    pen.image.alpha_composite(whole, risen, risen)
    pen.rod(THING_COLOURS["planks"], 2.6, left - 2, height, right + 2, height)
    for x in (left, right):
        pen.rod(LUMBER, 1.8, x, highest, x, _FLOOR + 2)
    return pen


def beam(pen: Pen) -> None:
    """Light from a lamp in the middle, to either side. It is in a few flat bands, which a GIF keeps well."""
    for reach, opacity in ((50, "30"), (42, "58"), (32, "88"), (20, "c0")):
        for side in (-1, 1):
            end, spread = 50 + side * reach, reach / 7
            pen.shape(LAMPLIGHT + opacity, 50, 50, end, 50 - spread, end, 50 + spread, edge=None)
    pen.discs(LAMPLIGHT + "e0", (50, 50, 5), edge=None)
