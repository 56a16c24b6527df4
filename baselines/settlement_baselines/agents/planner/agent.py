"""The planner: a few habits, and then whichever errand pays best for the turns that it takes."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import ClassVar

from settlement_env import Action, Agent, AgentState
from settlement_env.action import WAIT
from settlement_env.errors import unknown

from ..navigation import FRONTIER
from . import company, habits, work
from .labels import SUB_ACTIONS, sub_actions_of
from .mind import Errand, Mind
from .prices import Temper

Habit = Callable[[Mind], Action | None]
Pursuit = Callable[[Mind], Iterator[Errand]]

HABITS: tuple[Habit, ...] = (habits.sleep, habits.plan_ahead, habits.specialise, habits.study, habits.scout)
PURSUITS: tuple[Pursuit, ...] = (
    *(work.gather, work.build, work.harvest, work.stockpile, work.maintain),
    *(company.talk, company.give, company.swap, company.collaborate, company.lend_a_hand, company.visit),
)
BEHAVIOURS = (*(behaviour.__name__ for behaviour in (*HABITS, *PURSUITS)), "explore", "restraint")

_PACE_MEMORY = 0.9
_LOST_FOR = 6  # turns before it looks again for a goal that it found no way to


class PlannerAgent(Agent):
    """Plays from its own sight and memory.

    `without` names behaviours to switch off, and `forbid` action types or sub-actions that it may not use.
    """

    habits: ClassVar[tuple[Habit, ...]] = HABITS
    pursuits: ClassVar[tuple[Pursuit, ...]] = PURSUITS
    temper: ClassVar[Temper] = Temper()

    def __init__(
        self,
        seat_id: int,
        rng: random.Random | None = None,
        *,
        without: Collection[str] = (),
        forbid: Collection[str] = (),
    ) -> None:
        super().__init__(seat_id, rng)
        for name in without:
            if name not in BEHAVIOURS:
                raise ValueError(unknown("behaviour", name, BEHAVIOURS))
        self._habits = [habit for habit in self.habits if habit.__name__ not in without]
        self._pursuits = [pursuit for pursuit in self.pursuits if pursuit.__name__ not in without]
        self._allowed = frozenset(SUB_ACTIONS) - sub_actions_of(forbid) | {"explore", "restraint"} - set(without)
        self._mind: Mind | None = None

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._mind = None

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        if self._mind is None or state.turn == 0:
            self._mind = Mind(state, self.rng, self._allowed, self.temper)
        mind = self._mind
        mind.look(state)
        mind.last_action = self._by_habit(mind) or self._by_weighing(mind)
        return mind.last_action

    def _by_habit(self, mind: Mind) -> Action | None:
        for habit in self._habits:
            if action := habit(mind):
                return action
        return None

    def _by_weighing(self, mind: Mind) -> Action:
        errands = [errand for pursuit in self._pursuits for errand in pursuit(mind) if errand.worth > 0]
        errands.sort(key=lambda errand: errand.worth / errand.turns, reverse=True)
        action, rate = _best_step(mind, errands)
        mind.pace += (1 - _PACE_MEMORY) * (rate - mind.pace)
        if action is not WAIT and mind.can(action.verb):
            return action
        if recovery := habits.recover(mind):
            return recovery
        light = [errand for errand in errands if errand.goal is None and errand.action and mind.can(errand.action.verb)]
        return _best_step(mind, light)[0]


def _best_step(mind: Mind, errands: list[Errand]) -> tuple[Action, float]:
    """The next action of the errand with the best worth per turn, walking included, and that rate.

    The errands come best first as if no walk were needed, so each is searched only as far as it could still win.
    """
    best, best_rate, step_turns = WAIT, 0.0, mind.temper.step_turns
    mind.exploring = False
    for worth, turns, action, goal in errands:
        if worth <= best_rate * turns:
            break
        if goal is not None:
            in_time = mind.prices.turns_left - 1 if "move" in mind.allowed else 0
            most_steps = min(in_time, int((worth / best_rate - turns) / step_turns)) if best_rate else in_time
            route = mind.atlas.route(goal, most_steps)
            if route is None:
                if most_steps >= min(in_time, mind.config.day_length):
                    mind.lost_until[goal] = mind.state.turn + _LOST_FOR
                continue
            if route.steps:
                action, turns = route.move, turns + route.steps * step_turns
            elif action and action.position is None and action.partner is None:
                action = action._replace(position=route.target)
        if action and worth > best_rate * turns:
            best, best_rate, mind.exploring = action, worth / turns, goal == FRONTIER
    return best, best_rate
