"""One seat as a Gymnasium environment, with agents of your choice in the others."""

from typing import Any

import gymnasium
import numpy as np

from settlement_env.envs.observations import mask_space, observation_space
from settlement_env.envs.vector import is_by_jobs
from settlement_env.scenarios import ScenarioSource

from .one_seat import OneSeat, Options, Others, StandIn

__all__ = ["SingleAgentEnv"]


class SingleAgentEnv(OneSeat):
    """Flat actions or jobs for `seat`. The episode ends when that agent dies, or at the turn limit.

    `others` is the agents for the other seats, in order, or a class or function that makes one from a seat.
    Other keywords override fields of `Config`.
    """

    def __init__(
        self,
        others: Others,
        *,
        seat: int = 0,
        scenario: ScenarioSource = "default",
        action_mode: str = "flat",
        render_mode: str | None = None,
        **overrides: Any,
    ) -> None:
        self._by_jobs = is_by_jobs(action_mode)
        super().__init__(others, StandIn(seat, "jobs" if self._by_jobs else "turns"), scenario, render_mode, overrides)
        self._menu_size = len(self.scenario.spaces.JOBS if self._by_jobs else self.scenario.spaces.FLAT_ACTIONS)
        self.action_space = gymnasium.spaces.Discrete(self._menu_size)
        self.observation_space = observation_space(self.config, mask_space(self._menu_size), self._by_jobs)

    def reset(self, *, seed: int | None = None, options: Options = None) -> tuple[dict[str, Any], dict[str, Any]]:
        self._begin(seed, options)
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        self._require_a_turn()
        entry = np.asarray(action)
        if entry.shape or entry.dtype.kind not in "iu" or not 0 <= entry < self._menu_size:
            raise ValueError(f"an action is a whole number from 0 to {self._menu_size - 1}, not {action!r:.80}")
        choice = self.world.job_codec.jobs[entry] if self._by_jobs else self.world.menu_action(self.seat, int(entry))
        reward, terminated, truncated = self._play(choice)
        return self._observation(), reward, terminated, truncated, self._info()

    def action_masks(self) -> np.ndarray:
        """For MaskablePPO."""
        self._require_reset("action_masks")
        return self._observation()["action_mask"].astype(bool)

    def _observation(self) -> dict[str, Any]:
        state = self._learner.state
        seen = state.job_observation if self._by_jobs else state.observation
        return {key: array.copy() for key, array in seen.items()}
