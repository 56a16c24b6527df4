"""A frame as coloured text."""

from PIL import ImageColor

from ..engine.data.kinds import TERRAINS, THINGS
from ..runtime.world import LiveWorld
from ..scenarios import TERRAIN_SYMBOLS
from .camera import aim
from .painter import Pane
from .palette import INK, TERRAIN_COLOURS, THING_COLOURS, WHITE, seat_colour
from .pen import shade
from .scene import Stage, scene_of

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


def ansi(world: LiveWorld) -> str:
    """The part of the map that `frame` would show, under a status line and over a legend."""
    scene = scene_of(world)
    stage = scene.stage
    pillars = ", ".join(f"{name} {level:.2f}" for name, level in scene.pillars.items())
    lines = [
        f"{scene.clock} ({'night' if stage.night else 'day'}), turn {scene.turn} of {scene.max_turns}, "
        f"{len(stage.figures)} of {scene.founders} alive",
        f"Prosperity {scene.prosperity:.1f}: {pillars}",
    ]
    for pane in aim(stage.size, [figure.position for figure in stage.figures]):
        lines.append(f"[{pane.x}, {pane.y}] to [{pane.x + pane.columns - 1}, {pane.y + pane.rows - 1}]")
        lines += _rows(stage, pane, max(len(str(scene.founders - 1)), 2))
    for symbols in (_GROUND_SYMBOLS, _THING_SYMBOLS):
        lines.append("  ".join(f"{symbol} {name}" for name, symbol in symbols.items()))
    return "\n".join(lines)


def _rows(stage: Stage, pane: Pane, width: int) -> list[str]:
    seats = {figure.position: figure.seat for figure in stage.figures}
    rows = []
    for y in range(pane.y, pane.y + pane.rows):
        row = ""
        for x, (terrain, thing) in enumerate(stage.cells[y, pane.x : pane.x + pane.columns, :2].tolist(), pane.x):
            text, ink, background = _look(TERRAINS[terrain], THINGS[thing], seats.get((x, y)))
            row += "\x1b[38;2;{};{};{};48;2;{};{};{}m".format(*ImageColor.getrgb(ink), *ImageColor.getrgb(background))
            row += text.rjust(width)
        rows.append(row + _RESET)
    return rows


def _look(terrain: str, thing: str, seat: int | None) -> tuple[str, str, str]:
    """A cell's text, the colour of that, and the colour behind it."""
    if seat is not None:
        return str(seat), WHITE, seat_colour(seat)
    if thing in _THING_SYMBOLS:
        return _THING_SYMBOLS[thing], INK, shade(THING_COLOURS[thing], 0.35)
    return _GROUND_SYMBOLS[terrain], shade(TERRAIN_COLOURS[terrain], -0.3), TERRAIN_COLOURS[terrain]
