"""What things are worth to an agent, in points of its own prosperity."""

import math

from settlement_env import Action, AgentState, Config
from settlement_env.engine.data.kinds import (
    BUILDING_COUNT,
    FOOD,
    HARMONY,
    PILLAR_COUNT,
    PILLARS,
    RESOURCE_COUNT,
    SUSTAINABILITY,
    WATER,
)
from settlement_env.engine.perception.arrays import STATUS_FIELDS

_WEALTH, _STABILITY, _OUTPUT, _PILLARS = map(
    STATUS_FIELDS.index, ("wealth_wood", "stability_house", "output_food", PILLARS[0])
)
_PRODUCTS = {"farm": FOOD, "well": WATER}
_STAKES = {FOOD: 0.4, WATER: 0.8}  # the share of all prosperity that hunger, and death by thirst, would cost
_ALARM_HOURS = {FOOD: 11, WATER: 15}  # each so many more hours of supply make the danger e times less


def product_of(config: Config, building: str) -> tuple[int, float] | None:
    """The resource that a building makes, and how much an hour on ordinary land."""
    resource = _PRODUCTS.get(building)
    return None if resource is None else (resource, config.production_amount / config.production_interval)


def favours_of(config: Config, action: Action) -> dict[str, int]:
    """The regard that an action earns from its partner, by kind of favour. Each kind counts once a day."""
    if action.verb == "communicate":
        return {"message": config.message_regard} | (
            {"social": config.social_regard} if action.kind == "social" else {}
        )
    if action.verb == "collaborate":
        return {"collaboration": config.collaboration_regard}
    if action.verb != "trade":
        return {}
    gift = {} if any(action.take) else {"gift": min(sum(action.give), config.gift_regard_limit)}
    return {"trade": config.trade_regard} | gift


def _rise(level: float, change: float, scale: float) -> float:
    """How far a saturating term moves."""
    after = level + change
    return (after / (after + scale) if after > 0 else 0.0) - level / (level + scale)


def _level(term: float, scale: float) -> float:
    """The amount behind a saturating term."""
    return scale * term / (1 - term) if term < 1 else 1e6 * scale


class Appraisal:
    """Values changes against the agent's holdings as they are. A planner moves the levels to where it expects them."""

    def __init__(self, state: AgentState) -> None:
        self.config = config = state.config
        self.inventory = state.inventory
        self.room = [config.carry_limit - units for units in state.inventory]
        self.turns_left = config.max_cycles - state.turn
        self._span = config.max_prosperity - config.base_prosperity
        self._pillar = self._span / PILLAR_COUNT
        self._grace = {
            FOOD: max(config.hunger_hours - state.hours_without_food, 0),
            WATER: config.thirst_hours - state.hours_without_water,
        }

        status = state.observation["status"].tolist()
        food, water = status[_OUTPUT : _OUTPUT + 2]
        self.wealth = [_level(term, config.wealth_scale) for term in status[_WEALTH : _WEALTH + RESOURCE_COUNT]]
        self.stability = [
            _level(term, config.stability_scale) for term in status[_STABILITY : _STABILITY + BUILDING_COUNT]
        ]
        self.daily_output = {FOOD: _level(food, config.output_scale), WATER: _level(water, config.output_scale)}
        self.esteem = _level(status[_PILLARS + HARMONY], config.harmony_scale)
        self.land_health = 2 * status[_PILLARS + SUSTAINABILITY] / (food + water) if food + water else 1.0

    def goods(self, resource: int, units: int) -> float:
        """Of carrying so many more units, or fewer."""
        if not units:
            return 0.0
        return self.holdings(resource, units) + (self.relief(resource, units) if resource in _STAKES else 0.0)

    def holdings(self, resource: int, units: float) -> float:
        """Of owning so many more units, wherever they are kept."""
        return self._pillar / RESOURCE_COUNT * _rise(self.wealth[resource], units, self.config.wealth_scale)

    def relief(self, need: int, units: int) -> float:
        """Of how much longer so many more units of food or water would keep it going."""
        held, grace = self.inventory[need], self._grace[need]
        return self._danger(need, held, grace) - self._danger(need, held + units, grace)

    def relief_to_another(self, need: int, held: int, units: int) -> float:
        """The same for someone who carries `held`, and is taken to have gone without for a while if that is none."""
        grace = 2 * _ALARM_HOURS[need]
        return self._danger(need, held, grace) - self._danger(need, held + units, grace)

    def durability(self, building: int, gain: float) -> float:
        return self._pillar / BUILDING_COUNT * _rise(self.stability[building], gain, self.config.stability_scale)

    def output(self, need: int, hourly: float) -> float:
        rise = _rise(self.daily_output[need], hourly * self.config.day_length, self.config.output_scale)
        return self._pillar / len(self.daily_output) * self.land_health * rise

    def regard(self, points: float) -> float:
        return self._pillar * _rise(self.esteem, points, self.config.harmony_scale)

    def _danger(self, need: int, held: int, grace: int) -> float:
        config = self.config
        if held > 0:
            grace = config.hunger_hours if need == FOOD else config.thirst_hours
        hours = max(held, 0) * config.meal_interval + grace
        if hours > self.turns_left:
            return 0.0
        return self._span * _STAKES[need] * math.exp(-hours / _ALARM_HOURS[need])
