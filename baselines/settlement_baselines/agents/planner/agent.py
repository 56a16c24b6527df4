"""The planner: a few habits, and then whichever errand pays best for the turns that it takes."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from settlement_env import Action, Agent, AgentState, Job, Scenario
from settlement_env.errors import unknown
from settlement_env.rules import nearest_on_menu
from settlement_env.runners.agent import BatchPolicy
from settlement_env.spaces import RESOURCES

from ..navigation import near
from ..town import TownPlanner
from . import company, habits, messages, survival, work
from .acquaintances import CALLS
from .labels import SUB_ACTIONS, sub_actions_of
from .mind import MEET, SEARCH, Errand, Mind
from .prices import PlannerSettings

Habit = Callable[[Mind], Action | None]
Pursuit = Callable[[Mind], Iterator[Errand]]

HABITS: tuple[Habit, ...] = (habits.sleep, habits.plan_ahead, habits.specialise, habits.study, habits.scout, habits.nap)
_ALONE = (work.gather, survival.drink, survival.eat, work.build, work.harvest, work.stockpile, work.maintain)
_TOGETHER = (
    messages.talk,
    company.give,
    company.swap,
    company.bargain,
    company.collaborate,
    company.lend_a_hand,
    company.visit,
    messages.answer,
    company.rejoin,
)
PURSUITS: tuple[Pursuit, ...] = (*_ALONE, *_TOGETHER)
# Consulted by the other behaviours: to search, to spare a deposit's last units, to use allies' buildings, and to count
# another's gain as its own.
_DISPOSITIONS = ("explore", "restraint", "share", "goodwill")

BEHAVIOURS = (*(behaviour.__name__ for behaviour in (*HABITS, *PURSUITS)), *_DISPOSITIONS)
SOCIAL = ("study", "share", *(pursuit.__name__ for pursuit in _TOGETHER))

WAIT = Action()
_PACE_MEMORY = 0.9
_LOST_FOR = 6  # turns before it looks again for a goal that it found no way to


class PlannerAgent(Agent):
    """Plays from its own sight and memory.

    `without` names behaviours to switch off, and `forbid` action types or sub-actions that it may not use.
    Under any table but that of rules version 1, it hands over to a `TownPlanner`.
    """

    settings: ClassVar[PlannerSettings] = PlannerSettings()

    def __init__(
        self,
        seat_id: int,
        rng: random.Random | None = None,
        *,
        without: Collection[str] = (),
        forbid: Collection[str] = (),
    ) -> None:
        super().__init__(seat_id, rng)
        without, forbid = ([names] if isinstance(names, str) else list(names) for names in (without, forbid))
        for name in without:
            if name not in BEHAVIOURS:
                raise ValueError(unknown("behaviour", name, BEHAVIOURS))
        self._habits = [habit for habit in HABITS if habit.__name__ not in without]
        self._pursuits = [pursuit for pursuit in PURSUITS if pursuit.__name__ not in without]
        self._allowed = frozenset((*SUB_ACTIONS, *BEHAVIOURS)) - sub_actions_of(forbid) - set(without)
        self._settings = replace(self.settings, altruism=0.0) if "goodwill" in without else self.settings
        self._mind: Mind | None = None
        self._in_town = None if without or forbid else TownPlanner(seat_id, self.rng)

    @classmethod
    def version_in(cls, scenario: Scenario) -> int:
        return cls.version if scenario.config.table.of_version_1 else TownPlanner.version

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        if scenario.config.table.of_version_1 or self._in_town:
            return None
        return "`without` and `forbid` are for rules version 1; use TownPlanner(without=...)"

    def batch_policy(self, scenario: Scenario) -> BatchPolicy | None:
        hands_over = type(self) in (PlannerAgent, MenuPlanner) and not scenario.config.table.of_version_1
        return self._in_town.batch_policy(scenario) if self._in_town and hands_over else None

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._mind = None

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action | Job:
        if self._in_town and not state.config.table.of_version_1:
            return self._in_town.act(state, legal_actions)
        if self._mind is None or state.turn == 0:
            self._mind = Mind(state, self.rng, self._allowed, self._settings)
        mind = self._mind
        mind.look(state)
        mind.last_action = self._by_habit(mind) or _carry_on(mind) or self._by_weighing(mind)
        return mind.last_action

    def _by_habit(self, mind: Mind) -> Action | None:
        for habit in () if mind.parched else self._habits:
            if action := habit(mind):
                return action
        return None

    def _by_weighing(self, mind: Mind) -> Action:
        mind.appraise()
        errands = [errand for pursuit in self._pursuits for errand in pursuit(mind) if errand.worth > 0]
        if mind.errand and mind.errand.goal and mind.walking:
            errands = [_favoured(mind, errand) if errand.action == mind.errand.action else errand for errand in errands]
        errands.sort(key=lambda errand: errand.worth / errand.turns, reverse=True)
        action, mind.errand, rate = _best_step(mind, errands)
        mind.weighed_on, mind.landmarks_known = mind.state.turn, len(mind.state.landmarks)
        mind.walking = action.verb == "move"
        mind.pace += (1 - _PACE_MEMORY) * (rate - mind.pace)
        if action is not WAIT and mind.can(action.verb):
            return action
        if recovery := habits.recover(mind):
            return recovery
        light = [errand for errand in errands if mind.can(errand.action.verb) and _is_at_hand(mind, errand)]
        return _best_step(mind, light)[0]


class MenuPlanner(PlannerAgent):
    """The planner, held to PPO's actions: it takes the entry of the flat menu that is nearest to its choice."""

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action | Job:
        wanted = super().act(state, legal_actions)
        if isinstance(wanted, Job) or wanted._replace(message="") in state.legal_actions:
            return wanted
        return nearest_on_menu(wanted, state.legal_actions)


