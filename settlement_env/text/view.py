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


def ascii_view(view: Array, position: Position, vocabulary: Vocabulary) -> str:
    return f"{ascii_map(view, position, vocabulary)}\n{legend(vocabulary)}"


def ascii_map(view: Array, position: Position, vocabulary: Vocabulary) -> str:
    """A `[y, x, channel]` view whose centre is `position`, with a compass and each row's y."""
    radius, (x, y) = len(view) // 2, position
    of_things, names = _symbols(vocabulary), vocabulary.things
    symbols = [
        [of_things[names[thing]] if thing else _GROUND[TERRAINS[terrain]] for terrain, thing, *_ in row]
        for row in view.tolist()
    ]
    symbols[radius][radius] = _YOU
    above_centre = " " * (2 + 2 * radius)
    rows = (
        f"{'W' if dy == 0 else ' '} {' '.join(row)} {'E' if dy == 0 else ' '} y={y + dy}"
        for dy, row in enumerate(symbols, -radius)
    )
    return "\n".join((f"{above_centre}N", *rows, f"{above_centre}S", f"x={x - radius} to {x + radius}"))
