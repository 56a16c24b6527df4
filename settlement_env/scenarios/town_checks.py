"""What cannot work in a table's dealt professions, comforts, great works, market, calls, institutions and score."""

from collections.abc import Iterator

from ..engine.data.kinds import MAX_ACHIEVEMENTS
from ..errors import unknown
from .economy import Building, Economy
from .fields import ROUNDING
from .table import Table

Faults = Iterator[tuple[str, ...]]  # each is a cause, and then its key


def town_faults(table: Table, max_level: int) -> Faults:
    yield from _loads(table, max_level)
    for name, building in table.buildings.items():
        if building.age > (last := len(table.great_works) + 1):
            cause = f"age {building.age} never opens: each great work opens one, so the last is age {last}"
            yield cause, "buildings", name, "age"
    yield from _market(table)
    yield from _institutions(table)
    if table.calls.range and not (table.recipes or table.great_works):
        yield "a call is made beside a workshop or a great work, and the table has neither", "calls", "range"
    if table.score.weights and abs((total := sum(table.score.weights.values())) - 1) > ROUNDING:
        yield f"they add up to {total:g}, and must add up to 1", "score", "weights"
    if (count := len(table.vocabulary.achievements)) > MAX_ACHIEVEMENTS:
        cause = f"the table has {count} achievements, and the limit is {MAX_ACHIEVEMENTS}"
        yield f"{cause}; each building, great work, comfort, and good that is found or made has one", "goods"


def _loads(table: Table, max_level: int) -> Faults:
    for name, good in table.goods.items():
        for key in ("start", "comfort", "lot"):
            if (amount := getattr(good, key) or 0) > good.carry:
                yield f"nobody can carry {amount} {name}; the most is {good.carry}", "goods", name, key
    for name, recipe in table.recipes.items():
        for made, amount in recipe.makes.items() if table.trades.dealt and recipe.profession else ():
            if amount * max_level > (most := table.goods[made].carry):
                cause = f"at level {max_level} it makes {amount * max_level} {made}, and nobody can carry over {most}"
                yield cause, "buildings", name, "recipe", "makes", made


def great_work_faults(economy: Economy, table: Table) -> Faults:
    for name in table.great_works:
        yield from _great_work(name, economy.buildings[name], table.buildings[name])


def _great_work(name: str, given: Building, whole: Building) -> Faults:
    if not any(whole.holds.values()):
        yield "a great work must need something", "buildings", name, "great_work", "needs"
    uses = {"recipe": whole.recipe, "holds": given.holds, "produces": whole.produces, "rest": whole.rest is not None}
    for key, used in (uses | {key: getattr(whole, key) for key in ("thrives_on", "market", "at_start")}).items():
        if used:
            yield f"a great work cannot have `{key}` too; leave it out", "buildings", name, key
    if "age" in given.model_fields_set and given.age != whole.age:
        yield f"great works follow each other as written, so this is of age {whole.age}", "buildings", name, "age"
    if "open_to" in given.model_fields_set and given.open_to != whole.open_to:
        yield "a great work is open to anyone", "buildings", name, "open_to"


def _market(table: Table) -> Faults:
    money, priced = table.market.money, table.vocabulary.priced
    if money is not None and money not in table.goods:
        yield unknown("good", money, table.goods), "market", "money"
    elif money is None and priced:
        yield 'a price needs money; name a good, as in economy.market.money = "coins"', "goods", priced[0], "price"
    elif money and priced:
        if money in priced:
            yield "the market's money cannot have a price itself", "goods", money, "price"
        if not any(building.market for building in table.buildings.values()):
            yield "a price needs a building with market = true", "goods", priced[0], "price"
        if "till" not in table.market.model_fields_set:
            yield "the market begins with no stock, so it needs a `till` of money to buy some", "market"
        for name in priced:
            if table.goods[name].price > (most := table.goods[money].carry):
                yield f"nobody can carry that many {money}; the most is {most}", "goods", name, "price"


def _institutions(table: Table) -> Faults:
    rules, money = table.institutions, table.market.money
    if rules is None:
        return
    if not table.great_works:
        yield "pledges, bounties and the ledger are about great works, and the table has none", "institutions"
    if money is None:
        yield 'stakes, fines and the levy need money; name a good, as in economy.market.money = "coins"', "institutions"
        return
    for key, institution in (("stake", "pledges"), ("fine_cost", "fines")):
        if institution in rules.in_force and (amount := getattr(rules, key)) > (most := table.goods[money].carry):
            yield f"nobody can carry {amount} {money}; the most is {most}", "institutions", key
