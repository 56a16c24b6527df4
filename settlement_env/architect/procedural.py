"""Designing and restyling levels by rule, from the wishes in a brief."""

import itertools
import random
from typing import Any

import networkx as nx

from ..spaces import RESOURCES
from .checks import dead_ends
from .level import END, MAX_BUILDINGS, MAX_ROOMS, START, SUITS, Level, read_level
from .styles import ABUNDANCES, CLIMATES, FOUNDERS
from .vocabulary import ROOM_NAMES
from .wishes import Place, Wishes

Plan = dict[str, Any]  # a room, as JSON
Link = tuple[str, str]

_SURROUNDINGS = ("forest", "mountain", "fertile", "plains")
_DUNGEON_ROOMS = 6
_ROOMS_PER_VILLAGE = 2


def design(wishes: Wishes, constraints: list[str], **fields: Any) -> Level:
    """Villages, what lies between them, and their surroundings. Wishes that cannot be met are withdrawn."""
    shape = wishes.choices.get("shape", "open")
    villages, middle, outskirts = _rooms(wishes, shape)
    if "single_entry_point" in constraints and len(villages) > 1:
        wishes.withdraw("villages", "single_entry_point lets founders start in the first village only")
        for village in villages[1:]:
            village["type"] = "village"
    sides = [[village, *outskirts[index :: len(villages)]] for index, village in enumerate(villages)]
    rooms = [*sides[0], *middle, *itertools.chain(*sides[1:])]
    for terrain, name in ROOM_NAMES.items():
        alike = [room for room in rooms if "id" not in room and room["terrain"] == terrain]
        for count, room in enumerate(alike, 1):
            room |= {"id": f"{name}_{count}" if len(alike) > 1 else name, "type": name}
    if goal := (middle if len(villages) > 1 else []) or outskirts or middle:
        goal[-1]["type"] = END

    connections, crossings = _connect(sides, middle, shape, random.Random(fields.get("seed", 0)))
    divided = wishes.divider is not None and wishes.divider.terrain == "river"
    if divided and not crossings:
        wishes.withdraw("divider", "there is only one village")
    fords = _with_rivers(wishes, connections, crossings if divided else [], crossings)
    climate = wishes.choices.get("climate", "temperate")
    for room in rooms:
        room["resources"] = _stocked(room["resources"], CLIMATES[climate].shifts, wishes)
    for resource, side in wishes.sides.items():
        for room in rooms:
            if not any(room is near for near in sides[side % len(sides)]):
                room["resources"].pop(resource, None)
    _add_buildings(wishes, [room for room in (*middle, *villages) if room["terrain"] != "water"])

    starts = sum(room["type"] == START for room in rooms)
    plan = {
        "setting": wishes.choices.get("setting", "archipelago" if shape == "dungeon" else "mainland"),
        "climate": climate,
        "num_agents": wishes.counts.get("founders", FOUNDERS + -FOUNDERS % starts),
        "rooms": rooms,
        "connections": connections,
        "fords": fords,
    }
    level = read_level(plan | fields)
    return _without_dead_ends(level) if "no_dead_ends" in constraints else level


