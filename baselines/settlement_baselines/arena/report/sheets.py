"""The results as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from ..folder import DIFFERENCES_FILE, EPISODES_FILE, SUMMARY_FILE
from ..results import Results

Row = dict[str, Any]

_BEGINS_A_FORMULA = ("=", "+", "-", "@")


def sheets(results: Results) -> dict[str, bytes]:
    """By file name."""
    rows = {SUMMARY_FILE: _summary(results), DIFFERENCES_FILE: _differences(results), EPISODES_FILE: _episodes(results)}
    return {name: _as_csv(each) for name, each in rows.items()}


def _summary(results: Results) -> Iterator[Row]:
    for standing in results.standings:
        intervals = {"score": standing.score} | standing.measures | _labelled(standing.achievements)
        for measure, interval in intervals.items():
            if interval:
                about = {"entrant": standing.entrant, "seating": standing.seating, "measure": measure}
                yield about | {"seeds": standing.seeds} | interval.model_dump()


def _differences(results: Results) -> Iterator[Row]:
    for each in results.differences:
        yield each.model_dump(exclude={"difference"}) | each.difference.model_dump()


def _episodes(results: Results) -> Iterator[Row]:
    for episode in results.episodes:
        for entrant, entry in episode.entries.items():
            yield {
                "entrant": entrant,
                **episode.model_dump(include={"seating", "seed"}),
                "episode": episode.name,
                "seats": len(entry.seats),
                **entry.measures,
                **entry.model_dump(include={"turns", "illegal_actions", "lost_turns", "first_fault"}),
                **(entry.usage or {}),
                **_labelled(entry.achievements),
            }


def _labelled(achievements: dict[str, Any]) -> dict[str, Any]:
    return {f"achievement_{name}": rate for name, rate in achievements.items()}


def _as_csv(rows: Iterable[Row]) -> bytes:
    rows = [{column: _inert(value) for column, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(column for row in rows for column in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that begins as a formula does, quoted or not."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_BEGINS_A_FORMULA) else value
