"""What the environments for one seat share: the others, the match, and the seat's own results."""

import os
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import gymnasium
import numpy as np

from settlement_env import Action, Agent, AgentState, Config, Job, load_scenario
from settlement_env.envs.observations import conduct_columns, info_columns
from settlement_env.envs.settings import FixedSettings, fixed, only_world, read_only, snapshot_in
from settlement_env.envs.showing import checked_render_mode, picture_of
from settlement_env.runners.match import Match
from settlement_env.runners.results import Fault
from settlement_env.scenarios import ScenarioSource

Options = dict[str, Any] | None  # of `reset`
Others = Callable[[int], Agent] | Sequence[Agent]


class StandIn(Agent):
    """Plays what `step` was given."""

    action: Action | Job = Action()
    state: AgentState  # after its latest step

    def __init__(self, seat_id: int, action_mode: str = "turns") -> None:
        super().__init__(seat_id)
        self.action_mode = action_mode

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        return self.action


class OneSeat(FixedSettings, gymnasium.Env[Any, Any]):
    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}  # noqa: RUF012
    seat: int = fixed()

    def __init__(
        self,
        others: Others,
        learner: StandIn,
        scenario: ScenarioSource,
        render_mode: str | None,
        overrides: dict[str, Any],
    ) -> None:
        seat, self._learner = learner.seat_id, learner
        if not callable(others) and not isinstance(others, list | tuple):
            raise ValueError(f"others is a list of agents, or a class that makes them, not {others!r:.80}")
        self.scenario = load_scenario(
            scenario, **({} if callable(others) else {"num_agents": len(others) + 1}) | overrides
        )
        self._started = False
        seats = range(self.config.num_agents)
        if not isinstance(seat, int | np.integer) or seat not in seats:
            raise ValueError(f"there is no seat {seat!r}; seats run from 0 to {seats[-1]}")
        self.seat, self.render_mode = seat, checked_render_mode(render_mode, self.metadata["render_modes"])
        self._agents = [others(each) for each in seats if each != seat] if callable(others) else list(others)
        self._agents.insert(seat, self._learner)
        self._match = Match(self._agents, self.scenario, None)  # so that a bad seating fails here
        self.world = self._match.world

    def __setstate__(self, saved: dict[str, object]) -> None:
        vars(self).update(saved)
        self._learner.state = AgentState.of(self.world, self.seat)  # a copied state has lost its world

    @read_only
    def config(self) -> Config:
        """The episode's, with any economy that it drew; before the first, the scenario's."""
        return self.world.config if self._started else self.scenario.config

    @property
    def log(self) -> list[Fault]:
        """The turns of this episode that any agent lost, and why."""
        return self._match.log

    def render(self) -> Any:
        self._require_reset("render")
        return picture_of(self.world, self.render_mode) if self.render_mode else None

    def world_for_a_snapshot(self, world: int | None) -> Any:
        """For `Snapshot.of`; not public."""
        self._require_reset("Snapshot.of")
        return only_world(self.world, world)

    def _require_reset(self, method: str) -> None:
        if not self._started:
            raise RuntimeError(f"call reset() before {method}()")

    def _begin(
        self, seed: int | None, options: Options, replay: str | os.PathLike[str] | BinaryIO | None = None
    ) -> None:
        super().reset(seed=seed)
        self._warn_of_unknown(options, "snapshot")
        if (snapshot := snapshot_in(options)) and self.seat not in snapshot.world(self.scenario).living:
            raise ValueError(f"seat {self.seat} has died by turn {snapshot.turn}, where the snapshot was taken")
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        others = set(range(len(self._agents))) - {self.seat}
        self._match = Match(self._agents, self.scenario, seed, replay=replay, strict=others, snapshot=snapshot)
        self.world = self._match.world
        self._learner.state = AgentState.of(self.world, self.seat)
        self._started, self._turns, self._conduct = True, 0, self.world.simulation.results.conduct.copy()

    def _require_a_turn(self) -> None:
        self._require_reset("step")
        if self.world.over or not self._learner.state.alive:
            raise RuntimeError("the episode is over; call reset() to begin another")

    def _play(self, action: Action | Job) -> tuple[float, bool, bool]:
        """A turn, or a job's turns. Returns the reward, and whether the episode is terminated or truncated."""
        self._learner.action, results, began_on = action, self.world.simulation.results, self.world.turn
        self._match.step()
        self._conduct = results.conduct.copy()
        reward = results.reward.item(self.seat)
        while self.seat in self.world.busy:
            self._match.step()
            self._conduct += results.conduct
            reward += results.reward.item(self.seat)
        self._learner.state, self._turns = AgentState.of(self.world, self.seat), self.world.turn - began_on
        return reward, results.terminated.item(self.seat), results.truncated.item(self.seat)

    def _info(self) -> dict[str, Any]:
        results, names = self.world.simulation.results, self.scenario.spaces
        columns = info_columns(results, names) | conduct_columns(self._conduct, results, names)
        info = {key: column.item(self.seat) for key, column in columns.items()}
        if self._learner.action_mode == "jobs":
            state = self._learner.state
            ending = state.last_job.ending.value if state.last_job else 0
            info |= {"deciding": state.deciding, "turns": self._turns, "job_outcome": ending}
        return info
