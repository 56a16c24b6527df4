"""Paints a rectangle of a stage, from the ground up."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ..engine.data.kinds import FIRST_DEPOSIT, TERRAINS
from ..runtime.action import Position
from .ground import MARK_VARIANTS, SCATTER, ground, mark
from .monuments import LAMP_HEIGHTS, SITE_STEPS
from .palette import INK, LAMP_TINT, NIGHT_TINT, WHITE, seat_colour
from .pen import stamp
from .scene import Stage, Structure
from .signs import CALL
from .sprites import settler, site_name, sprite, sprite_name
from .symbols import symbol, tag

DEPOSIT_SIZES = (0.6, 0.8, 0.92, 1.0)  # as a share of a cell, for each quarter of a full deposit
WORN = 0.3  # a building in a worse condition than this shows cracks
FIGURE_SIZE = 1.35  # in cells
WORK_SIZES = (2.8, 3.6, 5.0)  # in cells, for the first great work, the second, and any later one
BEAM_SIZE, RIPPLE_SIZE = 20, 5  # in cells
LAMP_REACH = 3  # how many cells round it a great work's lamp lights
SMALLEST_FIGURE = 26  # in pixels; below this its number could not be read
SMALLEST_SPRITE = 12  # smaller cells get flat symbols


class Pane(NamedTuple):
    """A rectangle of the map, in cells, and how large to draw them."""

    x: int
    y: int
    columns: int
    rows: int
    pixels: int

    def shows(self, position: Position, margin: int = 0) -> bool:
        x, y = position[0] - self.x, position[1] - self.y
        return -margin <= x < self.columns + margin and -margin <= y < self.rows + margin

    def middle_of(self, position: Position) -> tuple[float, float]:
        return (position[0] - self.x + 0.5) * self.pixels, (position[1] - self.y + 0.5) * self.pixels


def paint(stage: Stage, pane: Pane, *, grid: bool = False, to_scale: bool = False) -> Image.Image:
    """The pane must lie within the stage. Drawn `to_scale`, all things keep to their own cells, and hide nothing."""
    image = _land(stage, pane, grid)
    if stage.night:
        image = _at_night(image, stage, pane)  # buildings and agents stay lit
    for structure in stage.structures:
        if pane.shows(structure.position) and structure.kind not in stage.works:
            for layer in _layers(structure, pane.pixels):
                stamp(image, layer, *pane.middle_of(structure.position))
    _add_great_works(image, stage, pane, to_scale)
    if pane.pixels < SMALLEST_SPRITE:
        for figure in stage.figures:
            stamp(image, tag(figure.seat), *pane.middle_of(figure.position))
    else:
        _add_figures(image, stage, pane, max(round(pane.pixels * (1 if to_scale else FIGURE_SIZE)), SMALLEST_FIGURE))
    return image


def work_size(place: int) -> float:
    """In cells, by a great work's place in the order of the ages."""
    return WORK_SIZES[min(place, len(WORK_SIZES) - 1)]


def work_sprite(kind: str, progress: float) -> str:
    return sprite_name("building", kind) if progress >= 1 else site_name(kind, int(max(progress, 0) * SITE_STEPS))


