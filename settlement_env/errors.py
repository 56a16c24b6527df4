"""Errors that the whole project shares, and help in wording them."""

import difflib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

_FEW_NAMES = 12  # among more, some name resembles any word by chance
_MOST_LISTED = 30


class StopRun(Exception):
    """Raised by an agent to end a whole run, such as when its budget is spent. Runners save, then pass it on."""


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that does not exist, suggesting one that does if it is close."""
    typed, names = str(name).lower(), {each.lower(): each for each in known}
    if len(names) <= _FEW_NAMES:
        close = difflib.get_close_matches(typed, names, n=1, cutoff=0.6)
    else:
        begun = [each for each in names if len(typed) > 3 and each.startswith(typed)]
        close = difflib.get_close_matches(typed, names, n=1, cutoff=0.75) or begun
    problem = f"unknown {what} {name!r}"
    if close:
        return f"{problem}; did you mean {names[close[0]]!r}?"
    return f"{problem}; choose from {', '.join(names.values())}" if len(names) <= _MOST_LISTED else problem


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make an error of the system name the file being written, which that of a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.errno:
            error.filename = os.fspath(path)
        raise


def in_one_line(error: ValidationError) -> str:
    """Pydantic's report, without its links and type codes."""
    problems = []
    for problem in error.errors():
        parts = (part for part in problem["loc"] if part != "[key]")
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
        if problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif problem["type"] == "missing":
            cause = "is required"
        else:
            cause = f"{problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r:.60}"
        problems.append(f"{place}: {cause}" if place else cause)
    return "; ".join(problems)
