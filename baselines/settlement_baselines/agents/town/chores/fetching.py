"""Getting goods from wherever is cheapest: a deposit, a farm or a well, or the market."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import ceil
from typing import NamedTuple

from settlement_env import Position
from settlement_env.rules import distance

from ...navigation import Goal, deposit_of, land_for
from ..mind import Mind
from ..values import Values
from .walking import LONGEST_SEARCH, Chore, explore, step_to, turns_to, use

_UNKNOWN_WAY = 25  # steps
_THERE_AND_BACK = 1.6  # turns for each step to a source; the way back is partly another errand's
_GATHERING = 1.4  # turns for each gather, since it is tiring
_WORTH_A_WALK = 12  # units in a farm or a well


class Source(NamedTuple):
    turns: float  # with money counted as turns
    units: int
    chore: Callable[[], Chore]


def _gather(mind: Mind, good: str, goal: Goal, target: int) -> Chore:
    began, land = mind.turn, land_for(mind.config, mind.ids[good], 2, 6)
    while mind.goods[good] < target:
        if mind.turn - began > 2 * LONGEST_SEARCH or not (yield from explore(mind, land, lambda: mind.route(goal))):
            return False
        yield step_to(mind, goal) or mind.choose(f"gather_{good}", "gather") or mind.sidestep()
    return True


def _buy(mind: Mind, market: Position, good: str, target: int) -> Chore:
    while mind.goods[good] < target:
        if not (yield from use(mind, market, f"buy_{good}", "market")):
            return False
    return True


def turns_to_fetch(mind: Mind, values: Values, wanted: Mapping[str, int]) -> float:
    """Supposes that the best source of each good is as good for the whole amount."""
    turns = 0.0
    for good, target in wanted.items():
        if (missing := target - mind.goods[good]) > 0:
            source = best_source(mind, values, good, missing)
            turns += source.turns * missing / source.units if source else float("inf")
    return turns


def _sources(mind: Mind, values: Values, good: str, units: int, least: int) -> Iterator[Source]:
    held = mind.goods[good]
    if good in mind.table.vocabulary.found:
        each = mind.state.gather_yield(good)
        goal = deposit_of(mind.ids[good], each + 1)  # so that it never empties one
        steps = route.steps if (route := mind.route(goal)) else _UNKNOWN_WAY
        turns = steps * _THERE_AND_BACK + ceil(units / each) * _GATHERING
        yield Source(turns, units, partial(_gather, mind, good, goal, held + units))
    for place, stock in mind.likely_stocks(good).items():
        if (some := min(stock, units, mind.config.store_lot)) >= min(units, least):
            turns = turns_to(mind, place) * _THERE_AND_BACK + 1
            yield Source(turns, some, partial(use, mind, place, f"retrieve_{good}", "retrieve"))
    if (market := mind.market) and values.market and values.for_sale(good):
        some, cost = values.market.purchase(good, units, values.purse)
        if some:
            turns = distance(mind.position, market) - 1 + ceil(some / mind.lots[good])
            turns += cost * values.coin / mind.temper.turn_value
            yield Source(turns, some, partial(_buy, mind, market, good, held + some))


def best_source(mind: Mind, values: Values, good: str, units: int, least: int = _WORTH_A_WALK) -> Source | None:
    """The cheapest way, for each unit, to get some or all of so many."""
    return min(_sources(mind, values, good, units, least), key=lambda each: each.turns / each.units, default=None)


def fetch(mind: Mind, wanted: Mapping[str, int], slack: int = 0) -> Chore:
    """Come to carry so much of each good, or within `slack` of that. It begins with the nearest."""
    enough, failures = {good: target - min(slack, target // 4) for good, target in wanted.items()}, 0
    while missing := {good: wanted[good] - mind.goods[good] for good in wanted if mind.goods[good] < enough[good]}:
        values = Values(mind)
        sources = [source for good, units in missing.items() if (source := best_source(mind, values, good, units))]
        if not sources or failures > 2:
            return False
        failures += not (yield from min(sources, key=lambda source: source.turns).chore())
    return True