def tinted(image: Image.Image, tint: str) -> Image.Image:
    *colour, opacity = ImageColor.getrgb(tint)
    return image.point([level + (part - level) * opacity // 255 for part in colour for level in range(256)])


def _land(stage: Stage, pane: Pane, grid: bool) -> Image.Image:
    """The terrain and its deposits."""
    (width, height), pixels = stage.size, pane.pixels
    xs, ys = np.arange(-1, pane.columns + 1) + pane.x, np.arange(-1, pane.rows + 1) + pane.y
    # The stage's last cells are repeated past its sides, so nothing beyond them shapes the picture.
    around = stage.cells[np.ix_((ys - stage.origin[1]).clip(0, height - 1), (xs - stage.origin[0]).clip(0, width - 1))]
    image = ground(around[..., 0], pixels)
    if grid:
        _add_grid(image, pixels)
    terrain, thing, amount = (around[1:-1, 1:-1, byte] for byte in range(3))
    is_deposit = (thing >= FIRST_DEPOSIT) & (thing < FIRST_DEPOSIT + len(stage.goods))
    if pixels >= SMALLEST_SPRITE:
        variants = SCATTER[np.ix_(ys[1:-1] % len(SCATTER), xs[1:-1] % len(SCATTER))]
        for y, x in np.argwhere((variants < MARK_VARIANTS) & ~is_deposit).tolist():
            texture = mark(TERRAINS[terrain[y, x]], int(variants[y, x]), pixels)
            image.paste(texture, (x * pixels, y * pixels), texture)
    for y, x in np.argwhere(is_deposit).tolist():
        picture = _deposit(stage.goods[thing[y, x] - FIRST_DEPOSIT], int(amount[y, x]) / stage.full_deposit, pixels)
        stamp(image, picture, (x + 0.5) * pixels, (y + 0.5) * pixels)
    return image


def _deposit(resource: str, fullness: float, pixels: int) -> Image.Image:
    if pixels < SMALLEST_SPRITE:
        return symbol("good", resource, pixels)
    step = min(int(fullness * len(DEPOSIT_SIZES)), len(DEPOSIT_SIZES) - 1)
    return sprite(sprite_name("good", resource), round(pixels * DEPOSIT_SIZES[step]))


def _layers(structure: Structure, pixels: int) -> list[Image.Image]:
    if pixels < SMALLEST_SPRITE:
        return [symbol("building", structure.kind, pixels)]
    names = [sprite_name("building", structure.kind)]
    if structure.condition < WORN:
        names.append("cracks")
    if structure.owner is not None:
        names.append(f"owner {seat_colour(structure.owner)}")
    return [sprite(name, pixels) for name in names]


def _add_great_works(image: Image.Image, stage: Stage, pane: Pane, to_scale: bool) -> None:
    """Each stands on its cell, and towers over those behind."""
    works = [structure for structure in stage.structures if structure.kind in stage.works]
    for work in sorted(works, key=lambda work: work.position[1]):
        size = pane.pixels * (1 if to_scale else work_size(list(stage.works).index(work.kind)))
        x, y = pane.middle_of(work.position)
        foot = y + pane.pixels / 2
        if stage.night and _shines(stage, work) and not to_scale:
            stamp(image, sprite("beam", BEAM_SIZE * pane.pixels), x, foot - size * LAMP_HEIGHTS[work.kind])
        stamp(image, sprite(work_sprite(work.kind, work.condition), round(size)), x, foot - size / 2)


def _shines(stage: Stage, structure: Structure) -> bool:
    return structure.kind in LAMP_HEIGHTS and structure.kind in stage.works and structure.condition >= 1


def _add_grid(image: Image.Image, pixels: int) -> None:
    draw = ImageDraw.Draw(image, "RGBA")
    for at in range(0, max(image.size), pixels):
        draw.line((at, 0, at, image.height), f"{INK}1c")
        draw.line((0, at, image.width, at), f"{INK}1c")


def _at_night(image: Image.Image, stage: Stage, pane: Pane) -> Image.Image:
    """Dark, but for the square that each agent can see, and a pool of light round each lamp."""
    light = Image.new("L", image.size)
    draw = ImageDraw.Draw(light)
    lamps = [structure.position for structure in stage.structures if _shines(stage, structure)]
    for brightness, spill in ((100, 0.8), (255, 0.5)):
        for lamp in lamps:
            draw.circle(pane.middle_of(lamp), (LAMP_REACH + spill) * pane.pixels, brightness)
        for figure in stage.figures:
            if figure.sight and pane.shows(figure.position, figure.sight + 1):
                (x, y), reach = pane.middle_of(figure.position), (figure.sight + spill) * pane.pixels
                draw.rounded_rectangle((x - reach, y - reach, x + reach, y + reach), pane.pixels * spill, brightness)
    return Image.composite(tinted(image, LAMP_TINT), tinted(image, NIGHT_TINT), light)


def _add_figures(image: Image.Image, stage: Stage, pane: Pane, size: int) -> None:
    by_seat = {figure.seat: figure for figure in stage.figures}
    shown = [figure for figure in stage.figures if pane.shows(figure.position)]
    shown.sort(key=lambda figure: -figure.position[1])  # south first, so that no head hides a number
    draw, rise = ImageDraw.Draw(image), min((size - pane.pixels) / 2, pane.pixels / 4)
    for figure in shown:
        if figure.sign == CALL:
            stamp(image, sprite("ripples", RIPPLE_SIZE * pane.pixels), *pane.middle_of(figure.position))
        if figure.partner in by_seat:
            start, end = pane.middle_of(figure.position), pane.middle_of(by_seat[figure.partner].position)
            for dot in np.linspace(start, end, round(math.dist(start, end) / (size / 4)) + 2).tolist():
                draw.circle(dot, size / 11, seat_colour(figure.seat), WHITE)
    for figure in shown:
        x, y = pane.middle_of(figure.position)
        stamp(image, settler(figure.seat, figure.profession, size), x, max(y - rise, size / 2))
    for figure in shown:
        if figure.sign:
            x, y = pane.middle_of(figure.position)
            stamp(image, sprite(figure.sign, size // 2), x + size * 0.45, y - rise - size * 0.42)
