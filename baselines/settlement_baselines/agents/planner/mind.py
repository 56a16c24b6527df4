"""All that a planner knows and remembers, and the errands that its behaviours propose."""

import random
from typing import NamedTuple

from settlement_env import Action, AgentState, NearbyAgent
from settlement_env.rules import favours
from settlement_env.spaces import BUILDINGS, DIRECTIONS, RESOURCES, STATUS_FIELDS

from ..navigation import Atlas, Goal
from .acquaintances import Acquaintances
from .estate import Estate
from .prices import PlannerSettings, Prices

_SKILLS = slice(STATUS_FIELDS.index("skill_builder"), STATUS_FIELDS.index("skill_explorer") + 1)

# Stand in for the action of an errand that is only to get somewhere.
SEARCH, MEET = Action("wait", "search"), Action("wait", "meet")


class Errand(NamedTuple):
    """Something to walk to and do."""

    worth: float  # in points of prosperity
    turns: float  # that it takes on arrival
    action: Action  # aimed at the goal's target if it needs a position and has none
    goal: Goal | None = None  # None if it can be done from here


class Mind:
    def __init__(
        self, state: AgentState, rng: random.Random, allowed: frozenset[str], settings: PlannerSettings
    ) -> None:
        self.config = state.config
        self.settings = settings
        self.allowed = allowed  # the sub-actions and behaviours that it may use
        self.atlas = Atlas(state, rng.randrange(len(DIRECTIONS)))
        self.estate = Estate(state.config, "share" in allowed)
        self.acquaintances = Acquaintances()
        self.bent = rng.random()  # settles its calling, so that copies of one planner differ
        self.lost_until: dict[Goal, int] = {}  # goals that it found no way to, and when to look again
        self.last_action = Action()
        self.pace = 0.0  # what its turns have been worth of late
        self.errand: Errand | None = None  # the one in hand
        self.weighed_on = 0  # the turn when it chose that
        self.landmarks_known = 0  # on that turn
        self.walking = False
        self.wary_until = 0  # of building at the rim of sight
        self.searched = 0  # steps taken in search since it last learnt of a landmark
        self._skills = b""

    def look(self, state: AgentState) -> None:
        self.state = state
        if len(state.landmarks) > self.landmarks_known:
            self.searched = 0
        elif self.walking and self.errand and self.errand.action is SEARCH:
            self.searched += 1
        self.atlas.look(state)
        if state.turn == 0 or any(other.said for other in state.agents):
            self.atlas.note_landmarks(state)
        self.estate.note(state, self.last_action)
        self.acquaintances.look(state, self.last_action)
        action = self.last_action
        if action.verb == "build" and state.last and not state.last.success:
            self.wary_until = state.turn + self.config.day_length // 4
        if (action.partner is not None or action.verb == "maintain") and state.last and state.last.success:
            if action.partner is None:
                self.acquaintances.count(self.estate.owner_at(action.position), ["repair"])
            elif state.hour != self.config.dawn_hour:
                self.acquaintances.count(action.partner, favours(self.config, action))
        self.turns_left = self.config.max_cycles - state.turn

    def appraise(self) -> None:
        """Set prices for this turn. It is the dear part of thinking, so is skipped in the middle of an errand."""
        state = self.state
        skills = state.observation["status"][_SKILLS].tobytes()
        if skills != self._skills:
            self._skills = skills
            self.yields = [state.gather_yield(name) for name in RESOURCES]
            self._costs = {kind: state.building_cost(kind) for kind in BUILDINGS if kind in self.allowed}
        self.estate.look(state)
        self.prices = Prices(state, self.estate, self._costs, self.allowed, self.settings)

    @property
    def parched(self) -> bool:
        return self.config.thirst_hours - self.state.hours_without_water < self.config.day_length // 3

    def can(self, verb: str) -> bool:
        """Whether it has the energy now."""
        return self.state.energy >= self.state.energy_cost(verb)

    def my_turn_with(self, other: NearbyAgent) -> bool:
        """Two planners take turns to start a thing that both want, or each would repeat or undo the other's."""
        return (self.state.turn + (self.state.seat < other.seat)) % 2 == 0

    def reach(self, cells: int) -> int:
        return min(cells, self.state.sight)
