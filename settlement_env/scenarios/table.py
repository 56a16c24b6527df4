"""A config's whole table: the first goods and buildings, with its `economy` laid over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..engine.data.verbs import VERBS
from ..engine.data.vocabulary import Vocabulary
from .economy import EACH, Building, Calls, Good, GreatWork, Market, Recipe, Score, Trades
from .institutions import Institutions
from .spaces import Spaces, spaces_of
from .spellings import FIRST_GOODS, MATERIALS, NEEDS, Nested, translated


@dataclass(frozen=True, eq=False)
class Table:
    """Every good and building by name, in the order of their ids, with every key filled in."""

    goods: Mapping[str, Good]
    buildings: Mapping[str, Building]
    trades: Trades
    market: Market
    calls: Calls
    score: Score
    institutions: Institutions | None
    observed: bool
    of_version_1: bool  # whether no economy changed it
    config: Any  # the `Config` that it was made from

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        return {name: building.recipe for name, building in self.buildings.items() if building.recipe}

    @cached_property
    def great_works(self) -> dict[str, GreatWork]:
        """In the order of their ages."""
        return {name: building.great_work for name, building in self.buildings.items() if building.great_work}

    @cached_property
    def comforts(self) -> dict[str, int]:
        """The most of each that an agent uses up in a day."""
        return {name: good.comfort for name, good in self.goods.items() if good.comfort}

    @cached_property
    def priced(self) -> tuple[str, ...]:
        """The goods that the market deals in."""
        return tuple(name for name, good in self.goods.items() if good.price)

    @cached_property
    def spaces(self) -> Spaces:
        return spaces_of(self.vocabulary)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        goods = tuple(self.goods)
        costed = max(goods.index(good) for building in self.buildings.values() for good in building.cost)
        return Vocabulary(
            goods=goods,
            found=tuple(name for name, good in self.goods.items() if good.found_on),
            made=tuple(name for name in goods if any(name in recipe.makes for recipe in self.recipes.values())),
            costed=goods[: costed + 1],
            swapped=FIRST_GOODS,
            needs=NEEDS,
            materials=MATERIALS,
            buildings=tuple(self.buildings),
            public=tuple(name for name, building in self.buildings.items() if building.open_to == "anyone"),
            comforts=tuple(self.comforts),
            priced=self.priced,
            workshops=tuple(self.recipes),
            works=tuple(self.great_works),
            dealt=bool(self.trades.dealt),
            calls=bool(self.calls.range),
            institutions=self.institutions is not None,
            observed_recipes=tuple(name for name, each in self.buildings.items() if each.crew and self.observed),
            verbs={name: verb for name, verb in VERBS.items() if verb.about.exists(self.config, self)},
        )


def table_of(config: Any) -> Table:
    entries = translated(dict(config), config.economy.model_dump())
    goods = {name: Good(**good) for name, good in entries["goods"].items()}
    buildings = {name: _spelt_out(building, goods) for name, building in entries["buildings"].items()}
    for age, name in enumerate((name for name in buildings if "great_work" in buildings[name]), 1):
        buildings[name] |= {"age": age, "open_to": "anyone", "holds": buildings[name]["great_work"].get("needs", {})}
    economy = config.economy
    return Table(
        goods,
        {name: Building(**building) for name, building in buildings.items()},
        economy.trades,
        economy.market,
        economy.calls,
        economy.score,
        economy.institutions,
        economy.observed,
        not economy.model_fields_set,
        config,
    )


def in_order(amounts: Mapping[str, Any], names: Iterable[str]) -> list[Any]:
    return [amounts.get(name, 0) for name in names]


def _spelt_out(building: Nested, goods: Iterable[str]) -> Nested:
    holds = dict(building.get("holds", {}))
    return building | {"holds": dict.fromkeys(goods, holds.pop(EACH)) | holds} if EACH in holds else dict(building)