def restyle(level: Level, wishes: Wishes, **fields: Any) -> Level:
    """The same rooms and connections, with other terrain, climate and resources."""
    for kind in ("villages", "rooms", "divider", "shape", "sides", "constraint"):
        wishes.withdraw(kind, "a change of style keeps the rooms and connections as they are")
    climate = wishes.choices.get("climate", level.climate)
    change = CLIMATES[climate if climate != level.climate else "temperate"]
    rooms = level.to_json()["rooms"]
    for room, before in zip(rooms, level.rooms, strict=True):
        room["terrain"] = change.swaps.get(before.ground, before.ground)
        room["resources"] = _stocked(level.resources_of(before), change.shifts, wishes)
        if room["terrain"] in wishes.banned:
            room["terrain"] = next((name for name in _SURROUNDINGS[::-1] if name not in wishes.banned), "plains")
    # Rooms away from home change first, and of those, one that already looks the part.
    spare = sorted(rooms, key=lambda room: (room["type"] == START, room["terrain"] == "water"))
    for place in wishes.places:
        if place.terrain == "river":
            continue
        if not spare:
            wishes.withdraw("place", "the level has too few rooms for all the places that were asked for")
            break
        room = next((room for room in spare if room["terrain"] == place.terrain), spare[0])
        spare.remove(room)
        room["terrain"] = place.terrain
        room["resources"] |= _stocked(_yield_of(place.terrain), {}, wishes)
        if place.size != "medium":
            room["size"] = place.size
    _add_buildings(wishes, rooms)
    changes = {kind: wishes.choices[kind] for kind in ("setting", "difficulty") if kind in wishes.choices}
    return read_level(
        level.to_json()
        | {"climate": climate, "rooms": rooms, "fords": _with_rivers(wishes, level.connections, level.fords, [])}
        | {"num_agents": wishes.counts.get("founders", level.num_agents)}
        | changes
        | fields
    )


def _rooms(wishes: Wishes, shape: str) -> tuple[list[Plan], list[Plan], list[Plan]]:
    """The villages, the room between them if there is one, and the rest."""
    divider, places = wishes.divider, [place for place in wishes.places if place.terrain != "river"]
    count = wishes.counts.get("villages", 2 if divider or wishes.sides else 1)
    limit = wishes.counts.get("rooms", MAX_ROOMS)
    if count > limit:
        wishes.withdraw("villages", f"the level may have only {limit} rooms")
        count = limit
    if count == 1 and wishes.sides:
        wishes.withdraw("sides", "there is only one village")
    allowed = [name for name in _SURROUNDINGS if name not in wishes.banned] or ["plains"]
    home = "plains" if "plains" in allowed else allowed[-1]

    between = [divider] if divider and divider.terrain != "river" else []
    if count > 1 and not divider and shape == "open" and count < limit:
        between = [places.pop(0) if places else Place(home)]
    if count + len(between) > limit:
        wishes.withdraw("divider", f"the level may have only {limit} rooms")
        between = []
    space = limit - count - len(between)
    if len(places) > space:
        wishes.withdraw("place", f"there is space for only {space} more rooms")
    places = places[:space]

    usual = _DUNGEON_ROOMS - count if shape == "dungeon" else _ROOMS_PER_VILLAGE * count + 2 * (count == 1)
    wanted = space if "rooms" in wishes.counts else min(space, max(usual, len(places)))
    kinds = ["mountain", "plains", "mountain", "forest"] if shape == "dungeon" else [*allowed[:3], "water"]
    kinds = [kind for kind in kinds if kind not in wishes.banned] or allowed
    while len(places) < wanted:
        side = places[len(places) % count :: count]
        lacking = [name for name, owner in wishes.sides.items() if owner % count != len(places) % count]
        fitting = [kind for kind in kinds if not set(_yield_of(kind)) <= set(lacking)] or allowed
        terrain = min(fitting, key=lambda kind: sum(place.terrain == kind for place in side) / fitting.count(kind))
        places.append(Place(terrain, "small" if shape == "dungeon" or terrain == "water" else "medium"))

    villages: list[Plan] = [
        {"id": f"village_{index + 1}" if count > 1 else "village", "type": START}
        | {"terrain": home, "size": wishes.village_size, "resources": dict.fromkeys(RESOURCES, "normal")}
        for index in range(count)
    ]
    if between and between[0].terrain == "water" and "water" not in wishes.sides:
        for village in villages:
            del village["resources"]["water"]
    middle, outskirts = (
        [{"terrain": terrain, "size": size, "resources": _yield_of(terrain)} for terrain, size in group]
        for group in (between, places)
    )
    return villages, middle, outskirts


