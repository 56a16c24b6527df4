"""The results as CSV."""

from collections.abc import Iterator
from typing import Any

from ...output import Row, as_csv
from ..folder import DIFFERENCES_FILE, EPISODES_FILE, SUMMARY_FILE
from ..results import Overview, Results


def sheets(results: Results) -> dict[str, bytes]:
    """By file name."""
    rows = {SUMMARY_FILE: _summary(results), DIFFERENCES_FILE: _differences(results), EPISODES_FILE: _episodes(results)}
    return {name: as_csv(each) for name, each in rows.items()}


def overview_sheets(overview: Overview) -> dict[str, bytes]:
    """Each scenario's rows, and before them those over all, whose `scenario` is empty."""
    parts: dict[str, Results | Overview] = {"": overview, **overview.scenarios}
    suite = {"suite": overview.suite} if overview.suite else {}
    return {
        file: as_csv(row | {"scenario": name} | suite for name, part in parts.items() for row in rows(part))
        for file, rows in ((SUMMARY_FILE, _summary), (DIFFERENCES_FILE, _differences))
    }


def _summary(results: Results | Overview) -> Iterator[Row]:
    for standing in (*results.standings, *getattr(results, "members", ())):
        intervals = {"score": standing.score} | standing.measures | _labelled(standing.achievements)
        for measure, interval in intervals.items():
            if interval:
                about = {"entrant": standing.entrant, "seating": standing.seating, "measure": measure}
                yield about | {"seeds": standing.seeds} | interval.model_dump()


def _differences(results: Results | Overview) -> Iterator[Row]:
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
