"""Designing and restyling levels by rule, from the wishes in a brief."""

import itertools
import random
from typing import Any

from .compass import agreement
from .level import END, MAX_BUILDINGS, START, Level, new_level, read_level
from .rooms import SURROUNDINGS, Plan, plan_rooms, yield_of
from .styles import ABUNDANCES, CLIMATES, FOUNDERS
from .vocabulary import RESOURCE_WORDS, ROOM_NAMES
from .ways import connect, with_rivers, without_dead_ends
from .wishes import Wishes

_OF_THE_GRAPH = (  # kinds of wish
    *("villages", "rooms", "divider", "shape", "sides", "constraint", "remark", "stock"),
    *("ford", "no rivers", "one resource"),
)


def design(wishes: Wishes, constraints: list[str], **fields: Any) -> Level:
    """Villages, what lies between them, and their surroundings. Wishes that cannot be met are withdrawn."""
    shape = wishes.choices.get("shape", "open")
    sides, middle = plan_rooms(wishes, shape)
    villages, outskirts = [side[0] for side in sides], [room for side in sides for room in side[1:]]
    if "single_entry_point" in constraints and len(villages) > 1:
        wishes.withdraw("villages", "single_entry_point lets founders start in the first village only")
        for village in villages[1:]:
            village["type"] = "village"
    rooms = [*sides[0], *middle, *itertools.chain(*sides[1:])]
    for terrain, name in ROOM_NAMES.items():
        alike = [room for room in rooms if "id" not in room and room["terrain"] == terrain]
        for count, room in enumerate(alike, 1):
            room |= {"id": f"{name}_{count}" if len(alike) > 1 else name, "type": name}
    if goal := (middle if len(villages) > 1 else []) or outskirts or middle:
        # The room that lies most opposite the first village, or else the one that was added last.
        added = {room["id"]: index for side in sides for index, room in enumerate(side)}
        goal = sorted(goal, key=lambda room: (-agreement(room["place"], villages[0]["place"]), added.get(room["id"])))
        goal[-1]["type"] = END

    connections, crossings = connect(sides, middle, shape, random.Random(fields.get("seed", 0)))
    divided = wishes.divider is not None and wishes.divider.terrain == "river"
    if divided and not crossings:
        wishes.withdraw("divider", "there is only one village")
    fords = with_rivers(wishes, connections, crossings if divided else [], crossings)
    if len(fords) != 1:
        wishes.withdraw("ford", f"the level has {len(fords)} fords")
    climate = wishes.choices.get("climate", "temperate")
    for room in rooms:
        room["resources"] = _stocked(room["resources"], CLIMATES[climate].shifts, wishes, room.pop("wealth"))
    _keep_to_shared_rooms(rooms)
    _keep_to_places(wishes, rooms)
    if wishes.banned & {room["terrain"] for room in rooms}:
        wishes.withdraw("ban", "contradicts another wish")
    for resource, side in wishes.sides.items():
        for room in rooms:
            if not any(room is near for near in sides[side % len(sides)]):
                room["resources"].pop(resource, None)
    if wishes.one_resource_each:
        _keep_one_resource_each(wishes, rooms)
    _add_buildings(wishes, [room for room in (*middle, *villages) if room["terrain"] != "water"])

    starts = sum(room["type"] == START for room in rooms)
    plan = {
        "setting": wishes.choices.get("setting", "archipelago" if shape == "dungeon" else "mainland"),
        "climate": climate,
        "num_agents": _founders(wishes, starts, FOUNDERS + -FOUNDERS % starts),
        "rooms": rooms,
        "connections": connections,
        "fords": fords,
    }
    level = new_level(plan | fields)
    return without_dead_ends(level) if "no_dead_ends" in constraints else level


