"""Reading who is entered: from names, from dicts, or from an entrants file."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from pydantic import ValidationError

from settlement_env.errors import in_one_line, unknown
from settlement_env.scenarios.files import read_toml

from ..agents.registry import NAMED
from .entrants import SELFISH, Entrant, checked_name, player_of, spelling, texts_in

FILE_VERSION = 1
_TOP_LEVEL = ("format_version", "background", "entrants")
_SCRIPTS = {*NAMED, SELFISH} - {"ppo"}  # the anchors and the strangers go by these names
_SECRET_NAME = re.compile(
    r"((api|access|private|auth)_?(key|token)|secret(_?key)?|passw(or)?d|authorization|cookie|^(hf_)?token)s?$", re.I
)
_SECRET_TEXT = re.compile(r"^(sk-|hf_|bearer )[\w.-]{16,}$|://[^/@:\s]+:[^/@\s]+@|[?&](\w*key|\w*token)=", re.I)
# `obs_key` or `pad_token` is no secret, unless it holds what looks like one.
_MAY_BE_SECRET, _LOOKS_RANDOM = re.compile("(key|token|auth)s?$", re.I), re.compile(r"(?=.*\d)[\w.+/=-]{20,}")
# A label that TOML would split or refuse.
_UNQUOTED = re.compile(r"""^\s*\[entrants\.(?![\w-]+(?:\]|\.arguments|\.extra_))([^"'\]\n]+)\]""", re.M)

Entries = str | os.PathLike[str] | Mapping[str, Any]


class Lineup(NamedTuple):
    entrants: dict[str, Entrant]  # by label
    background: tuple[str, ...] | None  # labels or players; None for the scenario's own

    @property
    def described(self) -> dict[str, Entrant]:
        """Those whose label does not say it all."""
        planned = {label: each.as_planned for label, each in self.entrants.items()}
        return {label: each for label, each in planned.items() if each != Entrant.model_construct(player=label)}


def checked_lineup(given: Entries | Sequence[Entries], background: str | Sequence[str] | None = None) -> Lineup:
    """Commas may part names, as in `settlement play --players`. `background` wins over a file's."""
    entrants: dict[str, Entrant] = {}
    for entries in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
        if isinstance(entries, os.PathLike):
            entered, its_background = _read(Path(entries).expanduser())
            background = its_background if background is None else background
        else:
            entered = list(_entered(entries))
        for label, entrant in entered:
            if label in entrants:
                raise ValueError(f"{label} is entered twice")
            entrants[label] = entrant
    if not entrants:
        raise ValueError("name at least one entrant, such as ppo, planner or llm:MODEL")
    _check_groups(entrants)
    return Lineup(entrants, None if background is None else _strangers(background, entrants))


def to_toml(entrants: Mapping[str, Entrant], background: Sequence[str] | None) -> str:
    """TOML has no None, so an argument that is None is left out."""
    tables = {label: entrant.to_table() for label, entrant in entrants.items()}
    return tomlkit.dumps(_without_none({"format_version": FILE_VERSION, "background": background, "entrants": tables}))


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return [_without_none(each) for each in value if each is not None] if isinstance(value, list | tuple) else value


def _names(given: Any) -> list[str]:
    listed = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str) for name in listed):
        raise ValueError("entrants are given by name, such as 'planner' or 'my_module:MyAgent'")
    return [checked_name(name) for each in listed for name in each.split(",") if name.strip()]


def _entered(entries: Any) -> Iterator[tuple[str, Entrant]]:
    if not isinstance(entries, Mapping):
        yield from ((name, _loadable(Entrant(player=name))) for name in map(spelling, _names(entries)))
        return
    for label, fields in entries.items():
        try:
            label = checked_name(str(label))
            entrant = _loadable(Entrant.from_table(fields))
            _require_no_secret(entrant)
            if label in _SCRIPTS and entrant != Entrant(player=label):
                raise ValueError("that is the name of one of our players; choose another label")
        except ValueError as error:
            cause = in_one_line(error) if isinstance(error, ValidationError) else error
            raise ValueError(f"entrants.{label}: {cause}") from None
        yield label, entrant


def _require_no_secret(entrant: Entrant) -> None:
    for name, text in texts_in(entrant.arguments):
        word = name.replace("-", "_")
        by_name = _SECRET_NAME.search(word) or (_MAY_BE_SECRET.search(word) and _LOOKS_RANDOM.fullmatch(text))
        if by_name or _SECRET_TEXT.search(text):
            raise ValueError(
                f"{name} looks secret, and arguments are saved with the results; give the key in the environment"
            )


def _loadable(entrant: Entrant) -> Entrant:
    if not entrant.model:
        player_of(entrant.player)
    return entrant


def _read(path: Path) -> tuple[list[tuple[str, Entrant]], Any]:
    if not path.is_file():
        raise ValueError(f"there is no entrants file {path}")
    try:
        fields = read_toml(path)
        for key in fields.keys() - _TOP_LEVEL:
            raise ValueError(unknown("key", key, _TOP_LEVEL))
        if (version := fields.get("format_version", FILE_VERSION)) != FILE_VERSION:
            raise ValueError(f"format_version is {version!r}, and this Settlement reads {FILE_VERSION}")
        if not isinstance(tables := fields.get("entrants", {}), dict):
            raise ValueError("each entrant has a table of its own, as in [entrants.LABEL]")
        for label, table in tables.items():
            if isinstance(table, dict) and "background" in table:
                raise ValueError(f"background belongs above the first table, not in [entrants.{label}]")
        return list(_entered(tables)), fields.get("background")
    except ValueError as error:
        unquoted = _UNQUOTED.search(path.read_text(encoding="utf-8", errors="replace"))
        hint = f'; that label needs quotes, as in [entrants."{unquoted[1]}"]' if unquoted else ""
        raise ValueError(f"{path}: {str(error).partition('; choose from')[0] if hint else error}{hint}") from None


def _check_groups(entrants: Mapping[str, Entrant]) -> None:
    for group, members in Counter(entrant.group for entrant in entrants.values() if entrant.group).items():
        if group in entrants or group in _SCRIPTS:
            raise ValueError(f"the group {group} has the name of a player; choose another")
        if members < 2:
            raise ValueError(f"the group {group} has one member; a group is two or more training runs of one method")


def _strangers(given: Any, entrants: Mapping[str, Entrant]) -> tuple[str, ...]:
    try:
        names = tuple(name if name in entrants else spelling(name) for name in _names(given))
        if not names:
            raise ValueError("name at least one player")
        for name in names:
            stranger = entrants.get(name) or _loadable(Entrant(player=name))
            if stranger.is_human:
                raise ValueError(f"{name} cannot be a stranger")
    except ValueError as error:
        raise ValueError(f"background: {error}") from None
    return names
