"""What goods are worth to a townsman now, in money. Each has outlets: its own use, the site, the market and gifts."""

import math
from copy import copy
from functools import cached_property

from .mind import Mind


class Values:
    """Good for one turn."""

    def __init__(self, mind: Mind) -> None:
        self.mind, self.temper, self.table = mind, mind.temper, mind.table
        self.market = mind.state.market if mind.market else None
        money = self.table.market.money
        self.purse = mind.goods[money] if money else 0
        self.full_purse = self.table.goods[money].carry if money else 1
        # A coin is worth more to the poor, and nothing to one who can carry no more.
        self.coin = min((1 - self.purse / self.full_purse) / (1 - self.temper.easy_money), 1.5) + 0.1

    def base(self, good: str) -> float:
        return self.table.goods[good].price or 1.0

    @property
    def spare_money(self) -> int:
        return max(self.purse - int(self.temper.spending_money * self.full_purse), 0)

    def for_sale(self, good: str) -> int:
        return self.market.stock.get(good, 0) if self.market else 0

    def wanted(self, good: str) -> int:
        """The units that it keeps for its own use."""
        mind = self.mind
        if good in mind.needs:
            return 2 * mind.config.day_length // mind.config.meal_interval
        days = min(self.temper.days_in_hand, math.ceil(mind.days_left) - 1)
        return math.ceil(self.table.comforts.get(good, 0) * days)

    def lacking(self, good: str) -> int:
        """The units that it would bring to the site."""
        return self.mind.lacks[good] if "contribute" in self.mind.allowed else 0

    def civic(self, good: str) -> float:
        return self.base(good) * self.temper.zeal + self.temper.last_push / max(sum(self.mind.lacks.values()), 1)

    def needed_later(self, good: str) -> int:
        later = list(self.table.great_works.values())[self.mind.state.age :][:1]
        return sum(work.needs.get(good, 0) for work in later) if "contribute" in self.mind.allowed else 0

    @cached_property
    def obtainable(self) -> set[str]:
        """The goods that anyone can make in this age."""
        buildings, age = self.table.buildings, self.mind.state.age
        return {
            good for name, recipe in self.table.recipes.items() if buildings[name].age <= age for good in recipe.makes
        }

    def without_market(self) -> "Values":
        bare = copy(self)
        bare.market = None
        return bare

    def gift_rather_than_sale(self, good: str) -> float:
        """The worth of giving away its surplus, or 0 if it has none or a better use for it."""
        mind = self.mind
        spare = mind.goods[good] - self.wanted(good) // 2
        if (
            spare < mind.gift_lots[good]
            or good not in mind.outputs
            or (self.lacking(good) and self.civic(good) > self.favour(good))
        ):
            return 0.0
        lot = mind.gift_lots[good]
        return self.giving(good, spare) if self.giving(good, lot) > self.selling(good, lot) else 0.0

    def is_of_use_to(self, good: str, profession: str | None) -> bool:
        """Whether someone of that profession would want the good as a gift."""
        return good in self.table.comforts or (
            good in self.table.vocabulary.made
            and any(
                good in recipe.takes and recipe.profession == profession != self.mind.state.profession
                for name, recipe in self.table.recipes.items()
                if self.table.buildings[name].age <= self.mind.state.age
            )
        )

    def favour(self, good: str) -> float:
        """The worth to it of a unit reaching someone who has a use for it."""
        useful = any(self.is_of_use_to(good, profession) for profession in self.mind.state.spaces.PROFESSIONS)
        return self.base(good) * self.temper.goodwill * useful

    def selling(self, good: str, units: int) -> float:
        """What it would gain by bringing so many to market."""
        if not self.market or good not in self.market.stock or units <= 0:
            return 0.0
        sold, paid = self.market.sale(good, units)
        if not sold:
            return 0.0
        # Others need it as far as the price shows that they do.
        needed = min(paid / self.base(good), sold)
        return min(paid, self.full_purse - self.purse) * self.coin + self.favour(good) * needed

    def giving(self, good: str, units: int) -> float:
        mind = self.mind
        if "give" not in mind.allowed or units <= 0:
            return 0.0
        stocked = sum(not mind.may_need(seat, name) for seat, name in mind.given if name == good)
        takers = max((mind.config.num_agents - 1) * 3 // 4 - stocked, 0)
        return self.favour(good) * min(units, takers * mind.gift_lots[good])

    def holding(self, good: str, units: int) -> float:
        """The worth of having so many in all, each put to its best use."""
        own = min(units, self.wanted(good))
        worth, units = own * self.base(good) * (self.temper.craving if good in self.table.comforts else 1), units - own
        delivered = min(units, self.lacking(good))
        rest = units - delivered
        kept = min(rest, self.needed_later(good)) * self.base(good) * self.temper.foresight
        civic = delivered * self.civic(good) + max(self.selling(good, rest), self.giving(good, rest), kept)
        return worth + (max(civic, self.selling(good, units)) if delivered else civic)

    def gaining(self, good: str, units: int) -> float:
        """The worth of so many more, to use or pass on as they are, or to work into something else."""
        have = self.mind.goods[good]
        return max(self.holding(good, have + units) - self.holding(good, have), self._as_an_input(good, units))

    def _as_an_input(self, good: str, units: int) -> float:
        """Only for a made good: the jobs that need a found one go and gather it."""
        mind, best = self.mind, 0.0
        for name, recipe in self.table.recipes.items() if good in self.table.vocabulary.made else ():
            if recipe.takes.get(good) and name in mind.recipes:
                times = units // recipe.takes[good] * mind.state.batches(name)
                worth = sum(
                    self.holding(made, mind.goods[made] + times * count) - self.holding(made, mind.goods[made])
                    for made, count in recipe.makes.items()
                )
                best = max(best, worth / 2)  # the other half is for the second job
        return best

    def points(self, points: float) -> float:
        """Of prosperity from now on."""
        mind = self.mind
        return points * self.temper.money_per_point * (1 - mind.turn / mind.config.max_cycles)
