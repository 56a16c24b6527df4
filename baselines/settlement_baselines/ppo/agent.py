"""A trained policy in a seat."""

import os
import random
from collections.abc import Sequence
from pathlib import Path

from settlement_env import Action, Agent, AgentState

from .features import compile_features
from .policy import load_policy

SHIPPED = Path(__file__).with_name("village.npz")


class PPOAgent(Agent):
    """Samples from the shipped policy, or from `weights`: a file that `settlement train` wrote, or its folder."""

    def __init__(
        self, seat_id: int, rng: random.Random | None = None, *, weights: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(seat_id, rng)
        self.policy = load_policy(SHIPPED if weights is None else weights)
        compile_features()  # now, so that it takes none of a turn's time

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        observation = state.observation
        (chances,) = self.policy.probabilities({key: array[None] for key, array in observation.items()})
        return self.rng.choices(state.legal_actions, chances[observation["action_mask"] == 1].tolist())[0]