def _yield_of(terrain: str) -> dict[str, Any]:
    suited = [resource for resource, weight in SUITS[terrain].items() if weight]
    return dict.fromkeys(suited, "rich" if len(suited) == 1 else "scarce")


def _connect(
    sides: list[list[Plan]], middle: list[Plan], shape: str, rng: random.Random
) -> tuple[list[Link], list[Link]]:
    """All the connections, and those that lead from one side to another."""
    within: list[Link] = []
    for side in sides:
        ids = [room["id"] for room in side]
        if shape == "open":  # a fan around the village, and the rest beyond it
            near = ids[1:5]
            within += [(ids[0], room) for room in near] + list(itertools.pairwise(near))
            within += list(zip(ids[1:], ids[5:], strict=False))
        elif shape == "dungeon":
            within += [(rng.choice(ids[max(index - 2, 0) : index]), ids[index]) for index in range(1, len(ids))]
        else:
            within += itertools.pairwise(ids)
    gates = [side[0]["id"] for side in sides]
    if middle:
        crossings = [(gate, middle[0]["id"]) for gate in gates]
    elif shape == "open":
        crossings = list(itertools.pairwise(gates))
    else:
        crossings = [(side[-1]["id"], gate) for side, gate in zip(sides, gates[1:], strict=False)]
    closing = (sides[-1][-1]["id"], gates[0])
    if shape == "ring" and sum(map(len, sides)) > 2:
        within.append(closing)
    return within + crossings, crossings


def _with_rivers(wishes: Wishes, connections: list[Link], fords: list[Link], first: list[Link]) -> list[Link]:
    """Each river crosses one dry connection, those in `first` for choice, and then runs on through the whole graph."""
    graph = nx.Graph(connections)
    for _ in range(sum(place.terrain == "river" for place in wishes.places)):
        dry = [pair for pair in first + connections if pair not in fords and pair[::-1] not in fords]
        if not dry:
            wishes.withdraw("river", "a river runs between two rooms, and there are too few for every river")
            break
        here, there = (nx.single_source_shortest_path_length(graph, room) for room in dry[0])
        far_bank = {room for room in here if there[room] < here[room]}
        fords = fords + [pair for pair in dict.fromkeys(dry) if (pair[0] in far_bank) != (pair[1] in far_bank)]
    return fords


def _stocked(resources: dict[str, Any], shifts: dict[str, int], wishes: Wishes) -> dict[str, Any]:
    """Each abundance as wished, or else moved by the climate. None is taken away."""
    steps = list(ABUNDANCES)

    def shifted(given: Any, shift: int) -> Any:
        if isinstance(given, int):
            return min(max(given, ABUNDANCES["rich"]), round(given * 2.0**shift) or given)
        return steps[min(max(steps.index(given) + shift, 0), len(steps) - 1)]

    return {
        name: wishes.abundance.get(name) or shifted(given, shifts.get(name, 0)) for name, given in resources.items()
    }


def _add_buildings(wishes: Wishes, rooms: list[Plan]) -> None:
    villages = [room for room in rooms if room["type"] in (START, "village")] or rooms[:1]
    everywhere = itertools.product(wishes.in_each_village, villages)
    for kind, room in (*everywhere, *zip(wishes.buildings, itertools.cycle(rooms))):
        if len(room.setdefault("buildings", [])) == MAX_BUILDINGS:
            wishes.withdraw("building", f"a room holds at most {MAX_BUILDINGS} buildings, so some are left out")
            return
        room["buildings"].append(kind)


def _without_dead_ends(level: Level) -> Level:
    """Join each dead end to the nearest room that it does not touch yet, another dead end if one is as near."""
    while (ends := dead_ends(level)) and len(level.rooms) > 2:
        steps = nx.single_source_shortest_path_length(level.graph, ends[0])
        partner = min((room for room in steps if steps[room] > 1), key=lambda room: (steps[room], room not in ends))
        level = level.model_copy(update={"connections": [*level.connections, (ends[0], partner)]})
    return level
