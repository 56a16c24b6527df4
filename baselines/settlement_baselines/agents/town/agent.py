"""The town planner: a few habits, and otherwise one job at a time, chosen for its worth per turn."""

import random
from collections.abc import Collection, Sequence
from typing import ClassVar

from settlement_env import Action, Agent, AgentState, Config, Scenario
from settlement_env.errors import unknown

from . import habits
from .chores.walking import Chore
from .jobs import gifts, making, market, upkeep, works
from .jobs.job import Pursuit
from .mind import Mind
from .temper import Temper
from .values import Values

_HABITS = (habits.sleep, habits.provide, habits.give, habits.talk)
_PURSUITS: tuple[Pursuit, ...] = (
    *(upkeep.provide, upkeep.homestead, upkeep.repair),
    *(making.produce, making.join, making.harvest),
    *(market.market, gifts.give),
    *(works.contribute, works.finish),
)
BEHAVIOURS = tuple(dict.fromkeys(each.__name__ for each in (*_HABITS, *_PURSUITS)))
_SHUNNED_FOR = 8  # turns, after a job comes to nothing
_TRIES = 4  # jobs in one turn


def is_a_town(config: Config) -> bool:
    return bool(config.table.comforts or config.table.great_works)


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
        self._job = ""
        self._chore: Chore | None = None

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        return None if is_a_town(scenario.config) else "it needs a table with comforts or great works"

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

    def _is_called_away(self, mind: Mind) -> bool:
        """By thirst or hunger, a site that is ready for its crew, or a fellow who waits."""

        def may_turn_to(job: str) -> bool:
            return self._job != job and not mind.shuns(job)

        if pressing := [need for need, share in mind.dangers.items() if share > mind.temper.alarm]:
            return all(map(may_turn_to, pressing))
        if self._job == "finish":
            return False
        if mind.site_is_ready and "finish" in self._allowed and may_turn_to("finish"):
            return True
        if mind.at_work or self._job == "join" or "join" not in self._allowed:
            return False
        return may_turn_to("join") and bool(making.summons(mind)) and any(making.join(mind, Values(mind)))

    def _choose(self, mind: Mind) -> Chore | None:
        mind.forget_the_fallen()
        values = Values(mind)
        offered = (job for pursuit in self._pursuits for job in pursuit(mind, values))
        open_jobs = [job for job in offered if job.worth > 0 and not mind.shuns(job.name)]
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
