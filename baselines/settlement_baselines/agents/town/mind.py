"""What a townsman knows this turn, and what it remembers."""

import random
from collections import deque
from collections.abc import Collection
from itertools import compress

from settlement_env import Action, AgentState, NearbyBuilding, Position
from settlement_env.rules import STEPS, distance, hourly_output

from ..navigation import Atlas, Goal, Route
from .temper import Temper

WAIT = Action()
_LONGEST_DETOUR = 4  # steps


class Mind:
    def __init__(self, state: AgentState, rng: random.Random, allowed: Collection[str], temper: Temper) -> None:
        self.config, self.table, self.state = state.config, state.config.table, state
        self.rng, self.allowed, self.temper = rng, allowed, temper
        self._read_the_table()
        self._learn_the_trade()

        camp = [state.landmarks.get(name) for name, building in self.table.buildings.items() if building.at_start]
        width, height = state.map_size
        self.centre: Position = next(filter(None, reversed(camp)), (width // 2, height // 2))
        self.atlas = Atlas(state, rng.randrange(len(STEPS)))
        self.buildings: dict[Position, tuple[NearbyBuilding, int]] = {}  # each as last seen, and the turn
        self.meeting_places: dict[str, Position] = {}  # by kind of building: where a crew last gathered

        self.given: dict[tuple[int | None, str], int] = {}  # the turn on which each was last known to have each good
        self.told: dict[int | None, int] = {}  # the turn on which it last shared its landmarks with each
        self.waiting: list[tuple[int, Position]] = []  # those in sight who have not moved since the last turn
        self._others: dict[int, Position] = {}

        self.shunned: dict[str, int] = {}  # jobs that came to nothing, and the turn on which to try them again
        self.called_on = self.answered_on = self.worked_on = -self.config.max_cycles
        self.gifts = 0
        self.at_work = False
        self.goal: Goal | None = None  # of its last step
        self.position = self._came_from = state.position
        self._trail: deque[Position] = deque(maxlen=4)

    def _read_the_table(self) -> None:
        table = self.table
        self.needs = table.vocabulary.needs
        self.ids = {good: code for code, good in enumerate(table.goods)}
        self.lots, self.gift_lots = self.config.market_lots, self.config.lots
        self.producers: dict[str, dict[str, float]] = {}  # by good and kind of building: the output an hour
        for kind in table.buildings:
            if output := hourly_output(self.config, kind):
                self.producers.setdefault(output[0], {})[kind] = output[1]
        uses_markets = "market" in self.allowed and table.vocabulary.priced
        self._markets = [kind for kind, building in table.buildings.items() if building.market and uses_markets]

    def look(self, state: AgentState) -> None:
        if state.position != self.position:
            self._came_from = self.position
        before, self.state, self.turn, self.position = self.state, state, state.turn, state.position
        if (before.age, before.profession) != (state.age, state.profession):
            self._learn_the_trade()
        self.goods = dict(zip(state.spaces.RESOURCES, state.inventory, strict=True))
        names = compress(state.spaces.FLAT_ACTIONS, state.observation["action_mask"].tolist())
        self.menu = dict(zip(names, state.legal_actions, strict=True))
        # By need: how far it is on the way to hunger, which spoils its rest, or to death.
        shares = (
            state.hours_without_food / self.config.hunger_hours,
            state.hours_without_water / self.config.thirst_hours,
        )
        self.dangers = {need: share * (not self.goods[need]) for need, share in zip(self.needs, shares, strict=True)}
        self.lacks = dict(zip(self.goods, state.site_lacks, strict=True))
        self._places: dict[str, Position | None] = {}
        self._routes: dict[Goal, Route | None] = {}
        self.atlas.look(state)
        self.atlas.note_landmarks(state)
        for building in state.buildings:
            self.buildings[building.position] = building, state.turn
        standing = {other.seat: other.position for other in state.agents}
        self.waiting = [(seat, place) for seat, place in standing.items() if self._others.get(seat) == place]
        self._others = standing
        self.atlas.avoid(position for _, position in self.waiting)
        self._trail.append(state.position)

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

    def shuns(self, job: str) -> bool:
        return self.turn < self.shunned.get(job, 0)

    def room(self, good: str) -> int:
        return self.table.goods[good].carry - self.goods[good]

    def route(self, goal: Goal) -> Route | None:
        if goal not in self._routes:
            self._routes[goal] = self.atlas.route(goal)
        return self._routes[goal]

    def without_turning_back(self, goal: Goal, route: Route) -> Route:
        """Others' steps open and close ways all the time, and it would never arrive if it followed each change."""
        (x, y), (dx, dy) = self.position, STEPS[str(route.move.kind)]
        if self._came_from != (x + dx, y + dy):
            return route
        self.atlas.avoid([(x + dx, y + dy), *(position for _, position in self.waiting)])
        return self.atlas.route(goal, route.steps + _LONGEST_DETOUR) or route

    def place_of(self, kind: str) -> Position | None:
        """Where all would look for such a building: where its crew last met, or else the one nearest the centre."""
        if kind not in self._places:
            self._places[kind] = self._usual_place_of(kind)
        return self._places[kind]

    def _usual_place_of(self, kind: str) -> Position | None:
        places = [
            position
            for position, (building, _) in self.buildings.items()
            if building.kind == kind and building.stock is not None
        ]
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
        trade = recipe.profession if recipe else None
        return 1 + sum(
            distance(other.position, place) == 1 and trade in (None, other.profession) for other in self.state.agents
        )

    def likely_stocks(self, good: str) -> dict[Position, int]:
        """By farm, well or the like that it may use: what that held when last seen, and has produced since."""
        producers, stocks = self.producers.get(good, {}), {}
        for place, (building, seen_on) in self.buildings.items() if producers else ():
            if building.kind in producers and building.stock is not None:
                stock = building.stock[self.ids[good]] + int(producers[building.kind] * (self.turn - seen_on))
                stocks[place] = min(stock, self.table.buildings[building.kind].holds[good])
        return stocks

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
        trail = self._trail
        return len(trail) == trail.maxlen and trail[0] == trail[2] != trail[1] == trail[3]

    def sidestep(self) -> Action:
        moves = [action for action in self.menu.values() if action.verb == "move"]
        return self.rng.choice(moves) if moves else self.recover()