def _is_at_hand(mind: Mind, errand: Errand) -> bool:
    return errand.goal is None or mind.atlas.route(errand.goal, 0) is not None


def _favoured(mind: Mind, errand: Errand) -> Errand:
    """A walk that it has begun counts for more, or it would dither between two goals."""
    same = mind.errand and errand.goal == mind.errand.goal
    return errand._replace(worth=errand.worth * mind.settings.persistence) if same else errand


def _carry_on(mind: Mind) -> Action | None:
    """The next step of a walk or the next load from a deposit, for a few turns between second thoughts."""
    state, errand, last = mind.state, mind.errand, mind.last_action
    if not errand or not errand.goal or not mind.can(last.verb):
        return None
    # Those whom it is meeting move, and those who call want an answer.
    if any(errand.action is MEET or other.said in CALLS for other in state.agents):
        return None
    searching = errand.action is SEARCH and len(state.landmarks) == mind.landmarks_known
    if state.turn - mind.weighed_on >= (mind.settings.search_resolve if searching else mind.settings.resolve):
        return None
    route = mind.atlas.route(errand.goal, mind.config.day_length) if last.verb in ("move", "gather") else None
    if route and route.steps:
        return route.move if last.verb == "move" else None
    if route and errand.action.verb == "gather" and mind.can("gather"):
        resource = RESOURCES.index(str(errand.action.kind))
        if state.inventory[resource] + mind.yields[resource] <= mind.config.carry_limit:
            return errand.action._replace(position=route.target)
    return None


def _best_step(mind: Mind, errands: list[Errand]) -> tuple[Action, Errand | None, float]:
    """The next action of the errand with the best worth per turn, walking included, and that rate.

    The errands come best first as if no walk were needed, so each is searched only as far as it could still win.
    """
    best, chosen, best_rate, step_turns = WAIT, None, 0.0, mind.settings.step_turns
    for errand in errands:
        worth, turns, action, goal = errand
        if worth <= best_rate * turns:
            break
        if goal is not None:
            in_time = mind.turns_left - 1 if "move" in mind.allowed else 0
            most_steps = min(in_time, int((worth / best_rate - turns) / step_turns)) if best_rate else in_time
            route = mind.atlas.route(goal, most_steps)
            if route is None:
                if most_steps >= min(in_time, mind.config.day_length):
                    mind.lost_until[goal] = mind.state.turn + _LOST_FOR
                continue
            if route.steps:
                if action is SEARCH:
                    errand = errand._replace(goal=near(route.target, mind.config.night_sight // 2))
                # A route ends on a building site, but it need only come within range of one.
                steps = max(route.steps - mind.config.build_range + 1, 1) if action.verb == "build" else route.steps
                action, turns = route.move, turns + steps * step_turns
            elif action.verb == "wait":
                continue
            elif action.position is None and action.partner is None:
                action = action._replace(position=route.target)
        if worth > best_rate * turns:
            best, chosen, best_rate = action, errand, worth / turns
    return best, chosen, best_rate
