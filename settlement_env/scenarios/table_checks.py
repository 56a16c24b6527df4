"""Refusing a table that cannot work, with the key and the cause.

Only what an `economy` names is judged: rules version 1 allows such things as a house that nobody can afford.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from ..engine.data.kinds import PILLARS
from ..engine.data.shapes import AROUND_COUNT, MAX_BUILDING_KINDS, MAX_GOODS
from ..errors import unknown
from .drawn_checks import drawn_faults
from .economy import EACH, GROUNDS, Building, Economy, Good
from .fields import ROUNDING
from .lines import Flaw
from .spellings import FIRST_GOODS, Key
from .table import Table
from .town_checks import great_work_faults, town_faults

_LONGEST_MENU = 256  # the environments keep a choice in a byte
# Observations, prompts and replays use these words beside the names of goods and buildings.
_RESERVED = {
    *("nothing", "agent", "home", "call", EACH, "number", "kind", "owner", "durability"),
    *("alive", "x", "y", "energy", "profession", "level", "sight", "prosperity"),
    *PILLARS,
}


def _flaw(cause: str, *key: str) -> Flaw:
    return Flaw(f"economy.{'.'.join(key)}: {cause}", "economy", *key)


def check_table(economy: Economy, table: Table, max_level: int) -> None:
    _check_names(economy, table)
    for name in economy.buildings:
        _check_goods_named(name, table)
    for fault in great_work_faults(economy, table):  # first, since any hint below may be no use to a great work
        raise _flaw(*fault)
    _check_derived_names(economy, table)
    if (entries := len(table.vocabulary.menu)) > _LONGEST_MENU:
        raise _flaw(f"the flat menu would have {entries} entries, and the limit is {_LONGEST_MENU}", "goods")
    for name in economy.goods:
        _check_where_found(name, economy, table)
    for name in table.buildings:
        _check_loads(name, economy, table)
    for name, building in economy.buildings.items():
        if building.produces or building.thrives_on:
            _check_production(name, table.buildings[name])
        if name in table.recipes and not any(table.recipes[name].makes.values()):
            raise _flaw("a recipe must make something", "buildings", name, "recipe", "makes")
        if (crew := table.buildings[name].crew) > AROUND_COUNT:
            cause = f"a crew of {crew} cannot fit on the {AROUND_COUNT} cells around a building"
            raise _flaw(cause, "buildings", name, "great_work" if building.great_work else "recipe", "crew")
    for fault in town_faults(table, max_level):
        raise _flaw(*fault)
    for fault in drawn_faults(table, max_level) if economy.drawn else ():
        raise _flaw(*fault)


def _check_names(economy: Economy, table: Table) -> None:
    for part, most in (("goods", MAX_GOODS), ("buildings", MAX_BUILDING_KINDS)):
        if len(names := list(getattr(table, part))) > most:
            raise _flaw(f"the table has {len(names)} {part}, and the limit is {most}", part, names[most])
        for name in getattr(economy, part):
            if name in _RESERVED:
                raise _flaw(f"the game uses the word {name!r} itself; choose another name", part, name)
            if name in table.goods and name in table.buildings:
                raise _flaw("a good and a building cannot share a name", part, name)


def _check_derived_names(economy: Economy, table: Table) -> None:
    spaces = table.spaces
    for names in (spaces.STATE_FIELDS, spaces.NEIGHBOR_FIELDS, spaces.RECIPE_FIELDS if spaces.RECIPES else ()):
        for twice in (name for name, count in Counter(names).items() if count > 1):
            added = [(part, name) for part in ("goods", "buildings") for name in getattr(economy, part)]
            key = max((key for key in added if key[1] in twice), key=lambda key: len(key[1]))
            raise _flaw(f"two fields of an observation would be called {twice!r}; choose another name", *key)


def _amounts_of(building: Building) -> Iterator[tuple[Key, dict[str, int]]]:
    if building.great_work:
        yield ("great_work", "needs"), building.great_work.needs
    yield from ((("cost",), building.cost), (("holds",), building.holds), (("produces",), building.produces))
    if building.recipe:
        yield from ((("recipe", "takes"), building.recipe.takes), (("recipe", "makes"), building.recipe.makes))


def _check_goods_named(name: str, table: Table) -> None:
    for key, amounts in _amounts_of(table.buildings[name]):
        for good in amounts:
            if good not in table.goods:
                raise _flaw(unknown("good", good, table.goods), "buildings", name, *key, good)


def _check_where_found(name: str, economy: Economy, table: Table) -> None:
    grounds = table.goods[name].found_on
    if GROUNDS[0] in grounds and len(grounds) > 1:
        raise _flaw("a good lies on water or on land, not both", "goods", name, "found_on")
    for ground in economy.goods[name].found_on:
        weights = {each: good.found_on[ground] for each, good in table.goods.items() if good.found_on.get(ground)}
        if sum(weights.values()) > 1 + ROUNDING:
            listed = ", ".join(f"{each} {weight:g}" for each, weight in weights.items())
            raise _flaw(f"the weights on {ground} add up to more than 1: {listed}", "goods", name, "found_on", ground)


def _check_loads(name: str, economy: Economy, table: Table) -> None:
    """That an agent can carry what the building costs, and what its recipe takes and makes."""
    given = dict(_amounts_of(economy.buildings.get(name, Building())))
    for key, amounts in _amounts_of(table.buildings[name]):
        for good, amount in amounts.items() if key[0] in ("cost", "recipe") else ():
            most = table.goods[good].carry
            if amount > most and good in given.get(key, ()):
                raise _flaw(f"nobody can carry {amount} {good}; the most is {most}", "buildings", name, *key, good)
            if amount > most and "carry" in economy.goods.get(good, Good()).model_fields_set:
                raise _flaw(f"nobody could carry the {amount} {good} that a {name} needs", "goods", good, "carry")


def _check_production(name: str, building: Building) -> None:
    if building.product is None:
        raise _flaw(
            "this multiplies what a building `produces`, and it produces nothing", "buildings", name, "thrives_on"
        )
    if sum(map(bool, building.produces.values())) > 1:
        raise _flaw("a building produces one good; a recipe can make several", "buildings", name, "produces")
    if building.produces[building.product] and not building.holds.get(building.product):
        cause = f"it has nowhere to put that; give it room, as in holds = {{ {building.product} = 30 }}"
        raise _flaw(cause, "buildings", name, "produces", building.product)


def check_sources(economy: Economy, table: Table, given: Collection[str], standing: Collection[str]) -> None:
    """That everything needed can be had, starting from the goods and the buildings that the map gives."""
    goods = goods_by_age(table.buildings, {*FIRST_GOODS, *given}, standing, len(table.great_works) + 1)
    for name, entry in economy.goods.items():
        if entry.found_on and name not in given and name not in FIRST_GOODS:
            raise _flaw("it would never appear: no terrain of the map has a weight above 0", "goods", name, "found_on")
    lacking = [
        (good, ("buildings", name, *key, good))
        for name, building in table.buildings.items()
        for key, amounts in _amounts_of(building)
        if key[-1] in ("cost", "takes", "needs")
        for good in sorted(goods_in(amounts) - goods)
    ]
    lacking += [(good, ("goods", good, "comfort")) for good in table.comforts if good not in goods]
    made = {*table.vocabulary.made, *(building.product for building in table.buildings.values())}
    for good, key in sorted(lacking, key=lambda lack: lack[0] in made):  # the root of the trouble first
        if good in made:
            raise _flaw(f"nothing gives {good}: whatever makes it needs a good that cannot be had first", *key)
        raise _flaw(f"nothing gives {good}; give it `found_on`, or a building that makes it", *key)

    for name, work in table.great_works.items():
        building = table.buildings[name]
        in_time = goods_by_age(table.buildings, {*FIRST_GOODS, *given}, standing, building.age)
        for key, amounts in ((("cost",), building.cost), (("great_work", "needs"), work.needs)):
            for good in sorted(goods_in(amounts) - in_time) if name not in standing else ():
                cause = f"nothing gives {good} by age {building.age}, which lasts until the {name} stands"
                raise _flaw(cause, "buildings", name, *key, good)


def goods_by_age(buildings: Mapping[str, Building], given: set[str], standing: Collection[str], age: int) -> set[str]:
    """All that can be had from the given goods, with the buildings that stand or can be built by that age."""
    goods = set(given)
    for _ in buildings:  # each round that changes anything puts another building to use
        for name, building in buildings.items():
            if name in standing or (building.age <= age and goods >= goods_in(building.cost)):
                goods |= goods_in(building.produces)
                if building.recipe and goods >= goods_in(building.recipe.takes):
                    goods |= goods_in(building.recipe.makes)
    return goods


def goods_in(*bundles: Mapping[str, int]) -> set[str]:
    return {good for amounts in bundles for good, amount in amounts.items() if amount}
