"""Drawing an episode's recipes, with the scenario's own as their pattern.

The ages are drawn in order, and nothing is asked for but what lies on the map or has been given a recipe already.
So every draw can be finished. A set of goods, buildings or professions is a number with a bit for each.
"""

from ..compiling.jit import inline_rule, rule
from ..data.kinds import FIRST_DEPOSIT, NO_PROFESSION, PROFESSION_COUNT
from ..data.parameters import Parameters
from ..data.recipes import Recipes
from ..data.rng import RECIPES, below, derive, stream
from ..data.state import Array

_WORKSHOP, _PRODUCT, _PROFESSION, _CREW, _GOODS, _AMOUNTS, _CHAINS = range(7)  # what a number is drawn for
_LONGER_CHAIN = 4  # one found good in so many gives way to a made one


@inline_rule
def spread(amount: int) -> int:
    """How far a drawn amount may be from its pattern's."""
    return max(amount // 4, 1)


@inline_rule
def _has(members: int, member: int) -> int:
    return members >> member & 1


@rule
def _pick(members: int, seed: int, counter: int) -> int:
    """One of a set that is not empty."""
    count = end = 0
    while members >> end:
        count, end = count + _has(members, end), end + 1
    skipped, member = below(seed, counter, count), 0
    while skipped or not _has(members, member):
        skipped, member = skipped - _has(members, member), member + 1
    return member


@rule
def _set_of(members: Array) -> int:
    bits = 0
    for member in members:
        bits |= 1 << int(member)
    return bits


@rule
def _goods_in(amounts: Array) -> int:
    bits = 0
    for good in range(len(amounts)):
        bits |= int(amounts[good] > 0) << good
    return bits


@inline_rule
def _preferring(members: int, preferred: int) -> int:
    return members & preferred if members & preferred else members


@inline_rule
def _like(params: Parameters, goods: int) -> int:
    """All the comforts if these goods are comforts, and otherwise all the rest."""
    comforts = _set_of(params.comforts)
    return comforts if goods & comforts else ~comforts


@rule
def _draw_goods(params: Parameters, pattern: Array, drawn: Array, made: int, unused: int, seed: int) -> None:
    """Stand a good in for each of the pattern's. `made` can be had by now, and nothing asks for `unused` yet."""
    found = _set_of(params.landmark_thing[: params.found_count]) >> FIRST_DEPOSIT
    needs = 1 << int(params.food) | 1 << int(params.water)
    for good in range(len(drawn)):
        drawn[good] = 0
    for good in range(len(pattern)):
        amount, left = int(pattern[good]), ~_goods_in(drawn)
        # More of food or water than one can carry would leave none to live on.
        choices = found & left & (~needs if amount > params.carry[params.food] else found)
        if not _has(found, good) or below(derive(seed, _CHAINS), good, _LONGER_CHAIN) == 0:
            alike = made & left & _like(params, 1 << good)
            choices = _preferring(alike, unused) if alike else choices
        if amount and choices:
            least = max(amount - spread(amount), 1)
            more = below(derive(seed, _AMOUNTS), good, amount + spread(amount) - least + 1)
            drawn[_pick(choices, derive(seed, _GOODS), good)] = least + more


@rule
def _workshops(params: Parameters, pattern: Recipes, first_age: int, last_age: int) -> int:
    kinds = 0
    for kind in range(len(pattern.crew)):
        kinds |= int(_goods_in(pattern.makes[kind]) != 0 and first_age <= params.age_of[kind] <= last_age) << kind
    return kinds


@rule
def _copy(pattern: Recipes, drawn: Recipes) -> None:
    for kind in range(len(pattern.crew)):
        drawn.crew[kind], drawn.worked_by[kind] = pattern.crew[kind], pattern.worked_by[kind]
        for good in range(pattern.takes.shape[1]):
            drawn.capacity[kind, good] = pattern.capacity[kind, good]
            drawn.takes[kind, good] = drawn.makes[kind, good] = 0


@rule
def draw_recipes(params: Parameters, pattern: Recipes, drawn: Recipes, founders: int, seed: int) -> None:
    """Each of the pattern's recipes goes to a workshop of its age, with other goods, amounts and workers."""
    _copy(pattern, drawn)
    ages, kinds = len(params.works), len(pattern.crew)
    trades = _set_of(params.dealt[: params.dealt_count]) if params.dealt_count else (1 << PROFESSION_COUNT) - 1
    crews = _workshops(params, pattern, 0, ages)  # those whose crew is still to be dealt
    products = made = used = undealt = luxuries = 0
    for kind in range(kinds):
        products |= _goods_in(pattern.makes[kind])

    for age in range(ages + 1):
        vacant = models = _workshops(params, pattern, age, age)
        for model in range(kinds):
            if not _has(models, model):
                continue
            lot = stream(seed, RECIPES, model)
            kind, crew = _pick(vacant, lot, _WORKSHOP), _pick(crews, lot, _CREW)
            _draw_goods(params, pattern.takes[model], drawn.takes[kind], made, ~used, lot)
            product = _pick(products & ~made & _like(params, _goods_in(pattern.makes[model])), lot, _PRODUCT)
            for amount in pattern.makes[model]:
                drawn.makes[kind, product] += amount
            drawn.worked_by[kind], hands = NO_PROFESSION, founders
            if pattern.worked_by[model] != NO_PROFESSION:
                undealt = undealt if undealt else trades
                drawn.worked_by[kind] = profession = _pick(undealt, lot, _PROFESSION)
                undealt, hands = undealt & ~(1 << profession), max(founders // max(int(params.dealt_count), 1), 1)
            drawn.crew[kind] = min(int(pattern.crew[crew]), hands)
            vacant, crews = vacant & ~(1 << kind), crews & ~(1 << crew)
            made, used = made | 1 << product, used | _goods_in(drawn.takes[kind])
            # What is made of comforts is too dear for a great work to need by the dozen.
            luxuries |= int(_goods_in(drawn.takes[kind]) & _set_of(params.comforts) != 0) << product

        if age < ages:
            work = int(params.works[age])
            lot = stream(seed, RECIPES, work)
            _draw_goods(params, pattern.capacity[work], drawn.capacity[work], made & ~luxuries, ~used, lot)
            drawn.crew[work] = min(max(int(pattern.crew[work]) - below(lot, _CREW, 2), 1), founders)
            used |= _goods_in(drawn.capacity[work])
