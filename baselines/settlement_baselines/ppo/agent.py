"""A trained policy in a seat."""

import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from settlement_env import Action, Agent, AgentState, Config, Scenario

from .features import features_of
from .policy import Policy, load_policy

SHIPPED = Path(__file__).with_name("village.npz")
SHIPPED_FOR_THE_TOWN = SHIPPED.with_name("town.npz")


class PPOAgent(Agent):
    """Samples from the shipped policy that fits the scenario, or from `weights`: a weights file or its run's folder."""

    def __init__(
        self, seat_id: int, rng: random.Random | None = None, *, weights: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(seat_id, rng)
        self.policy = load_policy(SHIPPED if weights is None else weights)
        self._plays_the_shipped = weights is None
        features_of(Config().spaces).compile()  # now, so that it takes none of a turn's time

    def policy_for(self, spaces: Any) -> Policy:
        """Makes the shipped policy for those spaces its `policy`, unless it was given weights."""
        fingerprint = features_of(spaces).fingerprint
        if self._plays_the_shipped and self.policy.about["spaces"] != fingerprint:
            shipped = map(load_policy, (SHIPPED, SHIPPED_FOR_THE_TOWN))
            self.policy = next((each for each in shipped if each.about["spaces"] == fingerprint), self.policy)
        return self.policy

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        cause = self.policy_for(scenario.spaces).why_unfit_for(features_of(scenario.spaces))
        return cause and f"its weights {cause}; train some with `settlement train --scenario`, or seat greedy"

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        observation, features = state.observation, features_of(state.spaces)
        if self.policy_for(state.spaces).about["spaces"] != features.fingerprint:
            raise ValueError("the weights were trained for other observations or actions")
        (chances,) = self.policy.probabilities(features, {key: array[None] for key, array in observation.items()})
        return self.rng.choices(state.legal_actions, chances[observation["action_mask"] == 1].tolist())[0]
