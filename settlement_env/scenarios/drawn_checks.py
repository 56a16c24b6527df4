"""What a table must be for every economy drawn from it to work."""

from ..engine.worldgen.recipes import spread
from .fields import MAX_AMOUNT
from .table import Table
from .town_checks import Faults


def drawn_faults(table: Table, max_level: int) -> Faults:
    if not table.recipes:
        yield "the recipes are the pattern of those that are drawn, and the table has none", "drawn"
        return
    found, made = table.vocabulary.found, table.vocabulary.made
    room = min(table.goods[good].carry for good in (*found, *made))
    levels, makers = max_level if table.trades.dealt else 1, dict[str, str]()
    for name, recipe in table.recipes.items():
        key = "buildings", name, "recipe"
        (product, amount), *others = (entry for entry in recipe.makes.items() if entry[1])
        if others or product in found or makers.setdefault(product, name) != name:
            yield "in a drawn economy a recipe makes one good, which is not found and has no other", *key, "makes"
        if amount * levels > room:
            yield f"a draw may make {amount * levels} of any good, and of one nobody can carry over {room}", *key
        yield from _asked(table, recipe.takes, room, (*key, "takes"))
    for good in (good for good in made if good not in makers):
        yield "in a drawn economy a good that no recipe makes cannot be listed under `makes`", "goods", good
    for name, work in table.great_works.items():
        yield from _asked(table, work.needs, MAX_AMOUNT, ("buildings", name, "great_work", "needs"))
    for name, building in table.buildings.items():
        for good in (good for good, amount in building.cost.items() if amount and good in made):
            yield f"a draw may make {good} in a later age, so no building can cost it", "buildings", name, "cost", good


def _asked(table: Table, amounts: dict[str, int], most: int, key: tuple[str, ...]) -> Faults:
    for good, amount in amounts.items():
        if amount and good not in (*table.vocabulary.found, *table.vocabulary.made):
            yield "a drawn economy asks only for goods that are found or that a recipe makes", *key, good
        if amount and (highest := amount + spread(amount)) > most:
            yield f"a draw may ask for {highest} of any good, and for one the most is {most}", *key, good
