"""What things are worth to a planner: what they will add to its prosperity when the episode ends."""

from dataclasses import dataclass
from typing import NamedTuple

from settlement_env import AgentState, Config, Goods
from settlement_env.spaces import BUILDINGS

from ..appraisal import Appraisal
from ..version_1 import FOOD, STONE, WATER, WOOD
from .estate import Estate


@dataclass(frozen=True)
class PlannerSettings:
    """The planner's rules of thumb, found by trial."""

    # How many of each pillar's scale it expects to add yet, at the start. Prices are set at those levels.
    wealth_outlook: float = 1.3
    stability_outlook: float = 1.2
    harmony_outlook: float = 3.0
    unsettled_outlook: float = 8.0  # more harmony, while it has no farm or no well
    output_outlook: float = 1.0

    patience: float = 1.2  # how many times over it counts the wear to come, since it could build later
    material_share: float = 0.3  # of the best building's worth that its wood and stone have, in hand
    balance_share: float = 0.3  # more for those matched by the other material
    store_share: float = 0.8  # of their worth, for making room to gather as many again
    storage_share: float = 0.65  # of a load's worth, for having somewhere to put it
    shelter: float = 10.0  # points for a house at hand to rest in, where days are tiring
    larder: float = 0.06  # points for a unit of food or water that it would otherwise have to come back for

    step_turns: float = 1.15  # what a step costs, in turns
    resolve: int = 3  # turns for which it keeps to an errand without a second thought
    search_resolve: int = 8  # the same for a search that has found nothing
    persistence: float = 1.4  # how many times as much a walk is worth once begun
    search_turns: float = 12.0  # expected until a resource is found
    doubt: float = 0.5  # turns more for each that it has searched in vain

    loneliness: float = 0.5  # of the days left, that it expects to spend with whomever it finds
    altruism: float = 1.0  # the weight of another's gain beside its own
    visit_share: float = 0.5  # of a meeting's worth, for someone out of sight
    hope: float = 0.2  # the chance that a call is answered
    recall: int = 12  # turns before it calls the same agent again
    hungry_plea: float = 0.7  # of the hours until it is hungry, after which it asks for food
    thirsty_plea: float = 0.5  # of the hours until it dies, after which it asks for water
    news: float = 2.0  # points that each landmark is worth to someone who lacks it
    news_days: float = 2.5  # after which everyone is taken to have found their own

    sparse: float = 0.015  # the density below which it begins as an explorer
    explorers: float = 0.4  # the share of planners that stay explorers there
    farmers: float = 0.5  # the share of planners that are farmers where all food must be gathered


class Project(NamedTuple):
    kind: str
    worth: float  # net of its materials
    wood: int
    stone: int


def days_are_tiring(config: Config) -> bool:
    """Whether a day of walking and gathering takes more energy than a night's rest and the day's meals give."""
    hours = config.dusk_hour - config.dawn_hour
    spent = hours * (config.move_energy + config.gather_energy) / 2
    return spent > config.max_energy + hours // config.meal_interval * config.meal_energy


def harvests_sustain(config: Config) -> bool:
    """Whether a farm or a well yields often enough to live on."""
    return config.production_interval < min(config.hunger_hours, config.thirst_hours)


