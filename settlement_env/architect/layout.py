"""From a level to a scenario: the ground, then its buildings, deposits and founders."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from ..engine.data.kinds import EDGE, LAKE
from ..engine.data.state import Array
from ..engine.paths import UNREACHED, Position, shortest_path, steps_from
from ..scenarios import TERRAIN_SYMBOLS, Drawing, PlacedAgent, PlacedBuilding, PlacedDeposit, Scenario
from ..scenarios.config import Config
from ..spaces import RESOURCES
from .ground import Ground
from .level import GROUNDS, START, SUITS, Level, Note, read_level
from .styles import ABUNDANCES, CLIMATES, DIFFICULTIES, FOUNDERS, TURNS

ADJACENT = np.ones((3, 3), bool)
_CLUSTER = 6  # most deposits in one
_ELBOW_ROOM = 3  # steps between founders, where there is space


@dataclass(frozen=True)
class Layout:
    level: Level
    scenario: Scenario
    anchors: dict[str, Position]  # a cell of open land in each room
    centres: Array  # `[room, (x, y)]`, as they were planned
    middles: Array  # the same as they turned out: a room's anchor, or the middle of its lake
    rooms: Array  # each cell's room, as an index into the level's
    notes: list[Note]  # where the map falls short of the level


def level_scenario(level: Any, name: str = "level") -> Scenario:
    """The scenario that a level lays out as. The same level always gives the same one."""
    return lay_out(read_level(level), name).scenario


def lay_out(level: Level, name: str = "level") -> Layout:
    site = _Site(level)
    for room, described in enumerate(level.rooms):
        for kind in described.buildings:
            site.build(room, kind)
    site.scatter_deposits()
    symbols = np.array(list(TERRAIN_SYMBOLS))[site.ground.terrain - LAKE]
    drawing = Drawing(
        map=tuple("".join(row) for row in symbols),
        deposits=tuple(site.deposits),
        buildings=tuple(site.buildings),
        agents=site.seat_founders(),
    )
    ids = [room.id for room in level.rooms]
    notes = [*level.foreign_keys(), *site.notes]
    if level.homes[0].type != START:
        notes.append(Note("a start room", f"there is none, so the founders begin in {ids[0]}"))
    notes += [Note(room.id, "has no founder: there are too few") for room in level.homes[level.num_agents :]]
    for first, second in site.ground.shortcuts():
        notes.append(Note(f"{ids[first]} apart from {ids[second]}", "connections cross there, so the two touch"))
    anchors = dict(zip(ids, site.ground.anchors, strict=True))
    scenario = Scenario(name, site.config, drawing, level.theme)
    return Layout(level, scenario, anchors, site.ground.centres, site.ground.middles, site.ground.owner, notes)


def _config(level: Level) -> Config:
    defaults = Config()
    factors = CLIMATES[level.climate].factors
    climate: dict[str, Any] = {name: round(getattr(defaults, name) * factor) for name, factor in factors.items()}
    # New deposits would bring stone to a side that was meant to have none.
    return Config(num_agents=level.num_agents, max_cycles=TURNS, agents_per_new_deposit=0, **climate)


class _Site:
    """Fills the ground, never on a way that leads to something placed before."""

    def __init__(self, level: Level) -> None:
        self.level, self.difficulty, self.config = level, DIFFICULTIES[level.difficulty], _config(level)
        self.rng = np.random.default_rng(level.seed)
        self.ground = Ground(level, self.rng)
        self.open = ~self.ground.water
        self.free = ~self.ground.roads  # where something may still be put
        self.deposits: list[PlacedDeposit] = []
        self.buildings: list[PlacedBuilding] = []
        self.notes: list[Note] = []
        self._deposits_near = np.zeros(self.open.shape)  # keeps clusters apart

    def build(self, room: int, kind: str) -> None:
        ground = self.ground
        # With open land on all sides, a building walls nobody in and adjoins no other.
        plots = ndimage.binary_erosion(self.open, ADJACENT) & self.free & self._within(room)
        if not plots.any():
            self.notes.append(Note(f"a {kind} in {self.level.rooms[room].id}", "there is no space for it"))
            return
        x, y = ground.lowest(ground.distance_from(ground.anchors[room]) + 2 * self.rng.random(plots.shape), plots)
        self.buildings.append(PlacedBuilding(position=(x, y), type=kind, owner=None))
        self.open[y, x] = self.free[y - 1 : y + 2, x - 1 : x + 2] = False

    def scatter_deposits(self) -> None:
        for anchor, clearing in zip(self.ground.anchors, self.ground.clearings, strict=True):
            self.free &= (self.ground.distance_from(anchor) > clearing) | self.ground.water
        crowd = max(1, self.level.num_agents / FOUNDERS / len(self.level.homes))
        for room, described in enumerate(self.level.rooms):
            wanted = {
                resource: given
                if isinstance(given, int)
                else round(ABUNDANCES[given] * self.difficulty.deposits * crowd)
                for resource, given in self.level.resources_of(described).items()
            }
            placed: dict[str, list[Position]] = {resource: [] for resource in wanted}
            # A cluster of each in turn, so that in a tight room no resource crowds out another.
            for _ in range(max(wanted.values(), default=0)):
                sizes = {name: min(count - len(placed[name]), _CLUSTER) for name, count in wanted.items()}
                grown = {name: self._cluster(room, name, size, placed[name]) for name, size in sizes.items() if size}
                if not any(grown.values()):
                    break
            for resource, count in wanted.items():
                exact = isinstance(self.level.resources_of(described)[resource], int)
                if len(placed[resource]) < (count if exact else 1):
                    asked = f"{count} {resource} deposits in {described.id}"
                    self.notes.append(Note(asked, f"there is space for {len(placed[resource])}"))

    def seat_founders(self) -> tuple[PlacedAgent, ...]:
        """Near the middle of their rooms, on cells from which the walk to the resources is most alike."""
        ground, homes = self.ground, [room for room, count in enumerate(self.ground.founders) if count]
        walk = np.mean([self._distance_to(name) for name in {d.resource: 0 for d in self.deposits}] or [ground.x], 0)
        usual = np.mean([walk[ground.anchors[room][::-1]] for room in homes])
        costs = {
            room: np.where(self._within(room), ground.distance_from(ground.anchors[room]), np.inf)
            + np.minimum(2 * np.abs(walk - usual), 2 * ground.clearings[room])
            for room in homes
        }
        supplies = round(self.difficulty.supplies * self.config.carry_limit)
        crowding, founders = np.zeros(walk.shape), []
        for seat in range(self.level.num_agents):
            room = homes[seat % len(homes)]
            cost = costs[room] + crowding
            if not np.isfinite(cost.min()):
                raise ValueError(f"{self.level.rooms[room].id} has no space for {ground.founders[room]} founders")
            x, y = ground.lowest(cost, self.open)
            crowding += 100 * np.maximum(_ELBOW_ROOM - np.abs(ground.x - x) - np.abs(ground.y - y), 0)
            crowding[y, x] = np.inf
            founders.append(
                PlacedAgent(position=(x, y), inventory=dict.fromkeys(RESOURCES if supplies else (), supplies))
            )
        return tuple(founders)

    def _within(self, room: int) -> Array:
        """The room's cells that can be walked to from its anchor, without leaving it."""
        return steps_from(self.open & (self.ground.owner == room), self.ground.anchors[room]) != UNREACHED

    def _distance_to(self, resource: str) -> Array:
        elsewhere = np.ones(self.open.shape, bool)
        for deposit in self.deposits:
            elsewhere[deposit.position[::-1]] &= deposit.resource != resource
        return ndimage.distance_transform_cdt(elsewhere, "taxicab")

    def _cluster(self, room: int, resource: str, size: int, placed: list[Position]) -> bool:
        """Add up to `size` deposits to those `placed`. Returns whether there was space for any."""
        ground, anchor, within = self.ground, self.ground.anchors[room], self._within(room)
        beside = ndimage.binary_dilation(within, ADJACENT)
        sites = self.free & (beside & ground.water if resource == "water" else within)
        if not sites.any():
            return False
        suits = np.zeros(EDGE)
        suits[LAKE:] = [SUITS[name][resource] for name in GROUNDS]
        cost = 2 * self.rng.random(sites.shape) - 4 * suits[ground.terrain]
        if self.level.rooms[room].ground == "water":  # on the shore that faces each neighbour in turn
            ids, graph = [described.id for described in self.level.rooms], self.level.graph
            facing = [ids.index(name) for name in graph[ids[room]]] or [room]
            cost += ground.distance_from(ground.anchors[facing[len(placed) // _CLUSTER % len(facing)]])
        else:
            cost += np.abs(ground.distance_from(anchor) - ground.reach(room) - 1) * (0.4 if placed else 1.5)
        first = ground.lowest(cost + self._deposits_near, sites)
        spread = ground.distance_from(first)
        self._keep_a_way(anchor, within, spread)

        order = np.where(sites & self.free & (spread < 4), spread * self.rng.uniform(0.6, 1.4, sites.shape), np.inf)
        for cell in np.argsort(order, axis=None, kind="stable")[:size]:
            y, x = divmod(int(cell), order.shape[1])
            if math.isfinite(order[y, x]):
                amount = self.rng.uniform(self.config.deposit_min, self.config.deposit_max) * self.difficulty.amount
                self.deposits.append(PlacedDeposit(position=(x, y), resource=resource, amount=math.ceil(amount)))
                self.open[y, x] = self.free[y, x] = False
                self._deposits_near[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] += 1
                placed.append((x, y))
        if resource != "water":  # wood stands in a copse, and stone on an outcrop
            patch = (spread + self.rng.random(sites.shape) < 3.2) & ~ground.water & (ground.owner == room)
            ground.terrain[patch] = suits.argmax()
        return True

    def _keep_a_way(self, anchor: Position, within: Array, spread: Array) -> None:
        """From the anchor to the first cell from which the deposit at the middle of `spread` can be gathered."""
        stand = self.ground.lowest(steps_from(within, anchor), within & (spread < 2))
        for x, y in shortest_path(within, anchor, stand) or ():
            self.free[y, x] = False
