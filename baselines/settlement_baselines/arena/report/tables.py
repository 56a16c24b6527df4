"""The tables that the terminal and the page both show."""

from collections.abc import Sequence
from typing import NamedTuple

from settlement_env.runners.conduct import CONDUCT
from settlement_env.spaces import PILLARS

from ..plan import OVERALL
from ..results import Interval, Overview, Results, Standing, plain
from ..summary import counted, headline, money, verdict

MISSING = "\N{EN DASH}"
# By measure: its heading, and the format of its numbers.
COLUMNS = {
    "score": ("Score", "z.2f"),
    "prosperity": ("Prosperity", ".1f"),
    **{pillar: (pillar.capitalize(), ".2f") for pillar in PILLARS},
    "survival": ("Survival", ".0%"),
    "win_rate": ("Wins", ".0%"),
    "equality": ("Equality", ".2f"),
    "strangers_prosperity": ("Strangers", ".1f"),
}
_CONDUCT = {measure: (measure.replace("_", " ").capitalize(), ".1f") for measure in CONDUCT}


class Figure(NamedTuple):
    """A cell that holds a mean and its interval."""

    mean: str
    spread: str = ""

    @classmethod
    def of(cls, interval: Interval | None, spec: str) -> "Figure":
        if interval is None:
            return cls(MISSING)
        mean, _, spread = f"{interval:{spec}}".partition(" ")
        return cls(mean, "" if interval.low == interval.high else spread)


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Figure]]


def measured(standing: Standing | None, measure: str) -> Interval | None:
    if standing is None:
        return None
    return standing.score if measure == "score" else standing.measures.get(measure)


def seeds(results: Results, seating: str) -> str:
    """How many its standings are on."""
    common, planned = next((each.seeds for each in results.ranked(seating)), 0), results.plan.seeds
    return (f"{common:,} of " if common < planned else "") + counted(planned, "seed")


def titled(results: Results, seating: str) -> str:
    return seating.capitalize() + ("" if results.complete else f" ({seeds(results, seating)})")


def averaging(results: Results, seating: str) -> str:
    """A sentence on how its figures are averaged, if they span several seatings."""
    parts = results.plan.anchored_seatings
    if seating != OVERALL or len(parts) < 2:
        return ""
    return f"Each figure is a mean of the seatings {', '.join(parts)}, which count equally whatever their seats."


def standings(results: Results, seating: str, measures: Sequence[str] = tuple(COLUMNS)) -> Table:
    return _standings(results.ranked(seating), measures)


def members(results: Results) -> Table:
    """Each run of each group."""
    return _standings([each for each in results.members if each.seating == headline(results.plan)], tuple(COLUMNS))


def conduct(results: Results) -> Table:
    """Without the columns in which nobody did anything."""
    ranked = results.ranked(headline(results.plan))
    done = [name for name in CONDUCT if any(name in each.measures and each.measures[name].mean for each in ranked)]
    return _standings(ranked if done else [], done)


def _standings(ranked: Sequence[Standing], measures: Sequence[str]) -> Table:
    columns = COLUMNS | _CONDUCT
    shown = [measure for measure in measures if any(measured(standing, measure) for standing in ranked)]
    rows = [
        [standing.entrant, *(Figure.of(measured(standing, measure), columns[measure][1]) for measure in shown)]
        for standing in ranked
    ]
    return Table(["Entrant", *(columns[measure][0] for measure in shown)], rows)  # type: ignore[arg-type]


def ranking(results: Results) -> list[str]:
    """Everyone with any result, best first."""
    return list(dict.fromkeys(standing.entrant for standing in results.standings))


def by_seating(results: Results) -> Table:
    """Prosperity in each."""
    found = {(each.entrant, each.seating): each for each in results.standings}
    seatings, spec = results.plan.seatings, COLUMNS["prosperity"][1]
    rows = [
        [name, *(Figure.of(measured(found.get((name, seating)), "prosperity"), spec) for seating in seatings)]
        for name in ranking(results)
    ]
    return Table(["Entrant", *(titled(results, seating) for seating in seatings)], rows)  # type: ignore[arg-type]


def by_scenario(overview: Overview) -> Table:
    """Each entrant's headline figure over all, and in each."""
    columns = {"Overall": overview.standings} if overview.standings else {}
    columns |= {plain(name): each.ranked(headline(each.plan)) for name, each in overview.scenarios.items()}
    names = dict.fromkeys(standing.entrant for ranked in columns.values() for standing in ranked)
    headings, rows = ["Entrant"], [list[str | Figure]([name]) for name in names]
    for title, ranked in columns.items():
        measure = "score" if all(standing.score for standing in ranked) else "prosperity"
        found = {standing.entrant: measured(standing, measure) for standing in ranked}
        headings.append(f"{title} ({measure})")
        for name, row in zip(names, rows, strict=True):
            row.append(Figure.of(found.get(name), COLUMNS[measure][1]))
    return Table(headings, rows)


def differences(results: Results | Overview, seating: str) -> Table:
    found = [each for each in results.differences if each.seating == seating]
    measures = dict.fromkeys(each.measure for each in found)
    rows: list[list[str | Figure]] = [
        [
            f"{each.first} vs {each.second}" + (f" ({each.measure})" if len(measures) > 1 else ""),
            f"{each.seeds:,}",
            Figure.of(each.difference, f"+{COLUMNS[each.measure][1]}"),
            verdict(each),
        ]
        for each in found
    ]
    return Table(["Pair", "Seeds", f"Lead in {' or '.join(measures)}", "Verdict"], rows)


def models(results: Results) -> Table:
    """A column for each, since there are few models and many facts."""
    facts = [
        {
            "Served as": ", ".join(model.served_models) or MISSING,
            "Prompt version": str(model.prompt_version),
            "Reply format": model.reply_format,
            "Aids": ", ".join(model.aids) or "none",
            "Calls": f"{model.calls:,}",
            "Invalid replies": f"{model.invalid_replies:,} ({model.invalid_replies / max(model.calls, 1):.1%} of all)",
            "Turns forfeited": f"{model.forfeits:,}",
            "Turns lost to a failed prompt": f"{model.failed_turns:,}",
            "Outages": f"{model.outages:,}",
            "Tokens in": f"{model.input_tokens:,}",
            "Of those, cached": f"{model.cached_tokens:,}",
            "Tokens out": f"{model.output_tokens:,}",
            "Of those, reasoning": f"{model.reasoning_tokens:,}",
            "Cost": "no prices given" if model.cost is None else money(model.cost),
        }
        for model in results.models
    ]
    rows = [[name, *(each[name] for each in facts)] for name in (facts[0] if facts else ())]
    return Table(["", *(model.entrant for model in results.models)], rows)
