"""A trained policy in a seat."""

import os
import random
from collections.abc import Mapping, Sequence

import numpy as np

from settlement_env import Action, Agent, AgentState, Config, Scenario
from settlement_env.scenarios.spaces import Spaces

from .features import Array, features_of
from .policy import SHIPPED, Policy, load_policy

_USUAL = (SHIPPED["village"], SHIPPED["town"], SHIPPED["wilds"])  # plain `ppo` plays the first that fits


class PPOAgent(Agent):
    """Samples from `weights`: a weights file, its run's folder, or the name of a built-in scenario."""

    def __init__(
        self, seat_id: int, rng: random.Random | None = None, *, weights: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(seat_id, rng)
        self.policy = load_policy(_USUAL[0] if weights is None else weights)
        self._plays_the_usual = weights is None
        self._memory = np.zeros((1, self.policy.memory), np.float32)
        features_of(Config().spaces).compile()  # now, so that it takes none of a turn's time

    def policy_for(self, spaces: Spaces) -> Policy:
        """Makes the shipped policy for those spaces its `policy`, unless it was given weights."""
        fingerprint = features_of(spaces).fingerprint
        if self._plays_the_usual and self.policy.about["spaces"] != fingerprint:
            usual = map(load_policy, _USUAL)
            self.policy = next((each for each in usual if each.about["spaces"] == fingerprint), self.policy)
        return self.policy

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        cause = self.policy_for(scenario.spaces).why_unfit_for(scenario.spaces)
        return cause and f"its weights {cause}; train some with `settlement train --scenario`, or seat greedy"

    def observation_of(self, state: AgentState) -> Mapping[str, Array]:
        return state.observation

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        observation, spaces = self.observation_of(state), state.spaces
        if self.policy_for(spaces).about["spaces"] != features_of(spaces).fingerprint:
            raise ValueError("the weights were trained for other observations or actions")
        if state.turn == 0:
            self._memory[:] = 0
        batch = {key: array[None] for key, array in observation.items()}
        (probabilities,) = self.policy.probabilities(spaces, batch, self._memory)
        return self.rng.choices(state.legal_actions, probabilities[observation["action_mask"] == 1].tolist())[0]
