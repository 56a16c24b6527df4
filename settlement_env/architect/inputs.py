"""Reading the lists and levels of a task, which may arrive as values, as JSON or as Python literals."""

import ast
import difflib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ..errors import in_one_line, unknown

MAX_TEXT_MB = 1

M = TypeVar("M", bound=BaseModel)


def as_value(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    text = _bounded(given)
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            try:
                return ast.literal_eval(text)
            except (SyntaxError, ValueError, TypeError, MemoryError):
                raise ValueError(f"is neither JSON nor a Python literal (line {error.lineno}: {error.msg})") from None
    except RecursionError:
        raise ValueError("is nested too deeply") from None


def as_list(given: Any) -> Any:
    """Text that opens no bracket is a list as people type it, with commas or a line for each item."""
    if given is None:
        return []
    if isinstance(given, str):
        text = _bounded(given)
        if not text.startswith(("[", "(", "{")):
            items = (item.strip().strip("'\"") for item in re.split(r"[,;\n]", text))
            return [item for item in items if item.lower() not in ("", "none", "null")]
        given = as_value(text)
    if isinstance(given, Mapping) and all(isinstance(wanted, bool) for wanted in given.values()):
        return [name for name, wanted in given.items() if wanted]
    return sorted(given, key=str) if isinstance(given, set | frozenset) else given


def resembles(name: object, known: Iterable[str]) -> bool:
    return bool(difflib.get_close_matches(str(name).lower(), known, cutoff=0.8))


def strays(given: Iterable[Any], known: Iterable[str], what: str) -> list[str]:
    """The names that mean nothing here. One that is nearly a known name is a slip, and so an error."""
    known = list(known)
    names = [str(name) for name in given if name not in known]
    for name in names:
        if resembles(name, known):
            raise ValueError(unknown(what, name, known))
    return names


def validated(model: type[M], given: Any) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise ValueError(in_one_line(error)) from None


def _bounded(text: str) -> str:
    if len(text) > MAX_TEXT_MB * 2**20:
        raise ValueError(f"is past the limit of {MAX_TEXT_MB} MB")
    return text.removeprefix("\N{BYTE ORDER MARK}").strip()