def restyle(level: Level, wishes: Wishes, **fields: Any) -> Level:
    """The same rooms and connections, with other terrain, climate and resources."""
    for kind in _OF_THE_GRAPH:
        wishes.withdraw(kind, "a change of style keeps the rooms and connections as they are")
    climate = wishes.choices.get("climate", level.climate)
    change = CLIMATES[climate if climate != level.climate else "temperate"]
    rooms = level.to_json()["rooms"]
    for room, before in zip(rooms, level.rooms, strict=True):
        room["terrain"] = change.swaps.get(before.ground, before.ground)
        room["resources"] = _stocked(level.resources_of(before), change.shifts, wishes)
        if room["terrain"] in wishes.banned:
            room["terrain"] = next((name for name in SURROUNDINGS[::-1] if name not in wishes.banned), "plains")
    # Rooms away from home change first, and of those, one that already looks the part.
    spare = sorted(rooms, key=lambda room: (room["type"] == START, room["terrain"] == "water"))
    for site in wishes.sites:
        if site.terrain == "river":
            continue
        if not spare:
            for kind in ("terrain", "placed"):
                wishes.withdraw(kind, "the level has too few rooms for all the terrains that were asked for")
            break
        there = [room for room in spare if site.place and level.places.get(room["id"]) == site.place]
        if site.place and not there:
            wishes.withdraw("placed", "a change of style moves no room, so the terrain may lie elsewhere")
        room = next((room for room in there or spare if room["terrain"] == site.terrain), (there or spare)[0])
        spare.remove(room)
        room["terrain"] = site.terrain
        room["resources"] |= _stocked(yielded := yield_of(site.terrain), {}, wishes, site.wealth)
        if site.shared:
            for other in (other for other in rooms if other is not room):
                other["resources"] = {name: given for name, given in other["resources"].items() if name not in yielded}
        if site.size != "medium":
            room["size"] = site.size
    _add_buildings(wishes, rooms)
    changes = {kind: wishes.choices[kind] for kind in ("setting", "difficulty") if kind in wishes.choices}
    return read_level(
        level.to_json()
        | {"climate": climate, "rooms": rooms, "fords": with_rivers(wishes, level.connections, level.fords, [])}
        | {"num_agents": _founders(wishes, len(level.homes), level.num_agents)}
        | changes
        | fields
    )


def _founders(wishes: Wishes, villages: int, usual: int) -> int:
    wished = wishes.founders(villages)
    return usual if wished is None else wished


def _keep_to_shared_rooms(rooms: list[Plan]) -> None:
    shared = {resource for room in rooms if room["shared"] for resource in room["resources"]}
    for room in rooms:
        if not room.pop("shared"):
            room["resources"] = {name: given for name, given in room["resources"].items() if name not in shared}


def _keep_one_resource_each(wishes: Wishes, rooms: list[Plan]) -> None:
    """A room that has several keeps one that no other would have, or else water if it has that."""
    kept = {name for room in rooms if len(room["resources"]) == 1 for name in room["resources"]}
    chosen = []
    for room in (room for room in rooms if len(room["resources"]) > 1):
        kept.add(name := min(room["resources"], key=lambda name: (name in kept, name != "water")))
        chosen.append((room, name))
    if kept < set(RESOURCE_WORDS) or wishes.stocks or wishes.sides:
        wishes.withdraw("one resource", "contradicts another wish, or there are too few rooms for all four resources")
        return
    for room, name in chosen:
        room["resources"] = {name: room["resources"][name]}


def _keep_to_places(wishes: Wishes, rooms: list[Plan]) -> None:
    for resource, place, abundance, only, _ in wishes.stocks:
        there = [room for room in rooms if room["place"] == place and resource in room["resources"]]
        if not there:
            wishes.withdraw("stock", "contradicts another wish, or there are too few rooms")
            continue
        for room in rooms:
            if room["place"] != place and only:
                room["resources"].pop(resource, None)
            elif abundance and room in there:
                room["resources"][resource] = abundance
    for place in dict.fromkeys(stock.place for stock in wishes.stocks if stock.alone):
        others = set(RESOURCE_WORDS) - {stock.resource for stock in wishes.stocks if stock.place == place}
        if wishes.sides or not others <= {
            name for room in rooms if room["place"] != place for name in room["resources"]
        }:
            wishes.withdraw("stock", "contradicts another wish, or there are too few rooms")
            continue
        for room in (room for room in rooms if room["place"] == place):
            room["resources"] = {name: given for name, given in room["resources"].items() if name not in others}


def _stocked(
    resources: dict[str, Any], shifts: dict[str, int], wishes: Wishes, wealth: str | None = None
) -> dict[str, Any]:
    """Each abundance as wished, or else moved by the climate. None is taken away."""
    steps = list(ABUNDANCES)

    def shifted(given: Any, shift: int) -> Any:
        if isinstance(given, int):
            return min(max(given, ABUNDANCES["rich"]), round(given * 2.0**shift) or given)
        return steps[min(max(steps.index(given) + shift, 0), len(steps) - 1)]

    return {
        name: wishes.abundance.get(name) or wealth or wishes.wealth or shifted(given, shifts.get(name, 0))
        for name, given in resources.items()
    }


def _add_buildings(wishes: Wishes, rooms: list[Plan]) -> None:
    villages = [room for room in rooms if room["type"] in (START, "village")] or rooms[:1]
    everywhere = itertools.product(wishes.in_each_village, villages)
    for kind, room in (*everywhere, *zip(wishes.buildings, itertools.cycle(rooms))):
        if len(room.setdefault("buildings", [])) == MAX_BUILDINGS:
            wishes.withdraw("building", f"a room holds at most {MAX_BUILDINGS} buildings, so some are left out")
            return
        room["buildings"].append(kind)
