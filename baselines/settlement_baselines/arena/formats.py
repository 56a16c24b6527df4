"""The versions of a run's stored files, and the one place where an older one is brought up to date."""

import json
from pathlib import Path
from typing import Any

FORMAT, VERSION = "settlement-arena", 3
OVERVIEW_FORMAT = f"{FORMAT}-overview"

Json = dict[str, Any]


def read_stored(file: Path) -> Json:
    """A plan, results or accounts, in today's form. `version` stays that of the file."""
    damaged = ValueError(f"{file} is damaged, or was not written by `settlement arena`")
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] not in (FORMAT, OVERVIEW_FORMAT):
            raise damaged
        if stored["version"] not in range(1, VERSION + 1):
            raise ValueError(f"{file} has version {stored['version']!r}, and this Settlement reads up to {VERSION}")
        return _migrated(stored) if stored["version"] < VERSION else stored
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, AttributeError):
        raise damaged from None


def _migrated(stored: Json) -> Json:
    """Only what a field's default does not say."""
    if "scenarios" in stored:
        parts = {name: _migrated(each) for name, each in stored["scenarios"].items()}
        stored["notes"] = [f"In {name}: {note}" for name, each in parts.items() for note in each["notes"]]
    if llm := stored.get("plan", {}).get("llm"):
        llm.setdefault("prompt_version", 1)
    for episode in stored.get("episodes", ()):
        for usage in filter(None, (entry.get("usage") for entry in episode["entries"].values())):
            for count in ("failed_turns", "cached_tokens", "reasoning_tokens"):
                usage.setdefault(count, 0)
    return stored
