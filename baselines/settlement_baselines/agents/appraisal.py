"""What things are worth to an agent, in points of its own prosperity."""

import math

from settlement_env import AgentState, Config, rules

from .version_1 import FOOD, WATER

_STAKES = {FOOD: 0.4, WATER: 0.8}  # the share of all prosperity that hunger, and death by thirst, would cost
_ALARM_HOURS = {FOOD: 11, WATER: 15}  # each so many more hours of supply make the danger e times less


def products_of(config: Config) -> dict[str, tuple[int, float]]:
    """By building: the good that it makes, and how much an hour on ordinary land."""
    outputs = {kind: rules.hourly_output(config, kind) for kind in config.table.buildings}
    return {kind: (config.spaces.RESOURCES.index(output[0]), output[1]) for kind, output in outputs.items() if output}


def _rise(level: float, change: float, scale: float) -> float:
    """How far a saturating term moves."""
    after = level + change
    return rules.saturate(max(after, 0), scale) - rules.saturate(level, scale)


def _level(term: float, scale: float) -> float:
    """The amount behind a saturating term."""
    return scale * term / (1 - term) if term < 1 else 1e6 * scale


class Appraisal:
    """Values changes against the agent's holdings as they are. A planner moves the levels to where it expects them."""

    def __init__(self, state: AgentState) -> None:
        self.config = config = state.config
        self.inventory = tuple(state.inventory)  # a plain tuple is quicker to index
        self.room = [
            good.carry - units for good, units in zip(config.table.goods.values(), state.inventory, strict=True)
        ]
        self.turns_left = config.max_cycles - state.turn
        self._span = config.max_prosperity - config.base_prosperity
        self._pillar = rules.pillar_points(config)
        self._grace = {
            FOOD: max(config.hunger_hours - state.hours_without_food, 0),
            WATER: config.thirst_hours - state.hours_without_water,
        }

        names = state.spaces
        status = dict(zip(names.STATUS_FIELDS, state.observation["status"].tolist(), strict=True))
        food, water = status["output_food"], status["output_water"]
        self.wealth = [_level(status[f"wealth_{good}"], config.wealth_scale) for good in names.RESOURCES]
        self.stability = [_level(status[f"stability_{kind}"], config.stability_scale) for kind in names.BUILDINGS]
        self.daily_output = {FOOD: _level(food, config.output_scale), WATER: _level(water, config.output_scale)}
        self.esteem = _level(status["harmony"], config.harmony_scale)
        self.land_health = 2 * status["sustainability"] / (food + water) if food + water else 1.0

    def goods(self, resource: int, units: int) -> float:
        """Of carrying so many more units, or fewer."""
        if not units:
            return 0.0
        return self.holdings(resource, units) + (self.relief(resource, units) if resource in _STAKES else 0.0)

    def holdings(self, resource: int, units: float) -> float:
        """Of owning so many more units, wherever they are kept."""
        return self._pillar / len(self.wealth) * _rise(self.wealth[resource], units, self.config.wealth_scale)

    def relief(self, need: int, units: int) -> float:
        """Of how much longer so many more units of food or water would keep it going."""
        held, grace = self.inventory[need], self._grace[need]
        return self._danger(need, held, grace) - self._danger(need, held + units, grace)

    def relief_to_another(self, need: int, held: int, units: int) -> float:
        """The same for someone who carries `held`, and is taken to have gone without for a while if that is none."""
        grace = 2 * _ALARM_HOURS[need]
        return self._danger(need, held, grace) - self._danger(need, held + units, grace)

    def durability(self, building: int, gain: float) -> float:
        return self._pillar / len(self.stability) * _rise(self.stability[building], gain, self.config.stability_scale)

    def output(self, need: int, hourly: float) -> float:
        if need not in self.daily_output:
            return 0.0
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
