"""The actions that a prompt lists. Each is legal as it is written, with the amounts that would really move."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress

from ..runtime.action import Action, distance
from ..runtime.goods import by_name
from ..runtime.percept import Percept
from .actions import SELECTORS, Json, to_json
from .words import intention


def legal_menu(state: Percept) -> dict[str, Action]:
    """The legal flat actions, by name."""
    names = compress(state.spaces.FLAT_ACTIONS, state.observation["action_mask"])
    return dict(zip(names, state.legal_actions or [Action()], strict=True))


def menu_label(state: Percept, action: Action) -> str:
    """What a legal entry of the menu would do. A sale or a purchase is quoted at the prices of the moment."""
    return intention(*_as_it_would_go(state, action)) + (
        ", which may be refused" if _is_a_gamble(state, action) else ""
    )


def menu_lines(state: Percept) -> Iterator[str]:
    for name, action in legal_menu(state).items():
        has_a_target = action.position or action.partner is not None or action.is_a_call or any(action.terms)
        yield f"{name}: {menu_label(state, action)}" if has_a_target else name


def json_lines(state: Percept, actions: Iterable[Action]) -> Iterator[str]:
    """A line for each action type. Entries that differ in one parameter are written once, with its other values."""
    groups: dict[str, list[list[Json]]] = {}
    for action in (_as_it_would_go(state, each)[0] for each in actions if not _is_a_gamble(state, each)):
        entry, of_its_type = to_json(action)["parameters"], groups.setdefault(action.action_type, [])
        if any(entry in group for group in of_its_type):
            continue
        if alike := next((group for group in of_its_type if len(_varying([*group, entry])) == 1), None):
            alike.append(entry)
        else:
            of_its_type.append([entry])
    for action_type, of_its_type in groups.items():
        yield f"{action_type}: {' '.join(map(_written_once, of_its_type))}"


def tight(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _varying(entries: list[Json]) -> list[str]:
    """The parameters in which they differ. Entries with other parameters differ in all."""
    first = entries[0]
    if any(entry.keys() != first.keys() for entry in entries):
        return [*first, *SELECTORS]
    return [name for name in first if any(entry[name] != first[name] for entry in entries)]


def _written_once(entries: list[Json]) -> str:
    others = (f" (or {name} {', '.join(tight(each[name]) for each in entries[1:])})" for name in _varying(entries))
    return tight(entries[0]) + "".join(others)


def _is_a_gamble(state: Percept, action: Action) -> bool:
    """The menu allows a site whose surroundings are out of sight, and minds only the nearest market."""
    if action.verb != "build" or not (action.position and action.kind):
        return False
    kinds = state.config.table.buildings
    markets = (each.position for each in state.buildings if kinds[each.kind].market)
    is_too_near = any(distance(action.position, market) < kinds[action.kind].apart for market in markets)
    return is_too_near or distance(action.position, state.position) >= state.sight


def _as_it_would_go(state: Percept, action: Action) -> tuple[Action, dict[str, int]]:
    """The menu's lots are upper limits. Returns the action with the units that would move, and any price."""
    if action.verb not in ("store", "retrieve", "market"):
        return action, {}
    table, carried = state.config.table, dict(zip(state.spaces.RESOURCES, state.inventory, strict=True))
    room = {good: table.goods[good].carry - units for good, units in carried.items()}
    ((good, lot),) = (by_name(action.give) | by_name(action.take)).items()
    gives = any(by_name(action.give))
    units, price = min(lot, carried[good] if gives else room[good]), {}
    if action.verb != "market":
        building = next(each for each in state.buildings if each.position == action.position)
        held = by_name(building.stock or ()).get(good, 0)
        units = min(units, table.buildings[building.kind].holds[good] - held if gives else held)
    elif (market := state.market) and (money := table.market.money):
        if gives:
            units, price[money] = replace(market, till=min(market.till, room[money])).sale(good, units)
        else:
            units, price[money] = market.purchase(good, units, carried[money])
    return action._replace(give={good: units}) if gives else action._replace(take={good: units}), price
