"""What the AEC and the parallel environment share."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ..engine.data.state import Array
from ..errors import unknown
from ..runtime.action import Action
from ..runtime.job import Job
from ..runtime.overview import state_rows, whole_maps
from ..runtime.seeds import checked_seed
from ..runtime.snapshot import Snapshot
from ..runtime.world import LiveWorld
from ..scenarios import Scenario
from ..scenarios.config import Config
from .dict_actions import DictActions
from .flat_actions import FlatActions
from .job_actions import JobActions
from .observations import (
    Seats,
    conduct_columns,
    info_columns,
    infos_of,
    job_columns,
    map_space,
    observation_space,
    of_seats,
    state_space,
)
from .settings import FixedSettings, fixed, only_world, read_only
from .showing import checked_render_mode, picture_of

_ACTION_MODES: dict[str, Any] = {"dict": DictActions, "flat": FlatActions, "jobs": JobActions}

# Rewards, terminations, truncations and infos, each by agent.
Outcome = tuple[dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]


class BaseEnv(FixedSettings):
    action_mode: str = fixed()
    keep_dead: bool = fixed()
    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "settlement_v1",
        "render_modes": ["rgb_array", "ansi", "human"],
        "render_fps": 8,
        "is_parallelizable": True,
    }

    def __init__(
        self, scenario: Scenario, action_mode: str, render_mode: str | None, keep_dead: bool = False, infos: bool = True
    ) -> None:
        if action_mode not in _ACTION_MODES:
            raise ValueError(unknown("action_mode", action_mode, _ACTION_MODES))
        self.scenario = scenario
        self._shown: tuple[Array, ...] = ()  # this turn's observations; empty before the first reset
        self.action_mode, self._by_jobs = action_mode, action_mode == "jobs"
        if self._by_jobs:  # an AEC cycle then leaves out those who are busy
            self.metadata = self.metadata | {"is_parallelizable": False}
        self.render_mode = checked_render_mode(render_mode, self.metadata["render_modes"])
        self.keep_dead = self._keeps_dead = keep_dead  # the second is quicker to read
        self.world = LiveWorld(scenario)
        self.possible_agents = [f"agent_{seat}" for seat in range(self.config.num_agents)]
        self.agents: list[str] = []
        self.state_space = state_space(self.config)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._fills_infos = infos
        self._has_more_infos = infos and scenario.config.rules_version > 1
        self._shows_recipes = bool(scenario.spaces.RECIPES)
        self._no_flags = dict.fromkeys(self.possible_agents, False)
        self._actions = _ACTION_MODES[action_mode](self.world)
        self._observation_space = observation_space(self.config, self._actions.mask_space(), self._by_jobs)
        self._action_spaces: dict[str, spaces.Space[Any]] = {}  # one each, so that each has its own seed
        self._seeded = False
        self._window: Any = None

    @read_only
    def config(self) -> Config:
        """The episode's, with any economy that it drew; before the first, the scenario's."""
        return self.world.config if self._shown else self.scenario.config

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}

    def seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"there is no agent {agent!r}; they run from agent_0 to {self.possible_agents[-1]}")
        return self._seats[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        self.seat_of(agent)
        return self._observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        if agent not in self._action_spaces:
            self.seat_of(agent)
            self._action_spaces[agent] = self._actions.space()
        return self._action_spaces[agent]

    @property
    def observation_spaces(self) -> dict[str, spaces.Space[Any]]:
        return dict.fromkeys(self.possible_agents, self._observation_space)

    @property
    def action_spaces(self) -> dict[str, spaces.Space[Any]]:
        return {agent: self.action_space(agent) for agent in self.possible_agents}

    def encode(self, agent: str, action: Action | Job) -> Any:
        """The member of the agent's action space that means `action` now. Raises `ValueError` if there is none.

        In play by turns, a job is taken up, and what is returned is its action for this turn.
        """
        self._require_reset("encode")
        if isinstance(action, Job) and not self._by_jobs:
            action = self.world.next_action(self.seat_of(agent), action)
        return self._actions.encode(self.seat_of(agent), action)

    def state(self) -> Array:
        """`STATE_FIELDS` for each founder in turn; zeros for the dead."""
        self._require_reset("state")
        return state_rows(self.world.simulation)[0]

    def state_map(self) -> Array:
        """The whole map, `[y, x, channel]`."""
        self._require_reset("state_map")
        return whole_maps(self.world.simulation)[0]

    @property
    def state_map_space(self) -> spaces.Box:
        return map_space(self.world.simulation)

    def render(self) -> Any:
        self._require_reset("render")
        if self.render_mode is None:
            gymnasium.logger.warn("render() does nothing without a render_mode")
            return None
        picture = picture_of(self.world, self.render_mode)
        if self.render_mode != "human":
            return picture
        from ..render import Window

        self._window = self._window or Window()
        self._window.show(picture)
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None

    def world_for_a_snapshot(self, world: int | None) -> LiveWorld:
        """For `Snapshot.of`; not public."""
        self._require_reset("Snapshot.of")
        return only_world(self.world, world)

    def _require_reset(self, method: str) -> None:
        if not self._shown:
            raise RuntimeError(f"call reset() before {method}()")

    def _require_play(self) -> None:
        self._require_reset("step")
        if not self.agents:
            raise RuntimeError("the episode is over; call reset() to begin another")

    def _begin(self, seed: int | None, snapshot: Snapshot | None) -> Outcome:
        start = snapshot and snapshot.world(self.scenario, self.world.simulation.seats_by_jobs(0))
        # Until it is given a seed, each reset draws a fresh one, so that clones of an env play different worlds.
        self.world.reset(seed if seed is not None or self._seeded else checked_seed(None))
        self._seeded |= seed is not None
        if start:
            self.world.resume(start)
        if self.world.simulation.jobs:
            self.world.simulation.jobs.begin_step()
        self.agents = list(self.possible_agents)
        if start and not self._keeps_dead:
            self.agents = [self.possible_agents[seat] for seat in self.world.living]
        return self._show()

    def _play(self, chosen: Sequence[Any]) -> Outcome:
        self._actions.play(chosen)
        while self._by_jobs and self._keeps_dead and not (self.world.over or self.world.deciding):
            self.world.play_on()  # a death that ends no agent's episode needs no step of its own
        return self._show()

    def _show(self) -> Outcome:
        """Copy the engine's buffers, so that nothing handed out ever changes, and report on `self.agents`."""
        _, inventory, status, neighbors, _, recipes = self.world.simulation.observations
        self._shown = (
            self.world.views.copy(),
            inventory.copy(),
            status.copy(),
            neighbors.copy(),
            masks := self._actions.masks(),
        )
        jobs = self.world.simulation.with_jobs().arrays if self._by_jobs else None
        if jobs:
            self._shown += (recipes.copy() if self._shows_recipes else [None] * len(masks), jobs.rows.copy())
        elif self._shows_recipes:
            self._shown += (recipes.copy(),)
        if self.render_mode == "human":
            self.render()

        results, names, seats = self.world.simulation.results, self.agents, self._listed_seats()
        conduct, more = jobs.conduct if jobs else results.conduct, job_columns(jobs) if jobs else {}
        infos = infos_of(results, conduct, seats) if self._fills_infos else [{} for _ in names]
        if self._has_more_infos:
            columns = info_columns(results, self.scenario.spaces) | conduct_columns(
                conduct, results, self.scenario.spaces
            )
            more = {key: column for key, column in columns.items() if key not in infos[0]} | more
        for key, column in more.items():
            for info, value in zip(infos, of_seats(column, seats).tolist(), strict=True):
                info[key] = value
        terminated = results.terminated
        if self._keeps_dead:
            terminated = ~results.truncated & self.world.over
            for seat, info in enumerate(infos):
                info["action_mask"] = masks[seat]
        return (
            dict(zip(names, of_seats(jobs.rewards if jobs else results.reward, seats).tolist(), strict=True)),
            self._flags(terminated, seats),
            self._flags(results.truncated, seats),
            dict(zip(names, infos, strict=True)),
        )

    def _listed_seats(self) -> Seats:
        everyone = len(self.agents) == len(self.possible_agents)
        return None if everyone else np.array([self._seats[agent] for agent in self.agents])

    def _flags(self, flags: Array, seats: Seats) -> dict[str, bool]:
        if seats is None and 1 not in flags.tobytes():
            return self._no_flags.copy()
        return dict(zip(self.agents, of_seats(flags, seats).tolist(), strict=True))
