"""A spectator's frame: the map, with a status strip above it, a legend below and a panel beside."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from ..engine.data.kinds import TERRAINS
from ..runtime.goods import Goods
from ..runtime.world import LiveWorld
from .camera import SCREEN, aim, fits_whole
from .ground import mark
from .painter import Pane, paint
from .palette import (
    FOG,
    GOLD,
    INK,
    MUTED,
    PAPER,
    PILLAR_COLOURS,
    RULE,
    TERRAIN_COLOURS,
    THING_COLOURS,
    WHITE,
    seat_colour,
)
from .pen import lettering, stamp
from .scene import Scene, Stage, scene_of
from .sprites import settler, sprite, sprite_name

STRIP, _LEGEND, _PANEL, _PAD = 48, 32, 256, 16
WIDTH, HEIGHT = SCREEN + _PANEL, STRIP + SCREEN + _LEGEND  # multiples of 16, as video encoders prefer
_LEFT, _RIGHT = SCREEN + _PAD, WIDTH - _PAD
_ROW = 46  # the height of an agent in the roster
_TITLE_LIMIT = 24


def frame(world: LiveWorld) -> NDArray[np.uint8]:
    """The world as RGB, `[y, x, channel]`. Every frame has the same shape."""
    return np.array(draw_frame(scene_of(world)))


def draw_frame(scene: Scene, panes: Sequence[Pane] = ()) -> Image.Image:
    stage = scene.stage
    panes = panes or aim(stage.size, [figure.position for figure in stage.figures])
    image = _blank(tuple(stage.goods), tuple(stage.buildings)).copy()
    _add_panes(image, stage, panes)
    _add_status(image, scene)
    top = STRIP if fits_whole(stage.size) else _add_minimap(image, stage, panes) + _PAD
    _add_roster(image, scene, panes, _add_pillars(image, scene, top) + _PAD // 2)
    return image


def add_clock(image: Image.Image, x: float, y: float, clock: str, night: bool, size: int = 18) -> int:
    right = stamp(image, sprite("moon" if night else "sun", size * 4 // 3), x, y, 0)
    return stamp(image, lettering(clock, size), right + size / 3, y, 0)


def add_bar(image: Image.Image, left: float, right: float, y: float, share: float, colour: str, height: int) -> None:
    draw = ImageDraw.Draw(image)
    for end, paint_with in ((right, RULE), (left + (right - left) * min(share, 1), colour)):
        if end > left:
            draw.rounded_rectangle((left, y - height // 2, end, y + height // 2), 2, paint_with)


@lru_cache(maxsize=16)
def _blank(goods: tuple[str, ...], buildings: tuple[str, ...]) -> Image.Image:
    """The legend has room for little more than version 1's things, so those that a table adds come first."""
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    x, y = _PAD, HEIGHT - _LEGEND // 2
    groups = [("terrain", TERRAIN_COLOURS), ("good", goods), ("building", buildings)]
    added = [(family, name) for family, names in groups[1:] for name in names if name not in THING_COLOURS]
    usual = [[(family, name) for name in names if (family, name) not in added] for family, names in groups]
    for group in [added, *usual[::-1]] if added else usual:
        for family, name in group:
            label = lettering(name, 12, MUTED)
            if x + 23 + label.width > WIDTH:
                return image
            if family == "terrain":
                ImageDraw.Draw(image).rounded_rectangle((x, y - 10, x + 19, y + 9), 4, TERRAIN_COLOURS[name])
            icon = mark(name, 0, 20) if family == "terrain" else sprite(sprite_name(family, name), 20)
            x = stamp(image, label, stamp(image, icon, x, y, 0) + 3, y, 0) + 10
        x += 24
    return image


def most_carried(goods: Sequence[str], inventory: Goods, room: int) -> list[tuple[str, int]]:
    """As many goods as there is room to show, in their usual order."""
    carried = list(zip(goods, inventory, strict=False))
    shown = sorted(carried, key=lambda each: -each[1])[:room]
    return [each for each in carried if each in shown]


