"""The floor of every comparison."""

import random
from collections.abc import Sequence
from typing import Any

from settlement_env import Action, Agent, AgentState, Job


class EitherWay(Agent):
    """An agent that plays by turns or by jobs, as it is told."""

    def __init__(self, seat_id: int, rng: random.Random | None = None, *, action_mode: str = "turns") -> None:
        super().__init__(seat_id, rng)
        self.action_mode = action_mode


class IdleAgent(EitherWay):
    """Always waits. By jobs it always idles, which keeps it alive."""

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        return Job("idle") if self.action_mode == "jobs" else Action("wait")


class RandomAgent(EitherWay):
    """Chooses evenly among the legal entries of its menu."""

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        return self.rng.choice(legal_actions)
