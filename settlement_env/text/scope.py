"""Which rules can matter in an episode. The prompt leaves out the rest."""

from functools import cached_property
from math import ceil, inf

from ..engine.data.kinds import PILLARS, PROFESSIONS
from ..engine.data.verbs import CIVIC_VERBS
from ..scenarios.config import Config
from ..scenarios.economy import GreatWork


class Scope:
    """It follows from the config alone, so that every seat has the same rulebook on every turn."""

    def __init__(self, config: Config) -> None:
        self._config, c, turns = config, config, config.max_cycles
        self.daylight = c.dusk_hour - c.dawn_hour  # turns, from each dawn
        self.night = self.daylight < min(c.day_length, turns)
        self.dawn = c.day_length <= turns  # one comes, if only as the game ends
        self.second_day = c.day_length < turns
        self.meals = c.meal_interval <= turns
        self.hunger = c.hunger_hours < turns
        self.thirst = c.thirst_hours <= turns
        weight_of = c.table.score.weight_of
        repairs_score = (weight_of("stability") and not c.table.great_works) or (
            weight_of("harmony") and not c.table.comforts
        )
        self.decay = self.collapse(1 if repairs_score else c.max_durability) <= turns
        self.company = c.num_agents > 1
        favours = {
            "any message": c.message_regard,
            "a social one besides": c.social_regard,
            "a trade or a gift": c.trade_regard,
            "a gift besides, at 1 a unit, up to": c.gift_regard_limit,
            "a collaboration": c.collaboration_regard,
            "a repair": c.repair_regard * self.decay,
        }
        self.favours = {favour: regard for favour, regard in favours.items() if regard and self.company}

    def collapse(self, durability: int, turn: int = 0) -> float:
        """The turn by whose start a building that has that durability on that turn is gone, unless it is repaired."""
        c = self._config
        if not c.decay_amount:
            return inf
        return (turn // c.decay_interval + ceil(durability / c.decay_amount)) * c.decay_interval

    @cached_property
    def weights(self) -> dict[str, float]:
        """Of the pillars that score, and can be above 0."""
        table = self._config.table
        weights = {name: table.score.weight_of(name) for name in PILLARS}
        if not (table.comforts or self.favours):
            del weights["harmony"]
        return {name: weight for name, weight in weights.items() if weight}

    @cached_property
    def last_age(self) -> int:
        """The latest that founders who began with nothing, and never walked, could reach."""
        turns = 0.0
        for age, work in enumerate(self._config.table.great_works.values(), 1):
            turns += self._labour(work) / self._config.num_agents
            if turns >= self._config.max_cycles:
                return age
        return len(self._config.table.great_works) + 1

    @cached_property
    def buildings(self) -> tuple[str, ...]:
        """The kinds that the rulebook explains. A turn's prompt explains any other that the agent meets."""
        works_matter = self.last_age > 1 or "stability" in self.weights
        return tuple(
            name
            for name, building in self._config.table.buildings.items()
            if building.age <= self.last_age and (works_matter or not building.great_work)
        )

    @cached_property
    def works(self) -> tuple[str, ...]:
        return tuple(name for name in self.buildings if name in self._config.table.great_works)

    @cached_property
    def verbs(self) -> tuple[str, ...]:
        c = self._config
        trades, rules = c.table.trades, c.table.institutions
        in_force = rules.in_force if rules else ()
        matters = {
            "rest": self.night,
            "scout": self.night and c.night_sight < c.day_sight,
            "plan": self.second_day and c.plan_discount > 0,
            "maintain": self.decay,
            "specialize": not trades.dealt or trades.days_between_changes * c.day_length < c.max_cycles,
            "train": self.company and c.max_level > 1 and not trades.dealt,
            **dict.fromkeys(("trade", "communicate", "collaborate"), self.company),
            "post": "board" in in_force,
            "pledge": "pledges" in in_force,
            "fine": "fines" in in_force and self.company,
            "vote": "levy" in in_force and rules and rules.voted,
        }
        return tuple(verb for verb in c.table.vocabulary.verbs if matters.get(verb, True))

    @cached_property
    def civic_verbs(self) -> tuple[str, ...]:
        return tuple(verb for verb in self.verbs if verb in CIVIC_VERBS)

    @cached_property
    def professions(self) -> tuple[str, ...]:
        """Those that the rulebook explains. A turn's prompt explains any other that a hand-made map gave the agent."""
        return tuple(
            name for name in PROFESSIONS if "specialize" in self.verbs or name in self._config.table.trades.dealt
        )

    def _labour(self, work: GreatWork) -> float:
        """The turns of making or gathering that its goods take."""
        made = {good: units for recipe in self._config.table.recipes.values() for good, units in recipe.makes.items()}
        return sum(units / (made.get(good) or self._config.gather_amount) for good, units in work.needs.items())