def _add_panes(image: Image.Image, stage: Stage, panes: Sequence[Pane]) -> None:
    across = math.ceil(math.sqrt(len(panes)))
    side, draw = SCREEN // across, ImageDraw.Draw(image)
    draw.rectangle((0, STRIP, SCREEN - 1, STRIP + SCREEN - 1), FOG)
    for place, pane in enumerate(panes):
        square, picture = Image.new("RGB", (side, side), FOG), paint(stage, pane)
        square.paste(picture, ((side - picture.width) // 2, (side - picture.height) // 2))
        image.paste(square, (place % across * side, STRIP + place // across * side))
    for at in range(side, SCREEN, side):
        draw.line((at, STRIP, at, STRIP + SCREEN - 1), PAPER, 4)
        draw.line((0, STRIP + at, SCREEN - 1, STRIP + at), PAPER, 4)


def _add_status(image: Image.Image, scene: Scene) -> None:
    y = STRIP // 2
    add_clock(image, _PAD, y, scene.clock, scene.stage.night)
    title = scene.title if len(scene.title) <= _TITLE_LIMIT else f"{scene.title[: _TITLE_LIMIT - 3]}..."
    stamp(image, lettering(" ".join(title.split()), 18, bold=True), SCREEN / 2 - 40, y)
    progress = f"turn {scene.turn} of {scene.max_turns}     {len(scene.stage.figures)} of {scene.founders} alive"
    stamp(image, lettering(progress, 14, MUTED), SCREEN, y, 1)
    stamp(image, lettering("Prosperity", 18), _LEFT, y, 0)
    stamp(image, lettering(f"{scene.prosperity:.1f}", 24, bold=True), _RIGHT, y, 1)


def _add_minimap(image: Image.Image, stage: Stage, panes: Sequence[Pane]) -> int:
    scale = (_RIGHT - _LEFT) / max(stage.size)
    width, height = (max(round(cells * scale), 1) for cells in stage.size)
    every = max(int(1 / scale), 1)
    terrain = Image.fromarray(np.ascontiguousarray(stage.cells[::every, ::every, 0]))
    terrain.putpalette([part for name in TERRAINS for part in ImageColor.getrgb(TERRAIN_COLOURS.get(name, FOG))])
    small = terrain.convert("RGB").resize((width, height), Image.Resampling.BOX)
    draw, radius = ImageDraw.Draw(small), 3.5 if len(stage.figures) <= 32 else 1.5
    for figure in stage.figures:
        x, y = figure.position
        draw.circle(((x + 0.5) * scale, (y + 0.5) * scale), radius, seat_colour(figure.seat), WHITE, int(radius > 2))
    for pane in panes:
        corners = (pane.x, pane.y, pane.x + pane.columns, pane.y + pane.rows)
        draw.rectangle(np.minimum(np.multiply(corners, scale), (width - 1, height - 1) * 2).tolist(), None, INK)
    image.paste(small, ((_LEFT + _RIGHT - width) // 2, STRIP))
    return STRIP + height


def _add_pillars(image: Image.Image, scene: Scene, top: int) -> int:
    for name, level in scene.pillars.items():
        y = top + 12
        stamp(image, lettering(name, 13), _LEFT, y, 0)
        add_bar(image, _LEFT + 88, _RIGHT - 34, y, level, PILLAR_COLOURS.get(name, MUTED), 9)
        stamp(image, lettering(f"{level:.2f}", 13, MUTED), _RIGHT, y, 1)
        top += 24
    return top


def _add_roster(image: Image.Image, scene: Scene, panes: Sequence[Pane], top: int) -> None:
    """As many agents as there is room for, beginning with those on screen."""
    figures = sorted(scene.stage.figures, key=lambda figure: not any(pane.shows(figure.position) for pane in panes))
    room = (STRIP + SCREEN - top) // _ROW
    listed = figures if len(figures) <= room else figures[: room - 1]
    for figure in listed:
        ImageDraw.Draw(image).line((_LEFT, top, _RIGHT, top), RULE)
        stamp(image, settler(figure.seat, figure.profession, 34), _LEFT - 2, top + _ROW / 2, 0)
        left, upper, lower = _LEFT + 38, top + 14, top + 33
        stamp(image, lettering(figure.profession or "settler", 13), left, upper, 0)
        add_bar(image, left + 62, _RIGHT - 34, upper, figure.energy, GOLD, 5)
        stamp(image, lettering(f"{figure.prosperity:.0f}", 15, bold=True), _RIGHT, upper, 1)
        for place, (resource, amount) in enumerate(most_carried(scene.stage.goods, figure.inventory, 4)):
            right = stamp(image, sprite(sprite_name("good", resource), 16), left + place * 46, lower, 0)
            stamp(image, lettering(str(amount), 12, MUTED), right + 2, lower, 0)
        top += _ROW
    if len(listed) < len(figures):
        stamp(image, lettering(f"and {len(figures) - len(listed)} more", 13, MUTED), _LEFT, top + _PAD, 0)
