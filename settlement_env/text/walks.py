"""How far a place is on foot, by what the agent sees."""

from itertools import product
from math import inf

import numpy as np

from ..engine.data.kinds import EDGE, LAKE, NOTHING
from ..engine.paths import UNREACHED, steps_from
from ..runtime.action import Position
from ..runtime.percept import Percept
from .state import direction_to
from .words import counted


class Walks:
    """All that is out of sight counts as open, so a walk that leaves sight is only the least that it could be."""

    def __init__(self, state: Percept) -> None:
        self._state, self._rim = state, state.sight + 1
        is_open = ~np.isin(state.cells[..., 0], (LAKE, EDGE)) & (state.cells[..., 1] == NOTHING)
        xs, ys = (np.arange(at - self._rim, at + self._rim + 1) for at in state.position)
        width, height = state.map_size
        on_map = np.outer((ys >= 0) & (ys < height), (xs >= 0) & (xs < width))
        floods = (
            steps_from(np.pad(is_open, 1, constant_values=beyond) & on_map, (self._rim, self._rim))
            for beyond in (False, True)
        )
        self._in_sight, self._anywhere = (np.where(steps == UNREACHED, inf, steps).tolist() for steps in floods)

    def steps(self, place: Position) -> float:
        """The fewest that could bring the agent adjacent to it; infinite if it sees that there is no way."""
        return self._shortest(self._anywhere, place)

    def told(self, place: Position) -> str:
        """Such as "(4 steps east)"."""
        steps, direction = self.steps(place), direction_to(self._state, place)
        if steps == inf:
            return "(no way there)"
        if not steps:
            return "(here)" if place == self._state.position else "(adjacent)"
        is_sure = steps == self._shortest(self._in_sight, place)
        return f"({counted(int(steps), 'step') if is_sure else f'{steps:.0f}+ steps'} {direction})"

    def _shortest(self, flood: list[list[float]], place: Position) -> float:
        rim, (dx, dy) = self._rim, (place[axis] - self._state.position[axis] for axis in (0, 1))
        fewest = inf
        for x, y in product((dx - 1, dx, dx + 1), (dy - 1, dy, dy + 1)):
            near_x, near_y = max(-rim, min(x, rim)), max(-rim, min(y, rim))
            fewest = min(fewest, flood[rim + near_y][rim + near_x] + abs(x - near_x) + abs(y - near_y))
        return fewest
