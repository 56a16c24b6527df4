"""What an agent remembers of the map, and the goals that it can find a way to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_env import Action, AgentState, Config, Position
from settlement_env.spaces import DIRECTIONS, TERRAINS

from .search import DEPOSIT, GROUND, NOT_FOUND, PADDING, PLACE, SITE, UNSEEN_LAND, search

Goal = tuple[int, int, int, int]
FRONTIER: Goal = (UNSEEN_LAND, 0, 0, 0)
_LIES_NEAR = {"wood": "forest", "stone": "mountain", "food": "fertile", "water": "fertile"}
_UNSEEN, _LAKE, _EDGE = map(TERRAINS.index, ("unseen", "water", "edge"))
_FIRST_DEPOSIT = 1
_LONGEST_WALK = 100
_MOVES = tuple(Action("move", direction) for direction in DIRECTIONS)


def deposit_of(resource: int, least: int = 1) -> Goal:
    """To stand beside a deposit of at least so many units."""
    return DEPOSIT, _FIRST_DEPOSIT + resource, least, 0


def frontier(terrain: str, per_level: int, per_ten_cells: int) -> Goal:
    """To reach unseen land, walking so much farther for some beside the right terrain, or near the middle."""
    return UNSEEN_LAND, TERRAINS.index(terrain), per_level, per_ten_cells


def land_for(config: Config, resource: int, per_level: int = 8, per_ten_cells: int = 2) -> Goal:
    """To reach unseen land where the resource is likely."""
    name = config.spaces.RESOURCES[resource]
    weights = config.table.goods[name].found_on
    return frontier(_LIES_NEAR.get(name) or max(weights, key=weights.__getitem__), per_level, per_ten_cells)


def near(position: Position, reach: int = 1) -> Goal:
    return PLACE, position[0], position[1], reach


def site(reach: int, closeness: int = 0, fertility: int = 0) -> Goal:
    """To have a place to build within reach, with so much liking for a close one and a fertile one."""
    return SITE, reach, closeness, fertility


def ground(terrains: Iterable[str], room: int = 0) -> Goal:
    """To stand on a cell of one of those terrains that could be built on, with so many open cells around it."""
    return GROUND, sum(1 << TERRAINS.index(terrain) for terrain in set(terrains)), room, 0


class Route(NamedTuple):
    steps: int
    move: Action  # the first, if there are any steps
    target: Position


class Atlas:
    """Every cell as it was last seen, and the deposits that the agent has only heard of."""

    def __init__(self, state: AgentState, heading: int) -> None:
        (width, height), things = state.map_size, state.spaces.THINGS
        self._buildings = range(things.index(state.spaces.BUILDINGS[0]), things.index("agent"))
        # Zeros cost no memory until they are written, so a large map is as cheap as a small one.
        self._cells = np.zeros((height + 2 * PADDING, width + 2 * PADDING), np.uint32)
        self._make_views()
        self._queue = np.empty((min(width * height, 2 * _LONGEST_WALK**2) + len(DIRECTIONS), 4), np.int16)
        self._frame = (width, height, self._buildings.start, self._buildings.stop, heading)
        self._outlook = (*self._frame, *state.position)
        self._avoided: list[tuple[Position, int]] = []

    def _make_views(self) -> None:
        self._grid = self._cells.reshape(-1)
        self._channels = self._cells[..., None].view(np.uint8)

    def __getstate__(self) -> dict[str, object]:
        """Without the views, which a copy would turn into separate arrays."""
        return vars(self) | {"_grid": None, "_channels": None}

    def __setstate__(self, saved: dict[str, object]) -> None:
        vars(self).update(saved)
        self._make_views()

    def look(self, state: AgentState) -> None:
        (x, y), sight = state.position, state.sight
        left, top, side = x + PADDING - sight, y + PADDING - sight, 2 * sight + 1
        self._channels[top : top + side, left : left + side] = state.cells
        self._outlook = (*self._frame, x, y)

    def avoid(self, positions: Iterable[Position]) -> None:
        """Take these cells for blocked, until this is next called."""
        for position, terrain in self._avoided:
            self._cell(position)[0] = terrain
        self._avoided = [(position, self._cell(position)[0]) for position in positions]
        for position, _ in self._avoided:
            self._cell(position)[0] = _EDGE

    def note_landmarks(self, state: AgentState) -> None:
        for thing, name in enumerate(state.spaces.RESOURCES, _FIRST_DEPOSIT):
            if name in state.landmarks and (cell := self._cell(state.landmarks[name]))[0] == _UNSEEN:
                cell[:] = _UNSEEN, thing, state.config.deposit_max, 0

    def _cell(self, position: Position) -> NDArray[np.uint8]:
        return self._channels[position[1] + PADDING, position[0] + PADDING]

    def room_around(self, position: Position) -> int:
        """How many of the cells around an empty one are open land, or hold an agent."""
        x, y = position[0] + PADDING, position[1] + PADDING
        cells = self._channels[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 4).tolist()
        return (
            sum(
                thing == self._buildings.stop or (not thing and _LAKE < terrain < _EDGE) for terrain, thing, *_ in cells
            )
            - 1
        )

    def damage_at(self, position: Position, config: Config) -> int:
        """The durability that a building there has lost, or 0 if there is none."""
        _, thing, durability, _ = self._cell(position).tolist()
        return config.max_durability - durability if thing in self._buildings else 0

    def route(self, goal: Goal, most_steps: int = _LONGEST_WALK) -> Route | None:
        """A shortest walk to where the goal is met."""
        steps, direction, x, y = search(self._grid, self._queue, self._outlook, goal, min(most_steps, _LONGEST_WALK))
        return None if steps == NOT_FOUND else Route(steps, _MOVES[direction], (x, y))
