"""The connections and rivers that the procedural designer puts between its rooms."""

import itertools
import math
import random

import networkx as nx
import numpy as np

from .checks import dead_ends
from .compass import BEARINGS, CENTRE, agreement
from .ground import Ground
from .level import MAX_CONNECTIONS, Level
from .rooms import Plan
from .wishes import Wishes

Link = tuple[str, str]

_FAN = 4  # rooms that touch a village, unless more have places


def connect(
    sides: list[list[Plan]], middle: list[Plan], shape: str, rng: random.Random
) -> tuple[list[Link], list[Link]]:
    """All the connections, and those that lead from one side to another."""
    rooms = [*itertools.chain(*sides), *middle]
    if shape != "open" and any(room["place"] for room in rooms):
        return _in_order_of_places(sides, middle, shape)
    if len(sides) == 1 and middle and middle[0]["place"] == CENTRE:
        return _fan([*middle, *sides[0]]), []
    within: list[Link] = []
    for side in sides:
        ids = [room["id"] for room in side]
        if shape == "open":
            within += _fan(side)
        elif shape == "dungeon":
            within += [(rng.choice(ids[max(index - 2, 0) : index]), ids[index]) for index in range(1, len(ids))]
        else:
            within += itertools.pairwise(ids)
    gates = [side[0]["id"] for side in sides]
    if hubs := middle or [side[0] for side in sides if side[0]["place"] == CENTRE]:
        crossings = [(gate, hubs[0]["id"]) for gate in gates if gate != hubs[0]["id"]]
    elif shape == "open":
        crossings = list(itertools.pairwise(gates))
    else:
        crossings = [(side[-1]["id"], gate) for side, gate in zip(sides, gates[1:], strict=False)]
    closing = (sides[-1][-1]["id"], gates[0])
    if shape == "ring" and sum(map(len, sides)) > 2:
        within.append(closing)
    return within + crossings, crossings


def _fan(rooms: list[Plan]) -> list[Link]:
    """Rooms side by side around the first, and the rest beyond them."""
    hub, *others = rooms
    placed = sorted((room for room in others if room["place"]), key=_angle)
    others, width = placed + [room for room in others if not room["place"]], max(len(placed), _FAN)
    pairs = [(hub, room) for room in others[:width]]
    pairs += [pair for pair in itertools.pairwise(others[:width]) if agreement(*(room["place"] for room in pair)) >= 0]
    pairs += zip(others, others[width:], strict=False)
    return [(first["id"], second["id"]) for first, second in pairs]


def _in_order_of_places(sides: list[list[Plan]], middle: list[Plan], shape: str) -> tuple[list[Link], list[Link]]:
    """A row from one place to the opposite, or a ring that goes round the compass."""
    rooms = [*sides[0], *middle, *itertools.chain(*sides[1:])]
    origin = next((room["place"] for room in rooms if room["place"] not in (None, CENTRE)), None)
    hubs = [room for room in rooms if room["place"] == CENTRE]
    placed = [room for room in rooms if room["place"] and room not in hubs]
    spare = [room for room in rooms if not room["place"]]
    if shape == "ring" and len(placed) + len(spare) > 2:
        placed.sort(key=_angle)
        gaps = len(placed) or 1
        row = [room for gap in range(gaps) for room in (*placed[gap : gap + 1], *spare[gap::gaps])]
        pairs = [*itertools.pairwise([*row, row[0]]), *itertools.pairwise(hubs), *itertools.product(hubs[:1], row[::2])]
    else:
        half = len(spare) // 2
        row = sorted([*spare[:half], *hubs, *placed, *spare[half:]], key=lambda room: -agreement(origin, room["place"]))
        pairs = list(itertools.pairwise(row))
    side_of = {room["id"]: index for index, side in enumerate(sides) for room in side}
    links = [(first["id"], second["id"]) for first, second in pairs]
    return links, [(first, second) for first, second in links if side_of.get(first) != side_of.get(second)]


def _angle(room: Plan) -> float:
    return math.atan2(*BEARINGS[room["place"]])


def with_rivers(wishes: Wishes, connections: list[Link], fords: list[Link], first: list[Link]) -> list[Link]:
    """Each river crosses one dry connection, those in `first` for choice, and then runs on through the whole graph."""
    graph = nx.Graph(connections)
    for _ in range(sum(site.terrain == "river" for site in wishes.sites)):
        dry = [pair for pair in first + connections if pair not in fords and pair[::-1] not in fords]
        if not dry:
            wishes.withdraw("river", "a river runs between two rooms, and there are too few for every river")
            break
        here, there = (nx.single_source_shortest_path_length(graph, room) for room in dry[0])
        far_bank = {room for room in here if there[room] < here[room]}
        fords = fords + [pair for pair in dict.fromkeys(dry) if (pair[0] in far_bank) != (pair[1] in far_bank)]
    return fords


def without_unwanted_rivers(level: Level, wishes: Wishes) -> Level:
    """A river runs wherever unconnected rooms meet. Where the brief leaves no place for one, they are connected."""
    dry = level.climate == "arid" or "river" in wishes.banned or "water" in wishes.confined or wishes.shared
    parted = (
        level.fords or (wishes.divider and not wishes.divider.place) or wishes.choices.get("shape", "open") != "open"
    )
    if not dry or parted or level.setting == "archipelago":
        wishes.withdraw("no rivers", "only water keeps apart the rooms of such a level")
        return level
    ids = [room.id for room in level.rooms]
    while True:  # new connections move the rooms, so that others may meet
        ground = Ground(level, np.random.default_rng(level.seed))
        links = [(ids[one], ids[other]) for one, other in ground.unconnected_neighbours(np.ones_like(ground.water))]
        if not links:
            return level
        if len(level.connections) + len(links) > MAX_CONNECTIONS:
            wishes.withdraw("no rivers", "there are too many rooms to connect all that meet")
            return level
        level = level.model_copy(update={"connections": [*level.connections, *links]})


def without_dead_ends(level: Level) -> Level:
    """Join each dead end to the nearest room that it does not touch yet, another dead end if one is as near."""
    while (ends := dead_ends(level)) and len(level.rooms) > 2:
        steps = nx.single_source_shortest_path_length(level.graph, ends[0])
        partner = min((room for room in steps if steps[room] > 1), key=lambda room: (steps[room], room not in ends))
        level = level.model_copy(update={"connections": [*level.connections, (ends[0], partner)]})
    return level
