"""The town planner: a few habits, and otherwise one job at a time, chosen for its worth per turn."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import ClassVar

from settlement_env import Action, Agent, AgentState, Scenario
from settlement_env.errors import unknown

from . import habits, jobs
from .chores import Chore
from .jobs import Job
from .mind import Mind
from .temper import Temper
from .values import Values

Pursuit = Callable[[Mind, Values], Iterator[Job]]

_HABITS = (habits.sleep, habits.provide, habits.give, habits.talk)
_PURSUITS: tuple[Pursuit, ...] = (
    jobs.provide,
    jobs.homestead,
    jobs.produce,
    jobs.join,
    jobs.harvest,
    jobs.shop,
    jobs.contribute,
    jobs.finish,
    jobs.repair,
    jobs.give,
)
BEHAVIOURS = tuple(dict.fromkeys((*(each.__name__ for each in (*_HABITS, *_PURSUITS)), "market")))
_SHUNNED_FOR = 8  # turns, after a job comes to nothing
_TRIES = 4  # jobs in one turn


class TownPlanner(Agent):
    """Reads the table, and plays from its own sight and memory. `without` names behaviours to switch off."""

    temper: ClassVar[Temper] = Temper()

    def __init__(self, seat_id: int, rng: random.Random | None = None, *, without: Collection[str] = ()) -> None:
        super().__init__(seat_id, rng)
        without = [without] if isinstance(without, str) else list(without)
        for name in without:
            if name not in BEHAVIOURS:
                raise ValueError(unknown("behaviour", name, BEHAVIOURS))
        self._allowed = frozenset(BEHAVIOURS) - set(without)
        self._habits = [habit for habit in _HABITS if habit.__name__ in self._allowed]
        self._pursuits = [pursuit for pursuit in _PURSUITS if pursuit.__name__ in self._allowed]
        self._mind: Mind | None = None
        self._job, self._chore = "", None

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        table = scenario.config.table
        return None if table.comforts or table.great_works else "it needs a table with comforts or great works"

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._mind = None

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        if self._mind is None or state.turn == 0:
            self._mind, self._chore = Mind(state, self.rng, self._allowed, self.temper), None
        mind = self._mind
        mind.look(state)
        for habit in self._habits:
            if action := habit(mind):
                return action
        if self._chore and self._is_called_away(mind):
            self._chore, mind.at_work = None, False
        for _ in range(_TRIES):
            self._chore = self._chore or self._choose(mind)
            if not self._chore:
                break
            try:
                return next(self._chore)
            except StopIteration as end:
                if not end.value:
                    mind.shunned[self._job] = mind.turn + _SHUNNED_FOR
                self._chore = None
        return mind.recover()

    def explain(self) -> dict[str, str] | None:
        return None

    def _is_called_away(self, mind: Mind) -> bool:
        """By thirst, a site that is ready for its crew, or a fellow who waits."""
        open_to = lambda job: self._job != job and mind.shunned.get(job, 0) <= mind.turn
        if pressing := [need for need, share in mind.dangers.items() if share > mind.temper.alarm]:
            return all(map(open_to, pressing))
        if self._job == "finish":
            return False
        if mind.site_is_ready and "finish" in self._allowed and open_to("finish"):
            return True
        if mind.at_work or self._job.startswith("join") or "join" not in self._allowed:
            return False
        summons = jobs._summons(mind)
        if not summons or not open_to(f"join {summons[0]}"):
            return False
        return any(jobs.join(mind, Values(mind)))

    def _choose(self, mind: Mind) -> Chore | None:
        mind.forget_the_fallen()
        values = Values(mind)
        offered = (job for pursuit in self._pursuits for job in pursuit(mind, values))
        open_jobs = [job for job in offered if job.worth > 0 and mind.shunned.get(job.name, 0) <= mind.turn]
        if not open_jobs:
            return None
        job = max(open_jobs, key=lambda job: job.worth / job.turns)
        self._job = job.name
        return job.chore()


class FreeRiderAgent(TownPlanner):
    """The town planner, except that it gives nothing to the great works."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, without=["contribute"])


class SurvivorAgent(TownPlanner):
    """Keeps itself in food and water, and does nothing else. It plays any table."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng, without=set(BEHAVIOURS) - {"sleep", "provide"})

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        return None
