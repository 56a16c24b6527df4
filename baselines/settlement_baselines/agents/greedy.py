"""A player with no plan beyond the next landmark."""

import random
from collections.abc import Sequence

from settlement_env import Action, Agent, AgentState
from settlement_env.rules import STEPS, distance, favours

from .appraisal import Appraisal, products_of
from .navigation import FRONTIER, Atlas, Goal, land_for, near
from .version_1 import FOOD, WATER

_STEPS_TO_THE_UNKNOWN = 30
_WORTH_A_TURN = 0.1  # points of prosperity; for less, it would rather walk on


class GreedyAgent(Agent):
    """Takes the menu's action that adds most to its prosperity now; failing that, walks to what it needs most."""

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        super().__init__(seat_id, rng)
        self._atlas: Atlas | None = None
        self._favours: set[tuple[int | None, str]] = set()  # those done today, and for whom

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        if self._atlas is None or state.turn == 0:
            self._atlas = Atlas(state, self.rng.randrange(len(STEPS)))
            self._products = products_of(state.config)
        if state.hour == state.config.dawn_hour:
            self._favours.clear()
        self._atlas.look(state)
        if state.night and state.energy < state.energy_cost("build"):
            return Action("rest")

        if state.last and not state.last.success:
            legal_actions = [action for action in legal_actions if action.verb != state.last.action.verb]
        appraisal = Appraisal(state)
        worths = [self._worth(state, appraisal, action) for action in legal_actions]
        best = legal_actions[worths.index(max(worths))]
        if max(worths) < _WORTH_A_TURN:
            move = self._walk(state, appraisal, self._atlas)
            best = move if move in legal_actions else best
        self._favours.update((best.partner, favour) for favour in favours(state.config, best))
        return best

    def _worth(self, state: AgentState, appraisal: Appraisal, action: Action) -> float:
        """In points of prosperity, counting the danger of running out of food or water."""
        config, verb, goods = state.config, action.verb, state.spaces.RESOURCES
        if verb == "gather" and action.kind:
            resource = goods.index(action.kind)
            return appraisal.goods(resource, min(state.gather_yield(action.kind), appraisal.room[resource]))
        # At the rim of sight the menu cannot know whether a site is fit.
        if (
            verb == "build"
            and action.kind
            and action.position
            and distance(state.position, action.position) < state.sight
        ):
            gain = appraisal.durability(state.spaces.BUILDINGS.index(action.kind), config.max_durability)
            if product := self._products.get(action.kind):
                gain += appraisal.output(*product)
            for good, units in enumerate(state.building_cost(action.kind)):
                gain += appraisal.goods(good, -units)
            return gain
        if verb == "work":
            recipe = config.table.recipes[
                next(each.kind for each in state.buildings if each.position == action.position)
            ]
            changes = (recipe.makes.get(name, 0) - recipe.takes.get(name, 0) for name in goods)
            return sum(appraisal.goods(good, units) for good, units in enumerate(changes))
        if verb == "retrieve":
            return max(appraisal.relief(need, action.take[need]) for need in (FOOD, WATER))
        if action.partner is None or action.kind in ("propose_trade", "request_help"):
            return 0.0
        earned = favours(config, action).items()
        worth = appraisal.regard(sum(gain for favour, gain in earned if (action.partner, favour) not in self._favours))
        if verb == "trade":
            accepting = any(other.offer and other.offer.give == action.take for other in state.agents)
            # One deal a day with each, or two greedy agents would swap the same goods back and forth for ever.
            if (action.partner, "trade") in self._favours and not accepting:
                return 0.0
            worth += sum(appraisal.goods(each, action.take[each] - action.give[each]) for each in range(len(goods)))
        return worth

    def _walk(self, state: AgentState, appraisal: Appraisal, atlas: Atlas) -> Action:
        """Toward the landmark that offers most for the walk. Where it knows of none, it guesses the way."""
        rates: dict[Goal, float] = {}
        for resource, (name, good) in enumerate(state.config.table.goods.items()):
            if not good.found_on or appraisal.room[resource] < good.carry // 3:
                continue
            gain = appraisal.goods(resource, min(state.gather_yield(name), appraisal.room[resource]))
            for landmark in (name, "well") if resource == WATER else (name,):
                place = state.landmarks.get(landmark)
                steps = distance(state.position, place) if place else _STEPS_TO_THE_UNKNOWN
                if steps > 1:
                    goal = near(place) if place else land_for(state.config, resource)
                    rates[goal] = max(rates.get(goal, 0.0), gain / (steps + state.config.day_length // 2))
        for goal in (*sorted(rates, key=rates.__getitem__, reverse=True), FRONTIER):
            if route := atlas.route(goal):
                return route.move
        return Action()
