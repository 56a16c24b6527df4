"""Scenarios that can share one vector environment."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from ..scenarios import Scenario, ScenarioSource, load_scenario

ScenarioSources = ScenarioSource | Sequence[ScenarioSource]


def loaded(sources: ScenarioSources, overrides: dict[str, Any]) -> list[Scenario]:
    listed: Any = sources if isinstance(sources, list | tuple) else [sources]
    if not listed:
        raise ValueError("the list of scenarios is empty")
    return [load_scenario(source, **overrides) for source in listed]


def check_fit(first: Scenario, scenarios: Sequence[Scenario], worlds: int) -> None:
    if len(scenarios) > worlds:
        raise ValueError(f"{len(scenarios)} scenarios need as many worlds, and num_worlds is {worlds}")
    for place, scenario in {id(each): (place, each) for place, each in enumerate(scenarios)}.values():
        if differences := list(_differences(first, scenario)):
            raise ValueError(
                f"scenario {place} ({scenario.name}) does not fit with {first.name}, whose seats and spaces it must "
                f"have: {'; '.join(differences[:3])}"
            )


def _differences(first: Scenario, other: Scenario) -> Iterator[str]:
    if other.config.num_agents != first.config.num_agents:
        yield f"num_agents is {other.config.num_agents}, not {first.config.num_agents}"
    ours, theirs = first.config.table, other.config.table
    for name in (field.name for field in fields(ours.vocabulary)):
        wanted, given = getattr(ours.vocabulary, name), getattr(theirs.vocabulary, name)
        if given != wanted:
            yield _said(name, wanted, given)
    for name in (name for name in ours.goods if name in theirs.goods):
        if theirs.goods[name].carry != ours.goods[name].carry:
            yield f"an agent carries {theirs.goods[name].carry} {name}, not {ours.goods[name].carry}"


def _said(field: str, wanted: Any, given: Any) -> str:
    if isinstance(given, bool):
        return f"it has {'' if given else 'no '}{'dealt professions' if field == 'dealt' else field}"
    if odd := [name for name in (*given, *wanted) if (name in given) != (name in wanted)]:
        return f"its list of {field} differs in {', '.join(odd)}"
    return f"its list of {field} is in another order"
