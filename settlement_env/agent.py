"""The contract between the game and anything that plays it."""

import random
from collections.abc import Sequence

from .action import Action
from .percept import Percept


class AgentState(Percept):
    """All that one agent may know on one turn. Read-only, and unchanged by later turns."""


class Agent:
    """Subclass this and write `act`. An agent that raises, overruns or returns nonsense waits that turn."""

    concurrent = False  # if true, it is asked on a thread of its own, together with the others like it

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        self.seat_id = seat_id
        self.rng = rng or random.Random()

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        """Choose one of `legal_actions`, or any other legal `Action`."""
        raise NotImplementedError(f"{type(self).__name__} does not define act()")

    def reset(self, seed: int | None = None) -> None:
        """Called before each episode. With the same seed, the agent should play the same."""
        if seed is not None:
            self.rng.seed(seed)

    def observe(self, player: int, state: AgentState) -> None:
        """Called after each turn that the agent played, its last included, with its seat and its new state."""
