"""Staying alive, and keeping a homestead."""

from collections.abc import Callable, Iterator
from functools import partial

from settlement_env.rules import saturate

from ..chores.building import build, cost_of
from ..chores.fetching import best_source, turns_to_fetch
from ..chores.walking import Chore, turns_to, use
from ..mind import Mind
from ..values import Values
from .job import A_WHILE, LAST_MEALS, LIFE_AT_STAKE, Job

_WALKS_SAVED = 100.0  # money, by its first farm or well
_REPAIR, _MARKET_REPAIR = 40.0, 100.0  # money
_DAYS_AHEAD = 5  # in which a building that will fall is repaired


def _for_a_while(chore: Callable[[], Chore]) -> Chore:
    """A search that drags on is weighed again, since a well may have filled meanwhile."""
    steps = chore()
    try:
        for _ in range(A_WHILE):
            yield next(steps)
    except StopIteration as end:
        return bool(end.value)
    return True


def provide(mind: Mind, values: Values) -> Iterator[Job]:
    """Food and water. The longer it has gone without, the farther it will go."""
    for need, share in mind.dangers.items():
        units = min(mind.room(need), mind.config.store_lot)
        if mind.goods[need] < LAST_MEALS and (source := best_source(mind, values, need, units, least=1)):
            worth = source.units * (1.5 + 12 * share) + LIFE_AT_STAKE * (share > mind.temper.alarm)
            yield Job(need, worth, source.turns + 0.5, partial(_for_a_while, source.chore))


def homestead(mind: Mind, values: Values) -> Iterator[Job]:
    """Farms and wells of its own, for sustainability and for what they yield."""
    config = mind.config
    own = [each.kind for each, _ in mind.buildings.values() if each.owner == mind.state.seat]
    points = (config.max_prosperity - config.base_prosperity) * mind.table.score.weight_of("sustainability")
    scale = config.output_scale / config.day_length
    for need in mind.needs:
        producers = mind.producers.get(need, {})
        output = sum(producers.get(kind, 0) for kind in own)
        for kind in (kind for kind in producers if mind.table.buildings[kind].age <= mind.state.age):
            gain = (saturate(output + producers[kind], scale) - saturate(output, scale)) / len(mind.needs)
            cost = cost_of(mind, kind)
            worth = values.points(points * gain) - sum(values.base(good) * units for good, units in cost.items())
            chore = partial(build, mind, kind, mind.temper.homesteads)
            yield Job(kind, worth + _WALKS_SAVED * (not output), turns_to_fetch(mind, values, cost) + 4, chore)


def repair(mind: Mind, values: Values) -> Iterator[Job]:
    """Its own buildings and those that it uses, if they would soon fall."""
    config = mind.config
    horizon = min(mind.turn + _DAYS_AHEAD * config.day_length, config.max_cycles)
    for place, (building, seen_on) in mind.buildings.items() if config.decay_amount else ():
        entry = mind.table.buildings[building.kind]
        used = building.owner == mind.state.seat or entry.market or building.kind in mind.recipes
        if used and seen_on + building.durability * config.decay_interval // config.decay_amount < horizon:
            worth = _MARKET_REPAIR if entry.market else _REPAIR
            yield Job("repair", worth, turns_to(mind, place) + 1, partial(use, mind, place, "maintain", "maintain"))
