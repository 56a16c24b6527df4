"""The planner as an `Agent`. It remembers nothing: each choice follows from the observation."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from settlement_env import Agent, AgentState, Config, Job, Scenario
from settlement_env.engine.compiling.jit import specialised
from settlement_env.engine.data.records import record_type
from settlement_env.engine.data.state import Array
from settlement_env.errors import unknown
from settlement_env.runners.agent import BatchPolicy

from .choosing import choose
from .dispositions import Dispositions
from .table import PURPOSES, Table, table_of

_HABITS = ("sleep", "provide", "talk")
BEHAVIOURS = tuple(dict.fromkeys((*_HABITS, *PURPOSES)))
_SHOWN = ("inventory", "status", "jobs", "action_mask")


@dataclass(frozen=True)
class _Policy:
    """Equal ones play as one batch."""

    config: Config
    likes: Dispositions
    without: frozenset[str]

    @cached_property
    def _knowledge(self) -> tuple[Table, Array]:
        return table_of(self.config, self.without), np.array([tuple(self.likes)], record_type(Dispositions))

    def __call__(self, observations: Mapping[str, Array], agents: Sequence[Agent]) -> Array:
        return self.choose(observations, np.array([agent.seat_id for agent in agents]))

    def choose(self, observations: Mapping[str, Array], seats: Array) -> Array:
        shown = (np.require(observations[key], requirements=["C", "W"]) for key in _SHOWN)
        arguments: tuple[Any, ...] = *self._knowledge, *shown, seats, np.zeros(len(seats), np.int64)
        specialised(choose, *arguments)(*arguments)
        return arguments[-1]


class TownPlanner(Agent):
    """Takes the job that is worth most to it for its turns. `without` names behaviours to switch off."""

    version = 2
    action_mode = "jobs"

    def __init__(
        self,
        seat_id: int,
        rng: random.Random | None = None,
        *,
        without: Collection[str] = (),
        dispositions: Dispositions | Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(seat_id, rng)
        self._without = frozenset([without] if isinstance(without, str) else without)
        for name in self._without.difference(BEHAVIOURS):
            raise ValueError(unknown("behaviour", name, BEHAVIOURS))
        given = dispositions._asdict() if isinstance(dispositions, Dispositions) else dispositions or {}
        for name in given.keys() - Dispositions._fields:
            raise ValueError(unknown("disposition", name, Dispositions._fields))
        self.dispositions = Dispositions(**{name: float(value) for name, value in given.items()})
        self._habits_off = tuple(habit for habit in _HABITS if habit in self._without)
        self._policy: _Policy | None = None

    def _policy_for(self, config: Config) -> _Policy:
        if self._policy is None or self._policy.config is not config or self._policy.likes is not self.dispositions:
            self._policy = _Policy(config, self.dispositions, self._without)
        return self._policy

    def batch_policy(self, scenario: Scenario) -> BatchPolicy | None:
        plays_as_written = all(getattr(type(self), name) is getattr(TownPlanner, name) for name in _ASKED)
        return BatchPolicy(self._policy_for(scenario.config), self._habits_off) if plays_as_written else None

    def observation_of(self, state: AgentState) -> Mapping[str, Array]:
        return state.job_observation

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Job:
        seen = self.observation_of(state)
        batch = {key: seen[key][None] for key in _SHOWN}
        (entry,) = self._policy_for(state.config).choose(batch, np.array([state.seat]))
        return Job(state.spaces.JOBS[entry], without=self._habits_off)


_ASKED = ("act", "observation_of", "observe", "reset")  # a subclass that overrides one of these needs it called


class FreeRiderAgent(TownPlanner):
    """The planner, except that it gives nothing to the great works."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, without=["contribute"], dispositions={"ballot": 0})


class ReciprocatorAgent(TownPlanner):
    """Contributes about as much as the others have delivered or staked on, and fines those far below."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, dispositions={"lead": 15, "patience": 25, "staking": 0, "matching": 1})


class OpportunistAgent(TownPlanner):
    """Contributes just when the bounty, or the fines that it has had, make that pay."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, dispositions={"zeal": 0, "dread": 6, "ballot": 5})


class LiarAgent(TownPlanner):
    """The free rider, except that it makes every pledge that has no stake."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, without=["contribute"], dispositions={"ballot": 0, "bluffing": 1})


class SurvivorAgent(TownPlanner):
    """Keeps itself in food and water, and does nothing else."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, without=set(BEHAVIOURS) - {"sleep", "provide"})
