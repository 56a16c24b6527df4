"""A frame as coloured text."""

import string
from collections.abc import Iterator

from PIL import ImageColor

from ..engine.data.kinds import FIRST_DEPOSIT, TERRAINS
from ..scenarios import TERRAIN_SYMBOLS
from .camera import aim
from .painter import Pane
from .palette import INK, TERRAIN_COLOURS, WHITE, seat_colour, thing_colour
from .pen import shade
from .scene import Progress, Scene, Stage, Watched, scene_of

# Deposits are in small letters and buildings in capitals, so the map still reads with its colours stripped.
_THING_SYMBOLS = {
    "wood": "wd",
    "stone": "st",
    "food": "fd",
    "water": "wa",
    "house": "HO",
    "farm": "FA",
    "well": "WE",
    "storage": "SG",
    "market": "MA",
}
_GROUND_SYMBOLS = {name: symbol for symbol, name in TERRAIN_SYMBOLS.items()}
_RESET = "\x1b[0m"


def ansi(env: Watched) -> str:
    """The part of the map that `frame` would show, under a status line and over a legend."""
    scene = scene_of(env)
    stage = scene.stage
    pillars = ", ".join(f"{name} {level:.2f}" for name, level in scene.pillars.items())
    lines = [
        f"{scene.clock} ({'night' if stage.night else 'day'}), turn {scene.turn} of {scene.max_turns}, "
        f"{len(stage.figures)} of {scene.founders} alive",
        f"Prosperity {scene.prosperity:.1f}: {pillars}",
        *_town_lines(scene),
    ]
    things = _symbols(stage)
    for pane in aim(stage.size, [figure.position for figure in stage.figures]):
        lines.append(f"[{pane.x}, {pane.y}] to [{pane.x + pane.columns - 1}, {pane.y + pane.rows - 1}]")
        lines += _rows(stage, pane, things, max(len(str(scene.founders - 1)), 2))
    for symbols in (_GROUND_SYMBOLS, things):
        lines.append("  ".join(f"{symbol} {name}" for name, symbol in symbols.items()))
    return "\n".join(lines)


def _town_lines(scene: Scene) -> Iterator[str]:
    if not (town := scene.town):
        return
    if town.mean_prosperity is not None:
        yield f"{scene.mean_label} {town.mean_prosperity:.1f}"
    if scene.stage.works:
        yield f"Age {town.age}: " + "; ".join(f"{work.kind} {_state_of(work)}" for work in scene.progress)
    if town.shelves:
        shelves = [f"{stock} {good} at {price:.1f}" for good, (stock, price) in town.shelves.items() if stock]
        yield f"Market, with {town.till} in its till: {', '.join(shelves) or 'nothing to sell'}"


def _state_of(work: Progress) -> str:
    if work.laid_out and not work.stands:
        return "has " + ", ".join(f"{work.delivered[good]}/{units} {good}" for good, units in work.needs.items())
    return "stands" if work.stands else "is not begun"


def _symbols(stage: Stage) -> dict[str, str]:
    """By thing, in order. One that a table adds gets its initial and the next free letter of its name."""
    symbols: dict[str, str] = {}
    for name in (*stage.goods, *stage.buildings):
        case = str.lower if name in stage.goods else str.upper
        pairs = (case(name[0] + second) for second in name[1:] + string.ascii_lowercase + string.digits)
        taken = {*_THING_SYMBOLS.values(), *symbols.values()}
        symbols[name] = _THING_SYMBOLS.get(name) or next(pair for pair in pairs if pair not in taken)
    return symbols


def _rows(stage: Stage, pane: Pane, symbols: dict[str, str], width: int) -> list[str]:
    things = dict(enumerate(symbols.items(), FIRST_DEPOSIT))
    seats = {figure.position: figure.seat for figure in stage.figures}
    rows = []
    for y in range(pane.y, pane.y + pane.rows):
        row = ""
        for x, (terrain, thing) in enumerate(stage.cells[y, pane.x : pane.x + pane.columns, :2].tolist(), pane.x):
            text, ink, background = _look(TERRAINS[terrain], things.get(thing), seats.get((x, y)))
            row += "\x1b[38;2;{};{};{};48;2;{};{};{}m".format(*ImageColor.getrgb(ink), *ImageColor.getrgb(background))
            row += text.rjust(width)
        rows.append(row + _RESET)
    return rows


def _look(terrain: str, thing: tuple[str, str] | None, seat: int | None) -> tuple[str, str, str]:
    """A cell's text, the colour of that, and the colour behind it."""
    if seat is not None:
        return str(seat), WHITE, seat_colour(seat)
    if thing:
        name, symbol = thing
        return symbol, INK, shade(thing_colour(name), 0.35)
    return _GROUND_SYMBOLS[terrain], shade(TERRAIN_COLOURS[terrain], -0.3), TERRAIN_COLOURS[terrain]
