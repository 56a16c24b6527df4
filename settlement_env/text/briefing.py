"""One turn in words, in version 2 of the prompt. Each list has a limit, so it does not grow with the game."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from ..runtime.goods import by_name
from ..runtime.percept import NearbyBuilding, Percept
from .actions import Json, to_json
from .diary import Diary, Sighting
from .lines import (
    MOST_AGENTS,
    MOST_MESSAGES,
    agent_line,
    deposit_lines,
    first_of,
    in_sections,
    menu_lines,
    message_line,
    pairs,
    status_lines,
    town_lines,
    without_zeros,
)
from .state import state_json
from .view import ascii_map

_MOST_OWN_OF_A_KIND, _MOST_IN_SIGHT, _MOST_WORN = 12, 36, 2


def briefing(state: Percept, diary: Diary, *, menu: bool = False) -> str:
    """The diary must have read the state. With `menu`, actions are listed by name."""
    known = state_json(state)
    without_zeros(known)
    around, view = known["visible_environment"], state.observation["observation"]
    return in_sections(
        {
            "State": [*status_lines(known), *_standing(state), *town_lines(state, known).values(), *_work(state)],
            "View": [ascii_map(view, state.position, state.config.table.vocabulary)],
            "Agents in sight": first_of(MOST_AGENTS, list(map(agent_line, around["nearby_agents"]))),
            "Your buildings": [*_own(state, diary), *_worn(state, diary)],
            "Other buildings in sight": _others(state),
            "Nearest deposits in sight": deposit_lines(around["nearby_resources"]),
            "Valid actions": menu_lines(state) if menu else _action_lines(state),
            "Memories": [
                f"Turn {last}: {text}" if first == last else f"Turns {first} to {last}, each: {text}"
                for first, last, text in diary.events
            ],
            "Conversation": [text for _, text in diary.said],
            "Messages received": first_of(MOST_MESSAGES, list(map(message_line, known["messages"]))),
            "Last outcome": [known["last_action"]["message"]],
        }
    )


def _standing(state: Percept) -> Iterator[str]:
    config = state.config
    yield f"The settlement's prosperity is {state.settlement_prosperity:.1f}."
    costs = {
        name: cost
        for name, entry in config.table.buildings.items()
        if entry.age <= state.age and (cost := by_name(state.building_cost(name))) != by_name(entry.cost)
    }
    if costs:
        yield f"Building costs you: {', '.join(f'{name} {_goods(cost)}' for name, cost in costs.items())}."
    verbs = config.table.vocabulary.verbs
    if energy := {verb: own for verb in verbs if (own := state.energy_cost(verb)) != config.energy_costs[verb]}:
        yield f"Energy costs today: {pairs(energy)}."


def _work(state: Percept) -> list[str]:
    """What its level makes of the recipes of its trade."""
    table = state.config.table
    made = [
        f"{name} {_goods({good: units * state.batches(name) for good, units in recipe.makes.items()})}"
        for name, recipe in table.recipes.items()
        if recipe.profession and recipe.profession == state.profession and table.buildings[name].age <= state.age
    ]
    return [f"A turn of your work makes: {', '.join(made)}."] if made else []


def _goods(units: Any) -> str:
    return " ".join(f"{count} {good}" for good, count in by_name(units).items())


def _tight(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _entry(state: Percept, building: NearbyBuilding) -> str:
    """Its place, and any stock that may be used."""
    kind = state.config.table.buildings[building.kind]
    if kind.great_work:
        return f"{_tight(building.position)} {'site' if kind.age == state.age else 'finished'}"
    if building.stock is None:
        return f"{_tight(building.position)} locked"
    stock = sum(building.stock) or "" if list(kind.holds) == [kind.product] else _goods(building.stock)
    return f"{_tight(building.position)} {stock}".rstrip()


def _by_kind(buildings: Iterable[NearbyBuilding]) -> dict[str, list[NearbyBuilding]]:
    kinds: dict[str, list[NearbyBuilding]] = {}
    for building in buildings:
        kinds.setdefault(building.kind, []).append(building)
    return kinds


def _own(state: Percept, diary: Diary) -> Iterator[str]:
    x, y = state.position
    nearest_first = sorted(diary.owned, key=lambda spot: max(abs(spot[0] - x), abs(spot[1] - y)))
    for kind, each in _by_kind(diary.owned[spot].building for spot in nearest_first).items():
        yield f"{kind}: {', '.join(first_of(_MOST_OWN_OF_A_KIND, [_entry(state, one) for one in each]))}"


def _worn(state: Percept, diary: Diary) -> list[str]:
    config = state.config

    def wear(sighting: Sighting) -> float:
        return (state.turn - sighting.turn) * config.decay_amount / config.decay_interval - sighting.building.durability

    lasting = config.table.great_works
    worst = sorted((each for each in diary.owned.values() if each.building.kind not in lasting), key=wear, reverse=True)
    told = [f"{_tight(each.position)} {each.durability} on turn {turn}" for each, turn in worst[:_MOST_WORN]]
    return [f"Least durability: {', '.join(told)}"] if told else []


def _others(state: Percept) -> list[str]:
    buildings = [each for each in state.buildings if each.owner != state.seat]
    lines, shown = [], buildings[:_MOST_IN_SIGHT]
    for owner in dict.fromkeys(each.owner for each in shown):
        kinds = _by_kind(each for each in shown if each.owner == owner)
        listed = "; ".join(f"{kind} {', '.join(_entry(state, one) for one in each)}" for kind, each in kinds.items())
        lines.append(f"{'public' if owner is None else f'agent {owner}'}: {listed}")
    return lines + [f"and {len(buildings) - len(shown)} more"] * (len(buildings) > len(shown))


def _action_lines(state: Percept) -> list[str]:
    """Each verb's first entry in full, and of its others only what differs from the one before."""
    options: dict[str, dict[str, list[Json]]] = {}
    for action in state.legal_actions:
        family = action.action_type if action.action_type == "time_action" else action.verb
        options.setdefault(action.action_type, {}).setdefault(family, []).append(to_json(action)["parameters"])
    return [f"{kind}: {' '.join(map(_alternatives, families.values()))}" for kind, families in options.items()]


def _alternatives(entries: list[Json]) -> str:
    others = [
        " ".join(_changed(name, value) for name, value in entry.items() if value != before.get(name))
        + " no to_id" * ("to_id" in before.keys() - entry.keys())
        for before, entry in pairwise(entries)
    ]
    return _tight(entries[0]) + f" (or {', '.join(map(str.strip, others))})" * bool(others)


def _changed(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return f"{'' if name == 'resources' else f'{name} '}{_goods(value) or 'nothing'}"
    return f"{name} {value}" if isinstance(value, int) else value if isinstance(value, str) else _tight(value)
