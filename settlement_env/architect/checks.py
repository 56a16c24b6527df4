"""The constraints. Each is computed from the level's graph or from the map that it lays out as."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..engine.data.kinds import LAKE
from ..engine.data.shapes import AROUND_X, AROUND_Y
from ..engine.data.state import Array
from ..engine.paths import UNREACHED, steps_from
from ..spaces import RESOURCES
from .compass import places_at
from .layout import Layout
from .level import END, START, Level

PLAYABLE = ("connected", "resources_reachable")
REQUIRED = (*PLAYABLE, "in_place")  # of every design
FAIR_STEPS = 6

Verdict = tuple[bool, str]


class Check(NamedTuple):
    constraint: str
    passed: bool
    evidence: str


def dead_ends(level: Level) -> list[str]:
    graph = level.graph
    if len(graph) == 1:
        return []
    return [room.id for room in level.rooms if room.type not in (START, END) and graph.degree[room.id] < 2]


class _Inspection:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.level = layout, layout.level
        assert layout.scenario.drawing
        self.drawing = layout.scenario.drawing
        # Founders move on, so they block nobody.
        self.open = self.drawing.terrain() != LAKE
        for thing in (*self.drawing.deposits, *self.drawing.buildings):
            self.open[thing.position[::-1]] = False

    @cached_property
    def walks(self) -> Array:
        """`[founder, resource]`: the steps to a cell beside the nearest deposit, or infinity."""
        stands = []
        for resource in RESOURCES:
            cells = np.array([d.position for d in self.drawing.deposits if d.resource == resource], int).reshape(-1, 2)
            stands.append((cells[:, 1:] + AROUND_Y + 1, cells[:, :1] + AROUND_X + 1))
        walks = []
        for founder in self.drawing.agents:
            steps = np.pad(steps_from(self.open, founder.position), 1, constant_values=UNREACHED)
            walks.append([steps[at].astype(float).min(initial=np.inf, where=steps[at] != UNREACHED) for at in stands])
        return np.array(walks)

    def founder(self, seat: int) -> str:
        return f"founder {seat} in {self.level.rooms[self.layout.rooms[self.drawing.agents[seat].position[::-1]]].id}"

    def no_dead_ends(self) -> Verdict:
        """Every room but a start or an end has two connections or more."""
        if ends := dead_ends(self.level):
            return False, f"fewer than two connections lead to {', '.join(ends)}"
        return True, "no room but a start or an end has fewer than two connections"

    def single_entry_point(self) -> Verdict:
        """Exactly one room has the type start."""
        return self._only_one(START)

    def single_exit_point(self) -> Verdict:
        """Exactly one room has the type end."""
        return self._only_one(END)

    def _only_one(self, kind: str) -> Verdict:
        ids = [room.id for room in self.level.rooms if room.type == kind]
        if len(ids) == 1:
            return True, f"the only {kind} is {ids[0]}"
        return False, f"{len(ids)} rooms have the type {kind}" + (f": {', '.join(ids)}" if ids else "")

    def connected(self) -> Verdict:
        """Every room can be reached from every other, in the graph and on foot."""
        home = self.level.homes[0].id
        steps = steps_from(self.open, self.layout.anchors[home])
        walks = {room: int(steps[y, x]) for room, (x, y) in self.layout.anchors.items()}
        joined = nx.node_connected_component(self.level.graph, home)
        if cut_off := [room for room, walk in walks.items() if room not in joined or walk == UNREACHED]:
            return False, f"no way leads from {home} to {', '.join(cut_off)}"
        if len(walks) == 1:
            return True, f"{home} is the only room"
        farthest = max(walks, key=walks.__getitem__)
        return True, f"all {len(walks)} rooms are joined; from {home} to {farthest} is {walks[farthest]} steps"

    def resources_reachable(self) -> Verdict:
        """Every founder can walk to wood, stone, food and water."""
        worst = dict(zip(RESOURCES, self.walks.max(axis=0), strict=True))
        lacks = [
            f"{self.founder(self.walks[:, index].argmax())} cannot reach any {name}"
            for index, name in enumerate(RESOURCES)
            if np.isinf(worst[name])
        ]
        if lacks:
            return False, "; ".join(lacks)
        return True, "longest walks, in steps: " + ", ".join(f"{name} {steps:.0f}" for name, steps in worst.items())

    def fair_start(self) -> Verdict:
        """The founders' mean walks to the four resources are nearly equal."""
        playable, evidence = self.resources_reachable()
        if not playable:
            return False, evidence
        means = self.walks.mean(axis=1)
        best, worst = means.argmin(), means.argmax()
        evidence = (
            f"the mean walk to a resource is {means[best]:.1f} steps for {self.founder(best)} and "
            f"{means[worst]:.1f} for {self.founder(worst)}; they may differ by {FAIR_STEPS}"
        )
        if means[worst] - means[best] <= FAIR_STEPS:
            return True, evidence
        return False, f"{evidence}; they differ most in {RESOURCES[(self.walks[worst] - self.walks[best]).argmax()]}"

    def in_place(self) -> Verdict:
        """Every room that has a place lies in that part of the map."""
        size = np.array(self.open.shape[::-1])
        astray, found = [], []
        for room, middle in zip(self.level.rooms, self.layout.middles, strict=True):
            if place := self.level.places.get(room.id):
                here, at = places_at(*(2 * middle + 1) / size - 1), "({:.0f}, {:.0f})".format(*middle)
                found.append(f"{room.id} is in the {place} at {at}")
                if place not in here:
                    astray.append(f"{room.id} belongs in the {place}, but is in the {max(here, key=len)} at {at}")
        return not astray, "; ".join(astray or found) or "no room has a place"


_RULES: tuple[Callable[[_Inspection], Verdict], ...] = (
    _Inspection.no_dead_ends,
    _Inspection.single_entry_point,
    _Inspection.single_exit_point,
    _Inspection.connected,
    _Inspection.resources_reachable,
    _Inspection.fair_start,
    _Inspection.in_place,
)
CONSTRAINTS = {rule.__name__: rule for rule in _RULES}


def run_checks(layout: Layout, constraints: Iterable[str] = CONSTRAINTS) -> list[Check]:
    inspection = _Inspection(layout)
    return [Check(name, *CONSTRAINTS[name](inspection)) for name in dict.fromkeys(constraints)]
