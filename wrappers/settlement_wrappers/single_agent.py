"""One seat as a Gymnasium environment, with agents of your choice in the others."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from settlement_env import Action, Agent, AgentState, load_scenario
from settlement_env.envs.observations import info_columns, mask_space, observation_space
from settlement_env.envs.settings import FixedSettings, fixed
from settlement_env.envs.showing import checked_render_mode, picture_of
from settlement_env.runners.match import Match
from settlement_env.runners.results import Fault
from settlement_env.scenarios import ScenarioSource

__all__ = ["SingleAgentEnv"]


class StandIn(Agent):
    """Plays what `step` was given, and keeps what it then sees."""

    action = Action()
    state: AgentState

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        return self.action

    def observe(self, player: int, state: AgentState) -> None:
        self.state = state


class SingleAgentEnv(FixedSettings, gymnasium.Env[dict[str, Any], Any]):
    """Flat actions for `seat`. The episode ends when that agent dies, or at the turn limit.

    `others` is the agents for the other seats, in order, or a class or function that makes one from a seat.
    Other keywords override fields of `Config`.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}  # noqa: RUF012
    seat: int = fixed()

    def __init__(
        self,
        others: Callable[[int], Agent] | Sequence[Agent],
        *,
        seat: int = 0,
        scenario: ScenarioSource = "default",
        render_mode: str | None = None,
        **overrides: Any,
    ) -> None:
        if not callable(others) and not isinstance(others, list | tuple):
            raise ValueError(f"others is a list of agents, or a class that makes them, not {others!r:.80}")
        self.scenario = load_scenario(
            scenario, **({} if callable(others) else {"num_agents": len(others) + 1}) | overrides
        )
        self.config = self.scenario.config
        seats = range(self.config.num_agents)
        if not isinstance(seat, int | np.integer) or seat not in seats:
            raise ValueError(f"there is no seat {seat!r}; seats run from 0 to {seats[-1]}")
        self.seat, self.render_mode = seat, checked_render_mode(render_mode, self.metadata["render_modes"])
        self._menu_size = len(self.scenario.spaces.FLAT_ACTIONS)
        self.action_space = gymnasium.spaces.Discrete(self._menu_size)
        self.observation_space = observation_space(self.config, mask_space(self._menu_size))
        self._learner = StandIn(seat)
        self._agents = [others(each) for each in seats if each != seat] if callable(others) else list(others)
        self._agents.insert(seat, self._learner)
        self._match = Match(self._agents, self.scenario, None)  # so that a bad seating fails here
        self._started = False

    @property
    def log(self) -> list[Fault]:
        """The turns of this episode that any agent lost, and why."""
        return self._match.log

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        self._warn_of_unknown(options)
        self._match = Match(self._agents, self.scenario, int(self.np_random.integers(2**63)) if seed is None else seed)
        self._learner.state = self._match.world.percept(self.seat, AgentState)
        self._started = True
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        self._require_reset("step")
        world = self._match.world
        if world.over or not self._learner.state.alive:
            raise RuntimeError("the episode is over; call reset() to begin another")
        entry = np.asarray(action)
        if entry.shape or entry.dtype.kind not in "iu" or not 0 <= entry < self._menu_size:
            raise ValueError(f"an action is a whole number from 0 to {self._menu_size - 1}, not {action!r:.80}")
        self._learner.action = world.menu_action(self.seat, int(entry))
        self._match.step()
        results = world.simulation.results
        reward, terminated, truncated = (
            column.item(self.seat) for column in (results.reward, results.terminated, results.truncated)
        )
        return self._observation(), reward, terminated, truncated, self._info()

    def action_masks(self) -> np.ndarray:
        """For MaskablePPO."""
        self._require_reset("action_masks")
        return self._learner.state.observation["action_mask"].astype(bool)

    def render(self) -> Any:
        self._require_reset("render")
        return picture_of(self._match.world, self.render_mode) if self.render_mode else None

    def _require_reset(self, method: str) -> None:
        if not self._started:
            raise RuntimeError(f"call reset() before {method}()")

    def _observation(self) -> dict[str, Any]:
        return {key: array.copy() for key, array in self._learner.state.observation.items()}

    def _info(self) -> dict[str, Any]:
        columns = info_columns(self._match.world.simulation.results, self.scenario.spaces)
        return {key: column.item(self.seat) for key, column in columns.items()}
