"""A trained policy in a seat."""

import os
import random
from collections.abc import Sequence
from pathlib import Path

from settlement_env import Action, Agent, AgentState, Config, Scenario

from .features import features_of
from .policy import load_policy

SHIPPED = Path(__file__).with_name("village.npz")


class PPOAgent(Agent):
    """Samples from the shipped policy, or from `weights`: a file that `settlement train` wrote, or its folder."""

    def __init__(
        self, seat_id: int, rng: random.Random | None = None, *, weights: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(seat_id, rng)
        self.policy = load_policy(SHIPPED if weights is None else weights)
        features_of(Config().spaces).compile()  # now, so that it takes none of a turn's time

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        cause = self.policy.why_unfit_for(features_of(scenario.spaces))
        return cause and f"its weights {cause}; train some with `settlement train --scenario`, or seat greedy"

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        observation, features = state.observation, features_of(state.spaces)
        if self.policy.about["spaces"] != features.fingerprint:
            raise ValueError("the weights were trained for other observations or actions")
        (chances,) = self.policy.probabilities(features, {key: array[None] for key, array in observation.items()})
        return self.rng.choices(state.legal_actions, chances[observation["action_mask"] == 1].tolist())[0]