class Prices(Appraisal):
    def __init__(
        self,
        state: AgentState,
        estate: Estate,
        costs: dict[str, Goods],
        allowed: frozenset[str],
        settings: PlannerSettings,
    ) -> None:
        super().__init__(state)
        config = self.config
        self._settings = settings
        to_come = self.turns_left / config.max_cycles
        more_wealth = settings.wealth_outlook * config.wealth_scale * to_come
        more_durability = settings.stability_outlook * config.stability_scale * to_come
        self.wealth = [
            held + kept + more_wealth for held, kept in zip(state.inventory, estate.final_stock, strict=True)
        ]
        self.stability = [durability + more_durability for durability in estate.final_durability]
        self._to_forage = {}  # the meals to come that its buildings will not supply
        for need, kind in ((FOOD, "farm"), (WATER, "well")):
            made = len(estate.own[kind]) * config.production_amount / config.production_interval
            self._to_forage[need] = max(1 / config.meal_interval - made, 0) * self.turns_left
            if estate.own[kind]:
                self.daily_output[need] += settings.output_outlook * config.output_scale * to_come
        # The longer its buildings have failed to feed it, the more it expects to go on foraging.
        self._larder = settings.larder * min(state.turn / (2 * config.day_length), 1)
        # Regard that is thrown away is not soon won back, so it is priced at nearly today's level.
        self.esteem += config.harmony_scale * to_come
        self.grudge = self.regard(config.bad_trade_regard)
        # Regard can wait; a farm and a well cannot.
        if not all(estate.own[kind] or kind not in costs for kind in ("farm", "well")):
            self.esteem += settings.unsettled_outlook * config.harmony_scale * to_come
        self.esteem += settings.harmony_outlook * config.harmony_scale * to_come

        wood_price, stone_price = self.holdings(WOOD, 1), self.holdings(STONE, 1)
        self.projects = []
        self.best_project: Project | None = None
        self._premium = 0.0  # what a unit of wood or stone adds as part of the best project
        for kind, (wood, stone) in costs.items():
            worth = self._building(estate, kind, allowed) - wood * wood_price - stone * stone_price
            if worth > 0:
                self.projects.append(Project(kind, worth, wood, stone))
                if (premium := worth / (wood + stone + config.gather_amount)) > self._premium:
                    self._premium, self.best_project = premium, self.projects[-1]

    def _building(self, estate: Estate, kind: str, allowed: frozenset[str]) -> float:
        config = self.config
        worth = self.durability(BUILDINGS.index(kind), config.max_durability - estate.wear * self._settings.patience)
        if product := estate.products.get(kind):
            need, hourly = product
            stock = min(hourly * self.turns_left, estate.capacities[kind])
            worth += self.output(need, hourly) + self.holdings(need, stock)
            if not estate.own[kind] and "retrieve" in allowed and harvests_sustain(config):
                worth += self.relief(need, int(stock))
        elif kind == "storage" and "store" in allowed and not estate.at_hand(kind):
            load = min(config.storage_capacity, self.turns_left)
            share = self._settings.storage_share / (1 + len(estate.own[kind]))
            worth += share * (self.holdings(WOOD, load) + self.holdings(STONE, load))
        elif kind == "house" and "house_rest" in allowed and days_are_tiring(config) and not estate.at_hand(kind):
            worth += self._settings.shelter * self.turns_left / config.max_cycles
        return worth

    def gain(self, resource: int, units: int) -> float:
        """Of carrying so many more units, or fewer, counting what they could build and the trips that they save."""
        worth = self.goods(resource, units)
        if resource <= STONE:
            return worth + self.as_material(self.inventory, resource, units)
        return worth + self._as_provisions(resource, self.inventory[resource], units)

    def gain_to_another(self, inventory: Goods, resource: int, units: int) -> float:
        """The same for someone who carries `inventory`, and is otherwise taken to be like itself."""
        worth = self.holdings(resource, units)
        if resource in (FOOD, WATER):
            held = inventory[resource]
            return worth + self.relief_to_another(resource, held, units) + self._as_provisions(resource, held, units)
        return worth + self.as_material(inventory, resource, units)

    def rescue(self, need: int, units: int) -> float:
        """Of so many units to someone who has none, and has said that it is running out of time."""
        grace = self.config.day_length // 2
        return self._danger(need, 0, grace) - self._danger(need, units, grace) + self.holdings(need, units)

    def _as_provisions(self, need: int, held: int, units: int) -> float:
        wanted = self._to_forage[need]
        return self._larder * (min(held + units, wanted) - min(held, wanted))

    def as_material(self, inventory: Goods, material: int, units: int) -> float:
        held, other = inventory[material], inventory[WOOD + STONE - material]
        matched = min(held + units, other) - min(held, other)
        return self._premium * (self._settings.material_share * units + self._settings.balance_share * 2 * matched)
