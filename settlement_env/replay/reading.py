"""Reading a replay, which may have been cut short, or have come from a stranger."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..engine.data.kinds import EDGE, LAKE
from ..engine.data.state import Array
from ..errors import in_one_line
from .format import (
    AGENT_FIELDS,
    BUILDING_FIELDS,
    DEPOSIT_STEP,
    ENJOYMENT_COLUMN,
    FORMAT,
    SCORE_COLUMN,
    VERSION,
    Header,
    Turn,
    apply_changes,
)

MAX_UNPACKED_MB = 1024


@dataclass(frozen=True, repr=False)
class Replay:
    """A recorded episode, as `load_replay` returns it."""

    header: Header
    turns: list[Turn]  # `turns[0]` is the start, and `turns[n]` the world after n turns

    @property
    def complete(self) -> bool:
        """Whether it runs to the end of its episode."""
        return self.turns[-1].over

    def tables(self) -> Iterator[dict[str, Array]]:
        """The tables after each turn. The same arrays are changed in place, so copy any that you keep."""
        tables = self.header.empty_tables()
        for turn in self.turns:
            apply_changes(tables, turn)
            yield tables


ReplaySource = str | os.PathLike[str] | Replay


def load_replay(source: ReplaySource) -> Replay:
    """A file that a crash cut short is read up to its last whole turn."""
    if isinstance(source, Replay):
        return source
    with _refusing(source):
        lines = _whole_lines(source)
        header = _header(next(lines, None))
        goods = tuple(header.names.resources)
        replay = Replay(header, [Turn.model_validate(line, context=goods) for line in lines])
        if not replay.turns:
            raise ValueError("was cut off before its first turn")
        try:
            _check(replay)
        except (ValueError, LookupError) as error:
            raise ValueError(f"is damaged: {error}") from None
    return replay


def load_header(path: str | os.PathLike[str]) -> Header:
    """Without reading the turns."""
    with _refusing(path):
        return _header(next(_whole_lines(path), None))


@contextmanager
def _refusing(source: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ValueError(f"there is no replay file {source}") from None
    except (gzip.BadGzipFile, zlib.error, json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise ValueError(f"{source} is not a Settlement replay, or is damaged") from None
    except ValidationError as error:
        raise ValueError(f"{source} is damaged: {in_one_line(error):.300}") from None
    except ValueError as error:
        raise ValueError(f"{source} {error}") from None


def _header(line: object) -> Header:
    if not isinstance(line, dict) or line.get("format") != FORMAT:
        raise ValueError("is not a Settlement replay, or was cut off before its first turn")
    if line.get("version") not in range(1, VERSION + 1):
        raise ValueError(f"has format version {line.get('version')!r:.20}, and this Settlement reads 1 to {VERSION}")
    # Version 2 added only what a town needs, and version 3 what institutions do, so an older file just has none.
    return Header.model_validate(line | {"version": VERSION})


def _whole_lines(path: str | os.PathLike[str]) -> Iterator[Any]:
    room = MAX_UNPACKED_MB * 2**20
    with gzip.open(path) as file:
        try:
            while line := file.readline(room + 1):
                room -= len(line)
                if room < 0:
                    raise ValueError(f"is past the limit of {MAX_UNPACKED_MB} MB for an unpacked replay")
                yield json.loads(line, parse_constant=str)
        except EOFError:
            return


def _check(replay: Replay) -> None:
    """That the parts fit together, so that whatever shows them can trust them."""
    header, names = replay.header, replay.header.names
    if not np.isin(header.terrain_ids(), range(LAKE, EDGE)).all():
        raise ValueError("its map has an unknown terrain")
    needed = {*AGENT_FIELDS, *names.resources, *names.pillars, "prosperity"}
    stored = set(BUILDING_FIELDS)
    if town := header.town:
        goods = {*town.comforts, *town.priced, *(good for needs in town.works.values() for good in needs)}
        if strays := goods - set(names.resources) | set(town.works) - set(names.buildings):
            raise ValueError(f"its town has the unknown {min(strays)!r:.40}")
        needed |= {SCORE_COLUMN, *map(ENJOYMENT_COLUMN.format, town.comforts)}
        stored |= set(names.resources)
    if needed := needed - set(names.agent_columns) | stored - set(names.building_columns):
        raise ValueError(f"it lacks the column {min(needed)!r}")
    profession, kind = names.agent_columns.index("profession"), names.building_columns.index("kind")
    for number, (turn, tables) in enumerate(zip(replay.turns, replay.tables(), strict=True)):
        if turn.turn != number or len(turn.pillars) != len(names.pillars):
            raise ValueError(f"turn {number} is missing or malformed")
        _, deposits = turn.changes.get("deposits", ((), ()))
        unknown = {
            "seat": any(act.seat not in range(len(header.players)) for act in turn.acts),
            "profession": tables["agents"][:, profession].max() >= len(names.professions),
            "building": tables["buildings"][:, kind].view(np.uint32).max() >= len(names.buildings),
            "resource": any(cell % DEPOSIT_STEP > len(names.resources) for cell in deposits),
        }
        for what, found in unknown.items():
            if found:
                raise ValueError(f"turn {number} has an unknown {what}")
