"""Errors that the whole project shares, and help in wording them."""

import difflib
from collections.abc import Iterable

from pydantic import ValidationError


class StopRun(Exception):
    """Raised by an agent to end a whole run, such as when its budget is spent. Runners save, then pass it on."""


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that does not exist, suggesting the nearest that does."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.6 if len(names) <= 12 else 0)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return f"unknown {what} {name!r}; {advice}"


def in_one_line(error: ValidationError) -> str:
    """Pydantic's report, without its links and type codes."""
    problems = []
    for problem in error.errors():
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
        if problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif problem["type"] == "missing":
            cause = "is required"
        else:
            cause = f"{problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r:.60}"
        problems.append(f"{place}: {cause}" if place else cause)
    return "; ".join(problems)
