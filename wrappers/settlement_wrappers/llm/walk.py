"""`go_to`: walking with ordinary moves, by what the agent itself has seen."""

import numpy as np

from settlement_env import Action, AgentState, Position
from settlement_env.rules import STEPS, UNREACHED, shortest_path, steps_from
from settlement_env.text.memories import news
from settlement_env.text.words import place

_FARTHEST = 100
_DETOUR = 32  # how far outside the straight way a path is sought
_HEADINGS = {step: direction for direction, step in STEPS.items()}


class Walker:
    """Takes cells that it has never seen to be open, and plans again at each step."""

    def __init__(self) -> None:
        self.destination: Position | None = None
        self._blocked: set[Position] = set()
        self._night = False

    def look(self, state: AgentState) -> None:
        names = state.spaces
        left, top = state.position[0] - state.sight, state.position[1] - state.sight
        for y, row in enumerate(state.cells.tolist(), top):
            for x, (terrain, thing, *_) in enumerate(row, left):
                if names.TERRAINS[terrain] == "water" or names.THINGS[thing] not in ("nothing", "agent"):
                    self._blocked.add((x, y))
                else:
                    self._blocked.discard((x, y))

    def begin(self, state: AgentState, destination: Position) -> Action:
        """The first move. Raises a `ValueError` that says why there is none."""
        if not all(0 <= number < side for number, side in zip(destination, state.map_size, strict=True)):
            raise ValueError(f"{place(destination)} is off the map")
        if np.abs(np.subtract(destination, state.position)).max() > _FARTHEST:
            raise ValueError(f"go_to reaches at most {_FARTHEST} cells")
        move = self._move(state, destination)
        self.destination, self._night = destination, state.night
        return move

    def carry_on(self, state: AgentState) -> Action | str:
        """The next move, or the sentence that says why the walk is over."""
        assert self.destination
        try:
            if state.last and not state.last.success:
                raise ValueError("the move failed")
            if news(state):
                raise ValueError("something happened")
            if state.night != self._night:
                raise ValueError("night fell" if state.night else "day broke")
            return self._move(state, self.destination)
        except ValueError as cause:
            ended, self.destination = self.destination, None
            return f"Your go_to {place(ended)} ended: {cause}."

    def _move(self, state: AgentState, destination: Position) -> Action:
        corner = np.maximum(np.minimum(state.position, destination) - _DETOUR, 0)
        width, height = np.minimum(np.maximum(state.position, destination) + _DETOUR + 1, state.map_size) - corner
        is_open = np.ones((height, width), bool)
        for x, y in np.array([*self._blocked, *(other.position for other in state.agents)]).reshape(-1, 2) - corner:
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
        move = Action("move", _HEADINGS[path[1][0] - start[0], path[1][1] - start[1]])
        if move not in state.legal_actions:
            raise ValueError("you have too little energy to move")
        return move
