"""Every number in the game. The engine, the rulebook and the docs all read them from here."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from ..engine.data.shapes import MAX_AGENTS, MAX_BUILDINGS, MAX_SIGHT, VIEW_RADIUS
from ..engine.data.verbs import VERBS
from ..engine.systems.abilities import PERCENT
from .economy import GROUNDS, Economy
from .fields import MAX_SIZE, ROUNDING, Amount, Fraction, Level, Near, Percent, Positive, Scale, Sight, Strict, Turns
from .spaces import Spaces
from .table import Table, in_order, table_of
from .table_checks import check_table

_BUILDINGS_PER_FOUNDER = 64
# Dumped only when changed, since stored results and checkpoints know a config by its dump.
_ADDED_LATER = ("economy", "work_energy", "place_drift", "amount_drift")

RulesVersion = Literal[1, 2]
RULES_VERSIONS = get_args(RulesVersion)
Cost = tuple[Amount, Amount]
Weights = tuple[Fraction, Fraction, Fraction, Fraction]


def _field(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Config(Strict):
    """The rules' numbers. Scenario files and keyword overrides set these fields."""

    __slots__ = ("_table",)  # unlike a cached property, a slot is not carried into a copy with other fields
    if TYPE_CHECKING:
        _table: Table = Field(init=False)

    rules_version: RulesVersion = _field(1, "The version of the game's behaviour; 2 follows from an `economy`.")
    economy: Economy = Field(default_factory=Economy, description="Goods, buildings and recipes to add or change.")
    size: int = _field(500, "Side of a generated map, in cells.", ge=1, le=MAX_SIZE)
    num_agents: int = _field(4, "Number of founders.", ge=1, le=MAX_AGENTS)
    max_cycles: Turns = _field(100, "Turns in an episode.")
    end_on_win: bool = _field(False, "Whether winning ends the episode.")
    max_buildings: int | None = _field(
        None, f"Most buildings standing at once; unset, {_BUILDINGS_PER_FOUNDER} per founder.", ge=1, le=MAX_BUILDINGS
    )

    day_length: Positive = _field(24, "Turns (hours) in a day.")
    dawn_hour: Amount = _field(6, "The hour at which day, and play, begins.")
    dusk_hour: Positive = _field(18, "The hour at which night begins.")

    noise_scale: float = _field(50.0, "Width of the largest hills, in cells.", ge=1, le=MAX_SIZE)
    noise_octaves: int = _field(6, "Layers of OpenSimplex noise in the height.", ge=1, le=8)
    noise_persistence: float = _field(0.5, "Strength of each layer relative to the last.", gt=0, le=1)
    noise_lacunarity: float = _field(2.0, "Frequency of each layer relative to the last.", ge=1, le=4)
    terrain_percent: tuple[Percent, Percent, Percent, Percent, Percent] = _field(
        (15, 20, 25, 25, 15), "Share of the map under water, fertile land, plains, forest and mountain."
    )
    density: Fraction = _field(0.03, "Chance that a cell starts a cluster of deposits, before its terrain's weights.")
    water_weights: Weights = _field((0, 0, 0, 0.8), "Weights of wood, stone, food and water on water.")
    fertile_weights: Weights = _field((0, 0, 0.5, 0), "The same weights on fertile land.")
    plains_weights: Weights = _field((0.2, 0.2, 0.3, 0), "The same weights on plains.")
    forest_weights: Weights = _field((0.6, 0, 0, 0), "The same weights in forest.")
    mountain_weights: Weights = _field((0, 0.7, 0, 0), "The same weights on mountains.")
    cluster_radius: int = _field(3, "Distance from its centre at which a cluster ends.", ge=1, lt=MAX_SIGHT)
    deposit_min: Level = _field(50, "Units in the smallest deposit.")
    deposit_max: Level = _field(200, "Units in the largest deposit.")
    regrowth_percent: Percent = _field(10, "Share of its full size that a deposit regrows each dawn, rounded up.")
    agents_per_new_deposit: Amount = _field(4, "Living agents for each new deposit at dawn; 0 for none.")
    new_deposit_range: Positive = _field(8, "How far from an agent a new deposit may appear.")
    spawn_spacing: int = _field(5, "Least Manhattan distance from a spawn to another or a deposit.", ge=2, le=MAX_SIGHT)
    place_drift: int = _field(
        0,
        "If set, each seed turns a hand-made map, and moves its agents and deposits up to this far.",
        ge=0,
        le=MAX_SIGHT,
    )
    amount_drift: Percent = _field(
        0, "Percent by which each seed may change a hand-made map's deposits and inventories."
    )

    max_energy: Positive = _field(100, "Most energy, and what founders start with.")
    carry_limit: Level = _field(30, "Most of each resource that an agent carries.")
    meal_interval: Turns = _field(3, "Hours between meals of one food and one water.")
    meal_energy: Amount = _field(10, "Energy from a meal's food.")
    hunger_hours: Turns = _field(24, "Hours without food until an agent is hungry.")
    hungry_rest_energy: Amount = _field(10, "Most energy that any rest gives a hungry agent.")
    thirst_hours: Turns = _field(72, "Hours without water until an agent dies.")
    day_sight: Sight = _field(5, "Sight by day, in cells.")
    night_sight: Sight = _field(3, "Sight by night, in cells.")

    move_energy: Amount = _field(5, "Energy to move.")
    gather_energy: Amount = _field(15, "Energy to gather.")
    build_energy: Amount = _field(20, "Energy to build.")
    trade_energy: Amount = _field(5, "Energy to trade.")
    communicate_energy: Amount = _field(2, "Energy to send a message.")
    store_energy: Amount = _field(5, "Energy to store.")
    retrieve_energy: Amount = _field(5, "Energy to retrieve.")
    maintain_energy: Amount = _field(10, "Energy to maintain a building.")
    work_energy: Amount = _field(10, "Energy to work at a building with a recipe.")
    profession_energy: Amount = _field(10, "Energy to specialize, train or collaborate.")
    scout_energy: Amount = _field(10, "Energy to scout.")

    gather_amount: Level = _field(10, "Most units that one gather takes.")
    unskilled_gather_amount: Level | None = _field(
        None, "If set, half the founders gather only this much wood at a time, and the rest only this much stone."
    )
    build_range: Near = _field(3, "How far away an agent may build.")
    trade_range: Near = _field(3, "How far away an agent may trade, and see what others carry.")
    profession_range: Near = _field(3, "How far away a mentor or collaborator may be.")
    talk_range: int = _field(5, "How far a message carries.", ge=1, le=VIEW_RADIUS)
    message_limit: Amount = _field(200, "Most characters in a message.")
    memory_limit: int = _field(50, "Memories that an agent keeps.", ge=1, le=1000)
    house_rest_gain: Amount = _field(20, "Energy from resting in a house.")
    repair_amount: Positive = _field(10, "Durability that maintaining restores.")
    plan_discount: Percent = _field(20, "Percent off energy costs on a planned day, rounded up.")
    trade_lot: Level = _field(5, "Units in each swap or gift on the flat menu.")
    store_lot: Level = _field(20, "Most units in each store or retrieve on the flat menu.")

    house_cost: Cost = _field((5, 5), "Wood and stone for a house.")
    farm_cost: Cost = _field((8, 3), "Wood and stone for a farm.")
    well_cost: Cost = _field((3, 8), "Wood and stone for a well.")
    storage_cost: Cost = _field((10, 10), "Wood and stone for a storage.")
    market_cost: Cost = _field((15, 15), "Wood and stone for a market.")
    house_capacity: Amount = _field(10, "Units of each resource that a house holds.")
    farm_capacity: Amount = _field(30, "Food that a farm holds.")
    well_capacity: Amount = _field(30, "Water that a well holds.")
    storage_capacity: Amount = _field(200, "Units of each resource that a storage holds.")
    production_interval: Turns = _field(2, "Hours between a farm's or a well's products.")
    production_amount: Amount = _field(1, "Units that a farm or a well makes each time.")
    fertile_factor: Positive = _field(2, "How many times as much a farm makes on fertile land.")
    max_durability: Level = _field(100, "Durability of a new building.")
    decay_interval: Turns = _field(3, "Hours between losses of durability.")
    decay_amount: Amount = _field(1, "Durability lost each time.")

    trade_consent: bool = _field(False, "Whether a trade stands as an offer until the partner mirrors it.")
    offer_turns: Turns = _field(6, "Turns for which an offer stands.")
    trade_reserve: Amount = _field(10, "Food or water that a trade without consent must leave the partner.")
    market_range: Sight = _field(5, "How near, and in sight, a market must be for its discount.")
    market_discount: Percent = _field(20, "Percent fewer units that a trade near a market must offer.")

    builder_discount: Percent = _field(25, "Percent off a builder's wood and stone, rounded up.")
    farmer_bonus: Percent = _field(50, "Percent more food that a farmer gathers.")
    trader_discount: Percent = _field(20, "Percent fewer units that a trader must offer.")
    explorer_sight: Amount = _field(2, "Cells of extra sight for an explorer.")
    max_level: int = _field(3, "Highest level in a profession.", ge=1, le=10)
    level_bonus: Percent = _field(100, "Percent of a profession's bonus that each further level adds.")
    collaboration_turns: Turns = _field(24, "Turns for which collaborators share their bonuses.")

    max_regard: Positive = _field(100, "Regard runs from minus this to this.")
    regard_fade: Amount = _field(1, "How far regard moves toward 0 each dawn.")
    message_regard: Amount = _field(2, "Regard for a message.")
    social_regard: Amount = _field(6, "Extra regard for a social message.")
    trade_regard: Amount = _field(5, "Regard for a trade or a gift.")
    gift_regard_limit: Amount = _field(5, "Most extra regard for a gift, at one a unit.")
    collaboration_regard: Amount = _field(5, "Regard for a collaboration.")
    repair_regard: Amount = _field(5, "Regard for a repair.")
    bad_trade_regard: Amount = _field(10, "Regard lost by taking more than one gives, unasked.")
    ally_regard: Positive = _field(30, "Regard that two agents must both hold to be allies.")

    wealth_scale: Scale = _field(50.0, "Units of a resource that are worth half the most.")
    stability_scale: Scale = _field(150.0, "Summed durability of a building type that is worth half the most.")
    output_scale: Scale = _field(12.0, "Daily output of food, or of water, that is worth half the most.")
    harmony_scale: Scale = _field(25.0, "Summed regard that is worth half the most.")
    land_scale: Scale = _field(1.0, "Exhausted deposits per founder that halve the land's health.")
    base_prosperity: float = _field(10.0, "Prosperity of a living agent with nothing.", ge=0)
    max_prosperity: Scale = _field(100.0, "Prosperity with every pillar at 1.")
    team_share: Fraction = _field(0.25, "Weight of the settlement's prosperity in each agent's reward.")
    win_threshold: Fraction = _field(0.5, "The mean that every pillar must reach, with nobody dead, to win.")

    @property
    def building_limit(self) -> int:
        return self.max_buildings or min(_BUILDINGS_PER_FOUNDER * self.num_agents, MAX_BUILDINGS)

    @property
    def table(self) -> Table:
        """All the goods and buildings, from the fields above and `economy`."""
        try:
            return self._table
        except AttributeError:
            object.__setattr__(self, "_table", _table_of(self))
            return self._table

    @property
    def spaces(self) -> Spaces:
        return self.table.spaces

    @property
    def usual_action_mode(self) -> str:
        """How the commands play it, unless they are told."""
        return "jobs" if self.economy.institutions else "turns"

    @property
    def energy_costs(self) -> dict[str, int]:
        """By verb."""
        return {name: getattr(self, verb.about.energy, 0) for name, verb in VERBS.items()}

    @property
    def building_costs(self) -> dict[str, tuple[int, ...]]:
        """By building type: wood, stone and so on, up to the last good that any costs."""
        goods = self.table.vocabulary.costed
        return {name: tuple(in_order(building.cost, goods)) for name, building in self.table.buildings.items()}

    @property
    def building_capacities(self) -> dict[str, tuple[int, ...]]:
        """The most of each good, by building type."""
        goods = self.table.goods
        return {name: tuple(in_order(building.holds, goods)) for name, building in self.table.buildings.items()}

    @property
    def lots(self) -> dict[str, int]:
        """By good: the units in a swap or a gift from the flat menu. A swap's two sides are as large."""
        swapped = self.table.vocabulary.swapped
        return {
            name: self.trade_lot if name in swapped else min(self.trade_lot, good.carry)
            for name, good in self.table.goods.items()
        }

    @property
    def market_lots(self) -> dict[str, int]:
        """By good: the most units in a purchase or a sale from the flat menu."""
        return {name: good.lot or self.trade_lot for name, good in self.table.goods.items()}

    @model_serializer(mode="wrap")
    def _without_later_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = dump(self)
        for name in _ADDED_LATER:
            if getattr(self, name) == Config.model_fields[name].get_default(call_default_factory=True):
                fields.pop(name, None)
        return fields

    @model_validator(mode="before")
    @classmethod
    def _version_follows_from_the_economy(cls, given: Any) -> Any:
        return {"rules_version": 2} | given if isinstance(given, dict) and given.get("economy") else given

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        top_skill = (PERCENT + (self.max_level - 1) * self.level_bonus) / PERCENT
        top_sight = max(self.day_sight, self.night_sight) + math.floor(self.explorer_sight * top_skill)
        weights = [getattr(self, f"{ground}_weights") for ground in GROUNDS]
        requirements = {
            "rules_version 1 has no economy; leave rules_version out, or make it 2": (
                self.rules_version > 1 or not self.economy.model_fields_set
            ),
            "dawn_hour must be before dusk_hour, and dusk_hour at most day_length": (
                self.dawn_hour < self.dusk_hour <= self.day_length
            ),
            "terrain_percent must add up to 100": sum(self.terrain_percent) == PERCENT,
            "each terrain's weights must add up to at most 1": max(map(sum, weights)) <= 1 + ROUNDING,
            "water deposits lie on water and nothing else does, so the other weights must be 0": (
                not any(self.water_weights[:-1]) and not any(w[-1] for w in weights[1:])
            ),
            "deposit_min must be at most deposit_max": self.deposit_min <= self.deposit_max,
            "unskilled_gather_amount must be at most gather_amount": (
                (self.unskilled_gather_amount or 0) <= self.gather_amount
            ),
            f"a fully trained explorer would see {top_sight} cells, and the limit is {MAX_SIGHT}": top_sight
            <= MAX_SIGHT,
            "builder_discount and trader_discount must be at most 100 percent at max_level": (
                max(self.builder_discount, self.trader_discount) * top_skill <= PERCENT
            ),
            "end_on_win would cut short a score that is a mean over time; leave out one or the other": (
                not (self.end_on_win and self.economy.score.over_time)
            ),
            "base_prosperity must be below max_prosperity": self.base_prosperity < self.max_prosperity,
        }
        for requirement, met in requirements.items():
            if not met:
                raise ValueError(requirement)
        if self.economy.model_fields_set:
            check_table(self.economy, self.table, self.max_level)
        return self


_table_of = lru_cache(maxsize=256)(table_of)
