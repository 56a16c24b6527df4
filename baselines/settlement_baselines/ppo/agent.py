"""A trained policy in a seat."""

import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from settlement_env import Action, Agent, AgentState, Config, Job, Scenario
from settlement_env.errors import unknown
from settlement_env.runners.agent import ACTION_MODES, BatchPolicy
from settlement_env.scenarios.spaces import Spaces

from .features import Array, features_of
from .features.jobs import job_features_of
from .policy import SHIPPED, Policy, load_policy, sample

# Plain `ppo` plays the first that fits.
_USUAL = {"turns": ("village", "town", "wilds"), "jobs": ("town-jobs", "wilds-jobs", "republic")}
_ASKED = ("act", "observation_of", "observe")  # a subclass that overrides one of these needs it called


class PPOAgent(Agent):
    """Samples from `weights`: a weights file, its run's folder, a `Policy`, or the name of a built-in scenario.

    Weights play in the mode that they were trained in. Without any, `action_mode` chooses among those shipped.
    """

    def __init__(
        self,
        seat_id: int,
        rng: random.Random | None = None,
        *,
        weights: str | os.PathLike[str] | Policy | None = None,
        action_mode: str | None = None,
    ) -> None:
        super().__init__(seat_id, rng)
        if action_mode not in (None, *ACTION_MODES):
            raise ValueError(unknown("action_mode", action_mode, ACTION_MODES))
        self.policy = load_policy(SHIPPED[_USUAL[action_mode or "turns"][0]] if weights is None else weights)
        if action_mode not in (None, self.policy.action_mode):
            raise ValueError(f"these weights play by {self.policy.action_mode}, and not by {action_mode}")
        self.action_mode, self._plays_the_usual = self.policy.action_mode, weights is None
        self._memory = self.policy.new_memory(1)
        # Now, so that it takes none of a turn's time.
        (job_features_of if self.action_mode == "jobs" else features_of)(Config().spaces).compile()

    def policy_for(self, spaces: Spaces) -> Policy:
        """Makes the shipped policy for those spaces its `policy`, unless it was given weights."""
        if self._plays_the_usual and not self.policy.reads(spaces):
            usual = (load_policy(SHIPPED[name]) for name in _USUAL[self.action_mode])
            self.policy = next((each for each in usual if each.reads(spaces)), self.policy)
        return self.policy

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        cause = self.policy_for(scenario.spaces).why_unfit_for(scenario.spaces)
        command = "settlement train --scenario" + " NAME --action-mode jobs" * (self.action_mode == "jobs")
        return cause and f"its weights {cause}; train some with `{command}`, or seat greedy"

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._memory[:] = 0

    def batch_policy(self, scenario: Scenario) -> BatchPolicy | None:
        if any(getattr(type(self), name) is not getattr(PPOAgent, name) or name in vars(self) for name in _ASKED):
            return None
        policy = self.policy_for(scenario.spaces)
        return BatchPolicy(_Chooser(policy, scenario.spaces, policy.digest), action_mode=self.action_mode)

    def observation_of(self, state: AgentState) -> Mapping[str, Array]:
        return state.job_observation if self.action_mode == "jobs" else state.observation

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        observation, policy = self.observation_of(state), self.policy_for(state.spaces)
        if not policy.reads(state.spaces):
            raise ValueError("the weights were trained for other observations or actions")
        if state.turn == 0:
            self._memory[:] = 0
        self.seat_id = state.seat
        (entry,) = _Chooser(policy, state.spaces)({key: array[None] for key, array in observation.items()}, [self])
        if self.action_mode == "jobs":
            return Job(state.spaces.JOBS[entry])
        return state.legal_actions[np.count_nonzero(observation["action_mask"][:entry])]


@dataclass(frozen=True)
class _Chooser:
    """Equal ones play as one batch. Each agent samples with its own generator, as it would alone."""

    policy: Policy = field(compare=False)
    spaces: Spaces
    digest: str = ""

    def __call__(self, observations: Mapping[str, Array], agents: Sequence[Any]) -> Array:
        memory, seats = np.vstack([agent._memory for agent in agents]), np.array([agent.seat_id for agent in agents])
        of_one_world = len(set(seats.tolist())) == len(seats)
        probabilities = self.policy.probabilities(self.spaces, observations, memory, seats, row_by_row=of_one_world)
        for agent, row in zip(agents, memory, strict=True):
            agent._memory[0] = row
        return sample(probabilities.astype(float), np.array([agent.rng.random() for agent in agents]))
