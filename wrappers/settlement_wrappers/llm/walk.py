"""Walking with ordinary moves, by what the agent itself has seen."""

import numpy as np

from settlement_env import Action, AgentState, Position
from settlement_env.rules import STEPS, UNREACHED, shortest_path, steps_from

_DETOUR = 32  # how far outside the straight way a path is sought
_HEADINGS = {step: direction for direction, step in STEPS.items()}


class Walker:
    """Takes cells that it has never seen to be open, and plans again at each step."""

    def __init__(self) -> None:
        self._blocked: set[Position] = set()
        self._others: set[tuple[int, Position]] = set()
        self._standing: list[Position] = []  # of those who have not moved since the last turn

    def look(self, state: AgentState) -> None:
        others = {(other.seat, other.position) for other in state.agents}
        self._others, self._standing = others, [position for _, position in others & self._others]
        names = state.spaces
        left, top = state.position[0] - state.sight, state.position[1] - state.sight
        for y, row in enumerate(state.cells.tolist(), top):
            for x, (terrain, thing, *_) in enumerate(row, left):
                if names.TERRAINS[terrain] == "water" or names.THINGS[thing] not in ("nothing", "agent"):
                    self._blocked.add((x, y))
                else:
                    self._blocked.discard((x, y))

    def politely(self, state: AgentState, destination: Position) -> Action:
        """Two who each walk round the other would mirror each other for ever, so the lower seat stands still."""
        move = self.move(state, destination, self._standing)
        dx, dy = STEPS[str(move.kind)]
        for other in state.agents:
            if other.position == (state.position[0] + dx, state.position[1] + dy):
                waits = state.seat < other.seat
                return Action() if waits else self.move(state, destination, [*self._standing, other.position])
        return move

    def move(self, state: AgentState, destination: Position, agents: list[Position]) -> Action:
        """The next move to it or beside it, round those agents. Raises a `ValueError` that says why there is none."""
        corner = np.maximum(np.minimum(state.position, destination) - _DETOUR, 0)
        width, height = np.minimum(np.maximum(state.position, destination) + _DETOUR + 1, state.map_size) - corner
        is_open = np.ones((height, width), bool)
        for x, y in np.array([*self._blocked, *agents]).reshape(-1, 2) - corner:
            if 0 <= x < width and 0 <= y < height:
                is_open[y, x] = False
        start, (x, y) = (tuple((np.array(spot) - corner).tolist()) for spot in (state.position, destination))
        steps = steps_from(is_open, start)
        beside = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        goals = [(x, y)] if steps[y, x] != UNREACHED else beside
        reached = [(a, b) for a, b in goals if 0 <= a < width and 0 <= b < height and steps[b, a] != UNREACHED]
        if not reached:
            raise ValueError("you know of no way there")
        path = shortest_path(is_open, start, min(reached, key=lambda goal: steps[goal[::-1]])) or []
        if len(path) < 2:
            raise ValueError("you are there")
        return Action("move", _HEADINGS[path[1][0] - start[0], path[1][1] - start[1]])
