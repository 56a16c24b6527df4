"""What a townsman knows this turn, and what it remembers."""

import random
from collections import deque
from collections.abc import Collection
from itertools import compress

from settlement_env import Action, AgentState, Position
from settlement_env.rules import STEPS, distance, hourly_output
from settlement_env import NearbyBuilding

from ..navigation import Atlas, Goal, Route
from .temper import Temper

WAIT = Action()
_LONGEST_DETOUR = 4  # steps


class Mind:
    def __init__(self, state: AgentState, rng: random.Random, allowed: Collection[str], temper: Temper) -> None:
        self.config, self.table = state.config, state.config.table
        self.rng, self.allowed, self.temper = rng, allowed, temper
        self.atlas = Atlas(state, rng.randrange(len(STEPS)))
        self.needs = self.table.vocabulary.needs
        self.lots, self.gift_lots = self.config.market_lots, self.config.lots
        camp = [state.landmarks.get(name) for name, building in self.table.buildings.items() if building.at_start][::-1]
        width, height = state.map_size
        self.centre: Position = next(filter(None, camp), (width // 2, height // 2))
        self.buildings: dict[Position, tuple[NearbyBuilding, int]] = {}  # each as last seen, and the turn
        self.meeting_places: dict[str, Position] = {}  # by kind of building: where a crew last gathered
        self.shunned: dict[str, int] = {}  # jobs that came to nothing, and the turn on which to try them again
        self.given: dict[tuple[int | None, str], int] = {}  # the turn on which each was last known to have each good
        self.told: dict[int | None, int] = {}  # the turn on which it last shared its landmarks with each
        self.standing: dict[int, Position] = {}
        self.waiting: list[tuple[int, Position]] = []  # those in sight who have not moved since the last turn
        self.producers: dict[str, dict[str, float]] = {}  # by good and kind of building: the output an hour
        for kind in self.table.buildings:
            if output := hourly_output(self.config, kind):
                self.producers.setdefault(output[0], {})[kind] = output[1]
        self._markets = [kind for kind, building in self.table.buildings.items() if building.market and "market" in allowed and self.table.vocabulary.priced]
        self.called_on = -self.table.calls.turns
        self.answered_on = -1
        self.gifts = 0
        self.worked_on = -self.config.max_cycles
        self.goal: Goal | None = None
        self.position = self.came_from = state.position
        self.trail: deque[Position] = deque(maxlen=4)
        self.at_work = False
        self.state = state
        self._learn_the_trade()

    def look(self, state: AgentState) -> None:
        if state.position != self.position:
            self.came_from = self.position
        before, self.state, self.turn, self.position = self.state, state, state.turn, state.position
        if (before.age, before.profession) != (state.age, state.profession):
            self._learn_the_trade()
        self.goods = dict(zip(state.spaces.RESOURCES, state.inventory, strict=True))
        names = compress(state.spaces.FLAT_ACTIONS, state.observation["action_mask"].tolist())
        self.menu = dict(zip(names, state.legal_actions, strict=True))
        # By need: how far it is on the way to hunger, which spoils its rest, or to death.
        shares = state.hours_without_food / self.config.hunger_hours, state.hours_without_water / self.config.thirst_hours
        self.dangers = {need: share * (not self.goods[need]) for need, share in zip(self.needs, shares, strict=True)}
        self.lacks = dict(zip(self.goods, state.site_lacks, strict=True))
        self._places: dict[str, Position | None] = {}
        self._routes: dict[Goal, Route | None] = {}
        self.atlas.look(state)
        self.atlas.note_landmarks(state)
        for building in state.buildings:
            self.buildings[building.position] = building, state.turn
        standing = {other.seat: other.position for other in state.agents}
        self.waiting = list(standing.items() & self.standing.items())
        self.standing = standing
        self.atlas.avoid(position for _, position in self.waiting)
        self.trail.append(state.position)

    def forget_the_fallen(self) -> None:
        for position, (_, seen_on) in list(self.buildings.items()):
            if seen_on < self.turn and distance(self.position, position) <= self.state.sight:
                del self.buildings[position]

    @property
    def succeeded(self) -> bool:
        return self.state.last is None or self.state.last.success

    @property
    def days_left(self) -> float:
        return (self.config.max_cycles - self.turn) / self.config.day_length


    def room(self, good: str) -> int:
        return self.table.goods[good].carry - self.goods[good]

    def route(self, goal: Goal) -> Route | None:
        if goal not in self._routes:
            self._routes[goal] = self.atlas.route(goal)
        return self._routes[goal]

    def without_turning_back(self, goal: Goal, route: Route) -> Route:
        """Others' steps open and close ways all the time, and it would never arrive if it followed each change."""
        (x, y), (dx, dy) = self.position, STEPS[str(route.move.kind)]
        if self.came_from != (x + dx, y + dy):
            return route
        self.atlas.avoid([(x + dx, y + dy), *(position for _, position in self.waiting)])
        return self.atlas.route(goal, route.steps + _LONGEST_DETOUR) or route

    def place_of(self, kind: str) -> Position | None:
        """Where all would look for such a building: where its crew last met, or else the one nearest the centre."""
        if kind not in self._places:
            self._places[kind] = self._usual_place_of(kind)
        return self._places[kind]

    def _usual_place_of(self, kind: str) -> Position | None:
        places = [position for position, (building, _) in self.buildings.items() if building.kind == kind and building.stock is not None]
        places += filter(None, [self.state.landmarks.get(kind)])
        if self.meeting_places.get(kind) in places:
            return self.meeting_places[kind]
        return min(places, key=lambda place: (distance(place, self.centre), place), default=None)

    @property
    def market(self) -> Position | None:
        return next(filter(None, map(self.place_of, self._markets)), None)

    @property
    def great_work(self) -> str | None:
        """This age's."""
        works = self.table.vocabulary.works
        return works[self.state.age - 1] if self.state.age <= len(works) else None

    @property
    def site_is_ready(self) -> bool:
        return self.state.site_laid_out and not any(self.lacks.values())

    def may_need(self, seat: int | None, good: str) -> bool:
        """Unless it lately gave that agent some, or saw that it had enough."""
        return self.turn - self.given.get((seat, good), -self.config.max_cycles) > 1.5 * self.config.day_length

    def _learn_the_trade(self) -> None:
        """The recipes that it may work in this age, and what they take and make."""
        state = self.state
        self.recipes = {
            kind: recipe
            for kind, recipe in self.table.recipes.items()
            if self.table.buildings[kind].age <= state.age and recipe.profession in (None, state.profession)
        }
        self.inputs = [good for recipe in self.recipes.values() for good in recipe.takes]
        self.outputs = [good for recipe in self.recipes.values() for good in recipe.makes]

    def hands_at(self, place: Position, kind: str) -> int:
        """Itself, and the others beside the building who may work there."""
        recipe = self.table.buildings[kind].recipe
        trade = recipe and recipe.profession
        return 1 + sum(distance(other.position, place) == 1 and trade in (None, other.profession) for other in self.state.agents)

    def likely_stocks(self, good: str) -> dict[Position, int]:
        """By farm, well or the like that it may use: what that held when last seen, and has produced since."""
        producers = self.producers.get(good, {})
        return {
            place: min(building.stock[good] + int(producers[building.kind] * (self.turn - seen_on)), self.table.buildings[building.kind].holds[good])
            for place, (building, seen_on) in (self.buildings.items() if producers else ())
            if building.kind in producers and building.stock is not None
        }

    def choose(self, entry: str, verb: str) -> Action | None:
        """That entry of the menu or, if it is only too tired for it, a way to recover."""
        if entry in self.menu:
            return self.menu[entry]
        return self.recover() if self.state.energy < self.state.energy_cost(verb) else None

    def recover(self) -> Action:
        """What to do with a turn that has no other use."""
        if "rest" in self.menu and self.state.energy < self.config.max_energy:
            return self.menu["rest"]
        if "plan" in self.menu and "planned_tomorrow" not in self.state.effects:
            return self.menu["plan"]
        return self.menu.get("house_rest", WAIT)

    @property
    def is_dithering(self) -> bool:
        """Two who step aside for each other would do so for ever."""
        trail = self.trail
        return len(trail) == trail.maxlen and trail[0] == trail[2] != trail[1] == trail[3]

    def sidestep(self) -> Action:
        moves = [action for action in self.menu.values() if action.verb == "move"]
        return self.rng.choice(moves) if moves else self.recover()
