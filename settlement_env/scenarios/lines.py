"""Where each value stands in the text of a TOML file, so that an error can give its line.

tomllib does the parsing. Neither it nor tomlkit records the position of a value that parsed, so this scans for them.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import Any

Place = tuple[str | int, ...]  # the keys and indices that lead to a value
Span = tuple[Place, int, int]  # a value, and where its text starts and ends

_STRING = r'''"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:[^"\\]++|\\.)*+"|'[^']*+\''''
_KEY = rf"(?:[\w. \t-]++|{_STRING})++"
_GAP = re.compile(r"(?:[\s,]++|#.*+)*+")
_HEADER = re.compile(rf"(\[\[?)({_KEY})\]\]?")
_ASSIGNMENT = re.compile(rf"({_KEY})=[ \t]*")
_SCALAR = re.compile(rf"{_STRING}|[^,\]}}#\n]++")


class Flaw(ValueError):
    """A mistake in a scenario, which knows its place so that a file's error can give the line."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


def line_of(text: str, place: Place) -> int | None:
    """The line of the place in valid TOML or, if the place is not there, of the nearest thing around it."""
    best: Span = ((), 0, 0)
    for span in spans(text):
        shared = min(len(span[0]), len(place))
        if shared > len(best[0]) and span[0][:shared] == place[:shared]:
            best = (place[:shared], span[1], span[2])
            if shared == len(place):
                break
    found, start, end = best
    if not found:
        return None
    value, row = text[start:end], place[-1]
    if found != place and isinstance(row, int) and value.startswith(('"""', "'''")):
        rows_above = value.count("\n", 0, len(value) - len(value[3:].lstrip()))
        return text.count("\n", 0, start) + 1 + min(rows_above + row, value.count("\n"))
    return text.count("\n", 0, start) + 1


def spans(text: str) -> Iterator[Span]:
    """Every table and value of valid TOML, in order. Only a scalar's span has a length."""
    table: Place = ()
    lengths: Counter[Place] = Counter()  # of each array of tables so far
    at = 0
    while (at := _skip(_GAP, text, at)) < len(text):
        if header := _HEADER.match(text, at):
            *parents, name = _keys(header[2])
            table = ()
            for key in parents:
                table += (key, lengths[*table, key] - 1) if lengths[*table, key] else (key,)
            table += (name,)
            if header[1] == "[[":
                lengths[table] += 1
                table += (lengths[table] - 1,)
            yield table, at, at
            at = header.end()
        else:
            at = yield from _assignment(text, at, table)


def _assignment(text: str, at: int, table: Place) -> Generator[Span, None, int]:
    end = _skip(_ASSIGNMENT, text, at)
    return (yield from _value(text, end, table + _keys(text[at:end].rpartition("=")[0])))


def _value(text: str, at: int, place: Place) -> Generator[Span, None, int]:
    opening = text[at]
    if opening not in "[{":
        end = _skip(_SCALAR, text, at)
        yield place, at, end
        return end
    yield place, at, at
    at, index = _skip(_GAP, text, at + 1), 0
    while text[at] not in "]}":
        at = yield from _value(text, at, (*place, index)) if opening == "[" else _assignment(text, at, place)
        at, index = _skip(_GAP, text, at), index + 1
    return at + 1


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    assert match, "the text is valid TOML"
    return match.end()


@lru_cache
def _keys(dotted: str) -> Place:
    keys: Place = ()
    nested: Any = tomllib.loads(f"{dotted}=0")
    while nested:
        ((key, nested),) = nested.items()
        keys += (key,)
    return keys
