"""What an agent remembers of the map, and the goals that it can find a way to."""

from typing import NamedTuple

import numpy as np

from settlement_env import Action, AgentState, Config
from settlement_env.engine.data.grid import amount_of, is_building, pack, terrain_of
from settlement_env.engine.data.kinds import DIRECTIONS, FERTILE, FIRST_DEPOSIT, FOREST, MOUNTAIN, RESOURCES, UNSEEN
from settlement_env.engine.data.shapes import MAX_SIGHT
from settlement_env.runtime.action import Position

from .search import DEPOSIT, NOT_FOUND, PLACE, SITE, UNSEEN_LAND, search

Goal = tuple[int, int, int, int]
FRONTIER: Goal = (UNSEEN_LAND, 0, 0, 0)
_LIES_NEAR = (FOREST, MOUNTAIN, FERTILE, FERTILE)
_LONGEST_WALK = 100
_MOVES = tuple(Action("move", direction) for direction in DIRECTIONS)


def distance(here: Position, there: Position) -> int:
    return max(abs(here[0] - there[0]), abs(here[1] - there[1]))


def deposit_of(resource: int, least: int = 1) -> Goal:
    """To stand beside a deposit of at least so many units."""
    return DEPOSIT, FIRST_DEPOSIT + resource, least, 0


def frontier(terrain: int, per_level: int, per_ten_cells: int) -> Goal:
    """To reach unseen land, walking so much farther for some beside the right terrain, or near the middle."""
    return UNSEEN_LAND, terrain, per_level, per_ten_cells


def land_for(resource: int, per_level: int = 8, per_ten_cells: int = 2) -> Goal:
    """To reach unseen land where the resource is likely."""
    return frontier(_LIES_NEAR[resource], per_level, per_ten_cells)


def near(position: Position, reach: int = 1) -> Goal:
    return PLACE, position[0], position[1], reach


def site(reach: int, closeness: int = 0, fertility: int = 0) -> Goal:
    """To have a place to build within reach, with so much liking for a close one and a fertile one."""
    return SITE, reach, closeness, fertility


class Route(NamedTuple):
    steps: int
    move: Action  # the first, if there are any steps
    target: Position


class Atlas:
    """Every cell as it was last seen, and the deposits that the agent has only heard of."""

    def __init__(self, state: AgentState, heading: int) -> None:
        self._size = width, height = state.map_size
        # Zeros cost no memory until they are written, so a large map is as cheap as a small one.
        self._cells = np.zeros((height + 2 * MAX_SIGHT, width + 2 * MAX_SIGHT), np.uint32)
        self._grid = self._cells.reshape(-1)
        self._channels = self._cells[..., None].view(np.uint8)
        self._queue = np.empty((min(width * height, 2 * _LONGEST_WALK**2) + len(DIRECTIONS), 4), np.int16)
        self._outlook = (*self._size, *state.position, heading)

    def look(self, state: AgentState) -> None:
        (x, y), sight = state.position, state.sight
        left, top, side = x + MAX_SIGHT - sight, y + MAX_SIGHT - sight, 2 * sight + 1
        self._channels[top : top + side, left : left + side] = state.cells
        self._outlook = (*self._size, x, y, self._outlook[-1])

    def note_landmarks(self, state: AgentState) -> None:
        for resource, name in enumerate(RESOURCES):
            if name in state.landmarks and terrain_of(self.cell(state.landmarks[name])) == UNSEEN:
                x, y = state.landmarks[name]
                rumour = pack(UNSEEN, FIRST_DEPOSIT + resource, state.config.deposit_max, 0)
                self._cells[y + MAX_SIGHT, x + MAX_SIGHT] = rumour

    def cell(self, position: Position) -> int:
        return self._cells.item(position[1] + MAX_SIGHT, position[0] + MAX_SIGHT)

    def damage_at(self, position: Position, config: Config) -> int:
        """The durability that a building there has lost, or 0 if there is none."""
        cell = self.cell(position)
        return config.max_durability - amount_of(cell) if is_building(cell) else 0

    def route(self, goal: Goal, most_steps: int = _LONGEST_WALK) -> Route | None:
        """A shortest walk to where the goal is met."""
        steps, direction, x, y = search(self._grid, self._queue, self._outlook, goal, min(most_steps, _LONGEST_WALK))
        return None if steps == NOT_FOUND else Route(steps, _MOVES[direction], (x, y))
