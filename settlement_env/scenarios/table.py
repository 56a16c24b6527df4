"""A config's whole table: rules version 1's goods and buildings, with its `economy` laid over them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..engine.data.verbs import VERBS
from ..engine.data.vocabulary import Vocabulary
from .economy import EACH, GROUNDS, LANDS, Building, Calls, Good, GreatWork, Market, Recipe, Score, Trades
from .spaces import Spaces, spaces_of

Nested = dict[str, Any]
Key = tuple[str, ...]

_MATERIALS, _NEEDS = ("wood", "stone"), ("food", "water")
_VERSION_1: Nested = {
    "goods": {name: {} for name in (*_MATERIALS, *_NEEDS)},
    "buildings": {
        "house": {},
        "farm": {},
        "well": {"open_to": "anyone"},
        "storage": {},
        "market": {"open_to": "anyone", "market": True},
    },
}
FIRST_GOODS, FIRST_BUILDINGS = tuple(_VERSION_1["goods"]), tuple(_VERSION_1["buildings"])


def _entries_set_by_fields() -> Iterator[tuple[Key, str, int | None]]:
    """Each number of version 1's table, and the field of the config that holds it, with its place in that field."""
    for place, good in enumerate(FIRST_GOODS):
        yield ("goods", good, "carry"), "carry_limit", None
        for ground in GROUNDS[:1] if good == "water" else LANDS:
            yield ("goods", good, "found_on", ground), f"{ground}_weights", place
    for building in FIRST_BUILDINGS:
        for place, good in enumerate(_MATERIALS):
            yield ("buildings", building, "cost", good), f"{building}_cost", place
    for building, good in (("farm", "food"), ("well", "water")):
        yield ("buildings", building, "produces", good), "production_amount", None
        yield ("buildings", building, "holds", good), f"{building}_capacity", None
    for building in ("house", "storage"):
        yield ("buildings", building, "holds", EACH), f"{building}_capacity", None
    yield ("buildings", "farm", "thrives_on", "fertile"), "fertile_factor", None
    yield ("buildings", "house", "rest"), "house_rest_gain", None


_SET_BY_FIELDS = tuple(_entries_set_by_fields())


@dataclass(frozen=True, eq=False)
class Table:
    """Every good and building by name, in the order of their ids, with every key filled in."""

    goods: Mapping[str, Good]
    buildings: Mapping[str, Building]
    trades: Trades
    market: Market
    calls: Calls
    score: Score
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
            needs=_NEEDS,
            materials=_MATERIALS,
            buildings=tuple(self.buildings),
            public=tuple(name for name, building in self.buildings.items() if building.open_to == "anyone"),
            comforts=tuple(self.comforts),
            priced=self.priced,
            workshops=tuple(self.recipes),
            works=tuple(self.great_works),
            dealt=bool(self.trades.dealt),
            calls=bool(self.calls.range),
            observed_recipes=tuple(name for name, each in self.buildings.items() if each.crew and self.observed),
            verbs={name: verb for name, verb in VERBS.items() if verb.about.exists(self.config, self)},
        )


def table_of(config: Any) -> Table:
    entries = _VERSION_1
    for key, field, place in _SET_BY_FIELDS:
        value = getattr(config, field)
        entries = merged(entries, _nested(key, value if place is None else value[place]))
    entries = merged(entries, config.economy.model_dump())
    goods = {name: Good(**{"carry": config.carry_limit} | good) for name, good in entries["goods"].items()}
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
        economy.observed,
        not economy.model_fields_set,
        config,
    )


def in_order(amounts: Mapping[str, Any], names: Iterable[str]) -> list[Any]:
    return [amounts.get(name, 0) for name in names]


def merged(base: Any, changes: Any) -> Any:
    """Tables are merged key by key, and any other value is replaced."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}


def without_entries_set_by(fields: Mapping[str, Any], economy: Nested) -> Nested:
    """An economy wins over the config's fields, so it must give way where a later file or keyword sets one."""
    for key, field, _ in _SET_BY_FIELDS:
        if field in fields:
            economy = _without(economy, key)
    return economy


def _nested(key: Key, value: Any) -> Any:
    return {key[0]: _nested(key[1:], value)} if key else value


def _without(table: Nested, key: Key) -> Nested:
    if len(key) == 1 or key[0] not in table:
        return {name: value for name, value in table.items() if name != key[0]}
    return table | {key[0]: _without(table[key[0]], key[1:])}


def _spelt_out(building: Nested, goods: Iterable[str]) -> Nested:
    holds = dict(building.get("holds", {}))
    return building | {"holds": dict.fromkeys(goods, holds.pop(EACH)) | holds} if EACH in holds else dict(building)
