"""An agent's view in ASCII."""

import string
from functools import cache

from ..engine.data.kinds import TERRAINS
from ..engine.data.state import Array
from ..engine.data.vocabulary import Vocabulary
from ..runtime.action import Position
from ..scenarios import TERRAIN_SYMBOLS
from ..scenarios.spellings import FIRST_BUILDINGS, FIRST_GOODS

_YOU = "@"
# No letter of the compass, and no digit, is a symbol.
_GROUND = {name: symbol for symbol, name in TERRAIN_SYMBOLS.items()} | {"unseen": "?", "edge": "#"}

_USUAL = dict(zip((*FIRST_GOODS, *FIRST_BUILDINGS, "agent"), "TRBO" + "HFUGM" + "A", strict=True))
_SPARE = [symbol for symbol in string.ascii_letters + string.punctuation if symbol not in f'NSEWnsewxy\\"<{_YOU}']


@cache
def _symbols(vocabulary: Vocabulary) -> dict[str, str]:
    """A new thing gets a letter of its name if one is free: small for a deposit, and capital for a building."""
    symbols = dict(_USUAL)
    for name in (*vocabulary.found, *vocabulary.buildings):
        liked = name if name in vocabulary.found else name.upper()
        taken = {*symbols.values(), *_GROUND.values()}
        symbols.setdefault(name, next(each for each in (*liked, *_SPARE) if each in _SPARE and each not in taken))
    return symbols


@cache
def legend(vocabulary: Vocabulary) -> str:
    symbols = _symbols(vocabulary)
    groups = {
        "agents": {"you": _YOU, "another": symbols["agent"]},
        "deposits": {name: symbols[name] for name in vocabulary.found},
        "buildings": {name: symbols[name] for name in vocabulary.buildings},
        "ground": _GROUND,
    }
    return "\n".join(
        f"{group}: " + "  ".join(f"{symbol} {name}" for name, symbol in members.items())
        for group, members in groups.items()
    )


def _grid(view: Array, vocabulary: Vocabulary) -> list[list[str]]:
    """A symbol for each cell of a `[y, x, channel]` view."""
    radius = len(view) // 2
    of_things, names = _symbols(vocabulary), vocabulary.things
    symbols = [
        [of_things[names[thing]] if thing else _GROUND[TERRAINS[terrain]] for terrain, thing, *_ in row]
        for row in view.tolist()
    ]
    symbols[radius][radius] = _YOU
    return symbols


def numbered_view(view: Array, position: Position, vocabulary: Vocabulary) -> list[str]:
    """For a prompt: only the cells that are seen, with each column's x, each row's y and what their symbols mean."""
    radius, hidden = len(view) // 2, (_GROUND["unseen"], _GROUND["edge"])
    left, top = position[0] - radius, position[1] - radius
    rows = {y: row for y, row in enumerate(_grid(view, vocabulary), top) if row[radius] not in hidden}
    columns = [x for x, symbol in enumerate(rows[position[1]], left) if symbol not in hidden]
    table = {"x=": list(map(str, columns))} | {f"y={y}": [row[x - left] for x in columns] for y, row in rows.items()}
    margin, width = max(map(len, table)), len(str(columns[-1]))
    lines = [" ".join([label.ljust(margin), *(cell.rjust(width) for cell in row)]) for label, row in table.items()]
    names = {"you": _YOU} | _GROUND
    names |= {
        f"{name} deposit" if name in vocabulary.found else name: each for name, each in _symbols(vocabulary).items()
    }
    shown = {cell for row in table.values() for cell in row}
    return [*lines, "  ".join(f"{symbol} {name}" for name, symbol in names.items() if symbol in shown)]


def ascii_view(view: Array, position: Position, vocabulary: Vocabulary) -> str:
    """For the JSON state: the whole view, with a compass, each row's y and the legend."""
    radius, (x, y), symbols = len(view) // 2, position, _grid(view, vocabulary)
    above_centre = " " * (2 + 2 * radius)
    rows = (
        f"{'W' if dy == 0 else ' '} {' '.join(row)} {'E' if dy == 0 else ' '} y={y + dy}"
        for dy, row in enumerate(symbols, -radius)
    )
    return "\n".join(
        (f"{above_centre}N", *rows, f"{above_centre}S", f"x={x - radius} to {x + radius}", legend(vocabulary))
    )
