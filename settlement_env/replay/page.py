"""One offline HTML page that holds a replay, the viewer and the painter's own art."""

import base64
import gzip
import json
import os
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from ..engine.data.kinds import TERRAIN_COUNT
from ..errors import naming
from ..render import data_uri, ground, monuments, painter, palette, signs, sprites
from .film import heart_of_town, signs_in
from .format import DEPOSIT_STEP, ENJOYMENT_COLUMN, SCORE_COLUMN, THOUSANDTHS
from .hindsight import config_of, hours_without_water, rules_shown
from .reading import Replay, ReplaySource, load_replay

_VIEWER = Path(__file__).parent / "viewer"
_SPRITE_PIXELS, _TILE_PIXELS, _LARGE_PIXELS = 96, 48, 288
_SHEET_COLUMNS = 16


def write_page(source: ReplaySource, path: str | os.PathLike[str]) -> Path:
    """Write the page for a replay, and return its path."""
    content, path = page_bytes(load_replay(source)), Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with naming(path):
        path.write_bytes(content)
    return path


def page_bytes(replay: Replay) -> bytes:
    lines = [part.model_dump(exclude_defaults=True) for part in (replay.header, *replay.turns)]
    lines[0]["seed"] = str(replay.header.seed)  # too long for JavaScript's numbers
    for line, turn in zip(lines[1:], replay.turns, strict=True):
        line["signs"] = signs_in(replay.header, turn)
    if config := config_of(replay.header):
        lines[0]["rules"] = rules_shown(config)
        for line, hours in zip(lines[1:], hours_without_water(replay, config), strict=True):
            line["thirst"] = hours
    # Packed, the data is small, and nothing that a player wrote can be read as markup.
    packed = gzip.compress(
        json.dumps({"lines": lines, "art": _art(replay)}, separators=(",", ":")).encode(), 6, mtime=0
    )
    return _template().render(packed=base64.b64encode(packed).decode()).encode()


@cache
def _template() -> jinja2.Template:
    return jinja2.Environment(loader=jinja2.FileSystemLoader(_VIEWER), autoescape=True).get_template("page.html")


def _art(replay: Replay) -> dict[str, Any]:
    """All that the page needs in order to draw as the painter does."""
    codes = np.unique(ground.corner_codes(np.pad(replay.header.terrain_ids(), 1, "edge"))).tolist()
    names, town = replay.header.names, replay.header.town
    works = tuple(town.works) if town else ()
    things = {
        name: sprites.sprite_name(family, name)
        for family, members in (("good", names.resources), ("building", names.buildings))
        for name in members
    }
    return {
        "terrainCount": TERRAIN_COUNT,
        "depositStep": DEPOSIT_STEP,
        "thousandths": THOUSANDTHS,
        "terrainColours": palette.TERRAIN_COLOURS,
        "thingColours": {name: palette.thing_colour(name) for name in things},
        "thingSprites": things,
        "pillarColours": palette.PILLAR_COLOURS,
        "seatColours": palette.SEAT_COLOURS,
        "fog": palette.FOG,
        "nightTint": palette.NIGHT_TINT,
        "lampTint": palette.LAMP_TINT,
        "depositSizes": painter.DEPOSIT_SIZES,
        "worn": painter.WORN,
        "figureSize": painter.FIGURE_SIZE,
        "smallestFigure": painter.SMALLEST_FIGURE,
        "numberHeight": sprites.NUMBER_HEIGHT,
        "numberSizes": sprites.NUMBER_SIZES,
        "heart": [{"x": x, "y": y} for x, y in heart_of_town(replay)],
        "call": signs.CALL,
        "rippleSize": painter.RIPPLE_SIZE,
        "beamSize": painter.BEAM_SIZE,
        "lampReach": painter.LAMP_REACH,
        "works": {kind: _looks_of(kind, place) for place, kind in enumerate(works)},
        "scoreColumn": SCORE_COLUMN if town else "prosperity",
        "enjoymentColumns": {good: ENJOYMENT_COLUMN.format(good) for good in town.comforts} if town else {},
        "scatter": ground.SCATTER.tolist(),
        "sprites": _sprite_sheet((*things.values(), signs.CALL)),
        "large": _large_sheet(works) if town else None,
        "tiles": _sheet({str(code): Image.fromarray(ground.tile(code, _TILE_PIXELS)) for code in codes}),
    }


def _looks_of(kind: str, place: int) -> dict[str, Any]:
    return {"size": painter.work_size(place), "lamp": monuments.LAMP_HEIGHTS.get(kind), "steps": _steps_of(kind)}


def _steps_of(kind: str) -> list[str]:
    """A great work's sprites, from a bare site until it stands."""
    return [painter.work_sprite(kind, step / monuments.SITE_STEPS) for step in range(monuments.SITE_STEPS + 1)]


@lru_cache(maxsize=4)
def _large_sheet(works: tuple[str, ...]) -> dict[str, Any]:
    names = ["ripples", "beam", *(name for kind in works for name in _steps_of(kind))]
    return _sheet({name: sprites.sprite(name, _LARGE_PIXELS) for name in names})


@lru_cache(maxsize=4)
def _sprite_sheet(things: tuple[str, ...]) -> dict[str, Any]:
    marks = {
        f"{terrain} {variant}": ground.mark(terrain, variant, _SPRITE_PIXELS)
        for terrain in palette.TERRAIN_COLOURS
        for variant in range(ground.MARK_VARIANTS)
    }
    return _sheet({name: sprites.sprite(name, _SPRITE_PIXELS) for name in (*sprites.SPRITES, *things)} | marks)


def _sheet(pictures: Mapping[str, Image.Image]) -> dict[str, Any]:
    """Square pictures of one size as a single image, and where each lies in it."""
    side = next(iter(pictures.values())).width
    places = {name: (at % _SHEET_COLUMNS * side, at // _SHEET_COLUMNS * side) for at, name in enumerate(pictures)}
    sheet = Image.new("RGBA", (_SHEET_COLUMNS * side, max(y for _, y in places.values()) + side))
    for name, picture in pictures.items():
        sheet.paste(picture, places[name])
    return {"image": data_uri(sheet), "side": side, "places": places}
