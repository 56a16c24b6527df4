"""An agent's view in ASCII."""

from ..engine.data.kinds import BUILDINGS, RESOURCES, TERRAINS, THINGS
from ..engine.data.state import Array
from ..runtime.action import Position
from ..scenarios import TERRAIN_SYMBOLS

_YOU = "@"
# No letter of the compass, and no digit, is a symbol.
_GROUND = {name: symbol for symbol, name in TERRAIN_SYMBOLS.items()} | {"unseen": "?", "edge": "#"}
_THINGS = dict(zip((*RESOURCES, *BUILDINGS, "agent"), "TRBO" + "HFUGM" + "A", strict=True))

_GROUPS = {
    "agents": {"you": _YOU, "another": _THINGS["agent"]},
    "deposits": {name: _THINGS[name] for name in RESOURCES},
    "buildings": {name: _THINGS[name] for name in BUILDINGS},
    "ground": _GROUND,
}
LEGEND = "\n".join(
    f"{group}: " + "  ".join(f"{symbol} {name}" for name, symbol in symbols.items())
    for group, symbols in _GROUPS.items()
)


def ascii_view(view: Array, position: Position) -> str:
    """A `[y, x, channel]` view whose centre is `position`, with a compass, each row's y, and a legend."""
    radius, (x, y) = len(view) // 2, position
    symbols = [
        [_THINGS[THINGS[thing]] if thing else _GROUND[TERRAINS[terrain]] for terrain, thing, *_ in row]
        for row in view.tolist()
    ]
    symbols[radius][radius] = _YOU
    above_centre = " " * (2 + 2 * radius)
    rows = (
        f"{'W' if dy == 0 else ' '} {' '.join(row)} {'E' if dy == 0 else ' '} y={y + dy}"
        for dy, row in enumerate(symbols, -radius)
    )
    return "\n".join((f"{above_centre}N", *rows, f"{above_centre}S", f"x={x - radius} to {x + radius}", LEGEND))
