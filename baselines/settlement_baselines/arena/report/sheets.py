"""The results as CSV."""

from collections.abc import Iterator
from typing import Any

from ...output import Row, as_csv
from ..folder import DIFFERENCES_FILE, EPISODES_FILE, SUMMARY_FILE
from ..results import AnyResults


def sheets(results: AnyResults) -> dict[str, bytes]:
    """By file name. The rows over several scenarios have an empty `scenario`, and each scenario's follow them."""
    own, parts = {SUMMARY_FILE: _summary, DIFFERENCES_FILE: _differences}, results.subfolders.values()
    suite = {"suite": results.plan.suite} if results.plan.suite else {}
    labelled = [(results, {"scenario": ""} | suite if parts else {})]
    labelled += [(part, {"scenario": part.plan.scenario} | suite) for part in parts]
    return {
        file: as_csv(row | label for part, label in labelled for row in rows(part))
        for file, rows in (own if parts else own | {EPISODES_FILE: _episodes}).items()
    }


def _summary(results: AnyResults) -> Iterator[Row]:
    for standing in (*results.standings, *results.members):
        intervals = {"score": standing.score} | standing.measures | _labelled(standing.achievements)
        for measure, interval in intervals.items():
            if interval:
                about = {"entrant": standing.entrant, "seating": standing.seating, "measure": measure}
                yield about | {"seeds": standing.seeds} | interval.model_dump()


def _differences(results: AnyResults) -> Iterator[Row]:
    for each in results.differences:
        yield each.model_dump(exclude={"difference"}) | each.difference.model_dump()


def _episodes(results: AnyResults) -> Iterator[Row]:
    for episode in results.episodes:
        for entrant, entry in episode.entries.items():
            yield {
                "entrant": entrant,
                **episode.model_dump(include={"seating", "seed"}),
                "episode": episode.name,
                "seats": len(entry.seats),
                **entry.measures,
                **entry.model_dump(include={"turns", "illegal_actions", "lost_turns", "first_fault"}),
                **entry.model_dump(include={"action_mode", "decisions", "kept_to_the_menu"}),
                **(entry.usage or {}),
                **_labelled(entry.achievements),
            }


def _labelled(achievements: dict[str, Any]) -> dict[str, Any]:
    return {f"achievement_{name}": rate for name, rate in achievements.items()}
