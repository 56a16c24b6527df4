"""A spectator's frame: the map, with a status strip above it, a legend below and a panel beside."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageOps

from ..engine.data.kinds import TERRAINS
from ..runtime.goods import Goods
from ..scenarios.spellings import FIRST_BUILDINGS, FIRST_GOODS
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
    WHITE,
    seat_colour,
)
from .pen import add_bar, lettering, stamp
from .scene import Figure, Scene, Stage, Town, Watched, scene_of
from .sprites import settler, sprite, sprite_name
from .town_panel import add_market, add_works

STRIP, _LEGEND, _PANEL, _PAD = 48, 32, 256, 16
WIDTH, HEIGHT = SCREEN + _PANEL, STRIP + SCREEN + _LEGEND  # multiples of 16, as video encoders prefer
_LEFT, _RIGHT = SCREEN + _PAD, WIDTH - _PAD
_ROW, _COMFORTS = 46, 10  # the height of an agent in the roster, and what its enjoyment adds
_MOST_COMFORTS = 4
_INSET = 112  # the side of a minimap that lies on the map
_TITLE_LIMIT = 24


def frame(env: Watched) -> NDArray[np.uint8]:
    """The world as RGB, `[y, x, channel]`. Every frame has the same shape."""
    return np.array(draw_frame(scene_of(env)))


def draw_frame(scene: Scene, panes: Sequence[Pane] = ()) -> Image.Image:
    stage = scene.stage
    panes = panes or aim(stage.size, [figure.position for figure in stage.figures])
    image = _blank(tuple(stage.goods), tuple(stage.buildings)).copy()
    _add_panes(image, stage, panes)
    _add_status(image, scene)
    top = _add_town(image, scene, scene.town, panes) if scene.town else _add_overview(image, scene, panes)
    _add_roster(image, scene, panes, top)
    return image


def add_clock(image: Image.Image, x: float, y: float, clock: str, night: bool, size: int = 18) -> int:
    right = stamp(image, sprite("moon" if night else "sun", size * 4 // 3), x, y, 0)
    return stamp(image, lettering(clock, size), right + size / 3, y, 0)


@lru_cache(maxsize=16)
def _blank(goods: tuple[str, ...], buildings: tuple[str, ...]) -> Image.Image:
    """A larger table's legend takes two rows. It may still run out of room, so what the table adds comes first."""
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    terrains = [("terrain", name) for name in TERRAIN_COLOURS]
    wares = [("good", name) for name in sorted(goods, key=FIRST_GOODS.__contains__)]
    kinds = [("building", name) for name in sorted(buildings, key=FIRST_BUILDINGS.__contains__)]
    if (goods, buildings) == (FIRST_GOODS, FIRST_BUILDINGS):
        _add_legend(image, [terrains, wares, kinds], HEIGHT - _LEGEND // 2, 20, 12)
    else:
        _add_legend(image, [kinds], HEIGHT - _LEGEND * 3 // 4, 14, 11)
        _add_legend(image, [wares, terrains], HEIGHT - _LEGEND // 4 - 1, 14, 11)
    return image


def _add_legend(image: Image.Image, groups: Sequence[Sequence[tuple[str, str]]], y: int, side: int, size: int) -> None:
    x, half = _PAD, side // 2
    for group in groups:
        for family, name in group:
            label = lettering(name, size, MUTED)
            if x + side + 3 + label.width > WIDTH:
                return
            if family == "terrain":
                swatch = (x, y - half, x + side - 1, y + half - 1)
                ImageDraw.Draw(image).rounded_rectangle(swatch, 4, TERRAIN_COLOURS[name])
            icon = mark(name, 0, side) if family == "terrain" else sprite(sprite_name(family, name), side)
            x = stamp(image, label, stamp(image, icon, x, y, 0) + 3, y, 0) + half
        x += 24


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
    mean = scene.town.mean_prosperity if scene.town else None
    label, score = ("Prosperity", scene.prosperity) if mean is None else (scene.mean_label, mean)
    stamp(image, lettering(label, 18), _LEFT, y, 0)
    stamp(image, lettering(f"{score:.1f}", 24, bold=True), _RIGHT, y, 1)


def _add_overview(image: Image.Image, scene: Scene, panes: Sequence[Pane]) -> int:
    top = STRIP
    if not fits_whole(scene.stage.size):
        small = _minimap(scene.stage, panes, _RIGHT - _LEFT)
        image.paste(small, ((_LEFT + _RIGHT - small.width) // 2, top))
        top += small.height + _PAD
    return _add_pillars(image, scene, top, 24) + _PAD // 2


def _add_town(image: Image.Image, scene: Scene, town: Town, panes: Sequence[Pane]) -> int:
    """The panel is full, so the minimap moves to a corner of the map."""
    if (panes[0].columns, panes[0].rows) != scene.stage.size:
        small = ImageOps.expand(_minimap(scene.stage, panes, _INSET), 2, PAPER)
        image.paste(small, (SCREEN - small.width - _PAD // 2, STRIP + _PAD // 2))
    top = _add_pillars(image, scene, STRIP - 6, 18) + 6
    if scene.stage.works:
        top = add_works(image, scene.progress, town.age, _LEFT, _RIGHT, top)
    return add_market(image, town, _LEFT, _RIGHT, top) + 2 if town.shelves else top


def _minimap(stage: Stage, panes: Sequence[Pane], side: int) -> Image.Image:
    scale = side / max(stage.size)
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
    return small


def _add_pillars(image: Image.Image, scene: Scene, top: int, height: int) -> int:
    for name, level in scene.pillars.items():
        y = top + height // 2
        stamp(image, lettering(name, 13), _LEFT, y, 0)
        add_bar(image, _LEFT + 88, _RIGHT - 34, y, level, PILLAR_COLOURS.get(name, MUTED), 9)
        stamp(image, lettering(f"{level:.2f}", 13, MUTED), _RIGHT, y, 1)
        top += height
    return top


def _add_roster(image: Image.Image, scene: Scene, panes: Sequence[Pane], top: int) -> None:
    """As many agents as there is room for, beginning with those on screen."""
    figures = scene.stage.figures
    height = _ROW + _COMFORTS * any(figure.enjoyment for figure in figures)
    room = (STRIP + SCREEN - top) // height
    if len(figures) > room or not scene.town:  # a town's agents come and go all day, and its list would never rest
        figures = sorted(figures, key=lambda figure: not any(pane.shows(figure.position) for pane in panes))
    listed = figures if len(figures) <= room else figures[: room - 1]
    for figure in listed:
        ImageDraw.Draw(image).line((_LEFT, top, _RIGHT, top), RULE)
        stamp(image, settler(figure.seat, figure.profession, 34), _LEFT - 2, top + height / 2, 0)
        left, upper, lower = (_LEFT + 38, top + 11, top + 28) if figure.enjoyment else (_LEFT + 38, top + 14, top + 33)
        job = f"{figure.profession} {figure.level}" if scene.town and figure.profession else figure.profession
        stamp(image, lettering(job or "settler", 13), left, upper, 0)
        add_bar(image, left + (72 if scene.town else 62), _RIGHT - 34, upper, figure.energy, GOLD, 5)
        stamp(image, lettering(f"{figure.prosperity:.0f}", 15, bold=True), _RIGHT, upper, 1)
        for place, (resource, amount) in enumerate(most_carried(scene.stage.goods, figure.inventory, 4)):
            right = stamp(image, sprite(sprite_name("good", resource), 16), left + place * 46, lower, 0)
            stamp(image, lettering(str(amount), 12, MUTED), right + 2, lower, 0)
        _add_enjoyment(image, figure, left, lower + 17)
        top += height
    if len(listed) < len(figures):
        stamp(image, lettering(f"and {len(figures) - len(listed)} more", 13, MUTED), _LEFT, top + _PAD, 0)


def _add_enjoyment(image: Image.Image, figure: Figure, left: int, y: int) -> None:
    for place, (good, level) in enumerate(list(figure.enjoyment.items())[:_MOST_COMFORTS]):
        right = stamp(image, sprite(sprite_name("good", good), 12), left + place * 46 + 2, y, 0)
        add_bar(image, right + 3, right + 27, y, round(level, 2), PILLAR_COLOURS["wealth"], 4)
