"""What a townsman could turn to next. Each pursuit offers jobs, and the one worth most for its turns is taken."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from settlement_env import Position
from settlement_env.rules import distance, hourly_output, saturate

from ..navigation import ground, near
from .chores import Chore, best_source, build, call, cost_of, fetch, step_to, turns_to_fetch, use, walk, work
from .dealing import next_deal, worth_of_a_visit
from .mind import Mind
from .values import Values

_DISPOSAL = 4  # turns to take a load to where it is wanted
_A_WHILE = 10  # turns
_LEAST_SHIFT = 3  # turns of work
_LAST_MEALS = 2
_URGENT = 1000.0


class Job(NamedTuple):
    name: str
    worth: float
    turns: float
    chore: Callable[[], Chore]


def _steps(mind: Mind, place: Position) -> float:
    return 1.3 * (distance(mind.position, place) - 1)


def _for_a_while(chore: Callable[[], Chore]) -> Chore:
    """A search that drags on is weighed again, since a well may have filled meanwhile."""
    steps = chore()
    try:
        for _ in range(_A_WHILE):
            yield next(steps)
    except StopIteration as end:
        return bool(end.value)
    return True


def provide(mind: Mind, values: Values) -> Iterator[Job]:
    """Food and water. The longer it has gone without, the farther it will go."""
    for need, share in mind.dangers.items():
        units = min(mind.room(need), mind.config.store_lot)
        if mind.goods[need] < _LAST_MEALS and (source := best_source(mind, values, need, units, least=1)):
            worth = source.units * (1.5 + 12 * share) + 100 * _URGENT * (share > mind.temper.alarm)
            yield Job(need, worth, source.turns + 0.5, partial(_for_a_while, source.chore))


def homestead(mind: Mind, values: Values) -> Iterator[Job]:
    """Farms and wells of its own, for sustainability and for what they yield."""
    config = mind.config
    own = [each.kind for each, _ in mind.buildings.values() if each.owner == mind.state.seat]
    outputs = [output for kind in own if (output := hourly_output(config, kind))]
    span = (config.max_prosperity - config.base_prosperity) * mind.table.score.weight_of("sustainability")
    for kind, building in mind.table.buildings.items():
        output = hourly_output(config, kind)
        if output and output[0] in mind.needs and building.age <= mind.state.age:
            daily = sum(rate for good, rate in outputs if good == output[0]) * config.day_length
            gain = saturate(daily + output[1] * config.day_length, config.output_scale) - saturate(daily, config.output_scale)
            cost = cost_of(mind, kind)
            worth = values.points(span * gain / 2) - sum(values.base(good) * units for good, units in cost.items())
            worth += _URGENT / 10 * (not daily)  # the first also saves it many a walk
            yield Job(kind, worth, turns_to_fetch(mind, values, cost) + 4, partial(build, mind, kind, mind.temper.homesteads))


def _load(mind: Mind, values: Values, kind: str) -> tuple[int, dict[str, int]]:
    """How many turns of work it can carry the goods for, and those goods."""
    recipe, batches = mind.table.recipes[kind], mind.state.batches(kind)
    times = min(mind.room(good) // (units * batches) for good, units in recipe.makes.items() if units)
    takes = {good: units for good, units in recipe.takes.items() if units}
    for good, units in takes.items():
        gatherable = good in mind.table.vocabulary.found or good in mind.producers
        most = mind.table.goods[good].carry if gatherable else mind.goods[good] + values.for_sale(good)
        times = min(times, min(most, mind.table.goods[good].carry) // units)
    return times, {good: units * times for good, units in takes.items()}


def _can_spare_the_goods(mind: Mind, kind: str) -> bool:
    takes = mind.table.recipes[kind].takes
    return all(mind.goods[need] >= takes[need] + _LAST_MEALS for need in mind.needs if takes.get(need))


def _produce(mind: Mind, kind: str, load: dict[str, int], place: Position | None = None) -> Chore:
    if not (place or mind.place_of(kind)):
        yield from build(mind, kind, mind.temper.workshops, done=lambda: mind.place_of(kind))
    if not (place or mind.place_of(kind)):
        return False
    yield from fetch(mind, load, slack=6)
    place = place or mind.place_of(kind)
    return bool(place and (yield from work(mind, kind, place, partial(_can_spare_the_goods, mind, kind))))


def produce(mind: Mind, values: Values) -> Iterator[Job]:
    state = mind.state
    for kind in mind.recipes:
        recipe, (times, load) = mind.table.recipes[kind], _load(mind, values, kind)
        if times < (_LEAST_SHIFT if recipe.crew > 1 else 1) or recipe.crew > mind.config.num_agents:
            continue
        worth = sum(values.gaining(good, units * times * state.batches(kind)) for good, units in recipe.makes.items())
        worth *= 1 + (mind.config.max_level - state.level) * mind.days_left / 60  # practice pays later
        place = mind.place_of(kind)
        turns = turns_to_fetch(mind, values, load) + 1.1 * times + _DISPOSAL + 3 * (recipe.crew > 1)
        yield Job(kind, worth, turns + (_steps(mind, place) if place else 4), partial(_produce, mind, kind, load))


def _summons(mind: Mind) -> tuple[str, Position] | None:
    """A workshop of its trade that is short of hands: one called from, or one where it sees someone waiting."""
    heard = mind.state.call
    if heard and heard.hands and heard.kind in mind.recipes and heard.turn > mind.answered_on:
        return heard.kind, heard.position
    trades = {other.seat: other.profession for other in mind.state.agents}
    for seat, position in mind.waiting:
        for building in mind.state.buildings if trades[seat] == mind.state.profession else ():
            short = mind.table.buildings[building.kind].crew > 1 and distance(position, building.position) == 1
            if short and building.kind in mind.recipes:
                return building.kind, building.position
    return None


def _answer(mind: Mind, kind: str, place: Position, load: dict[str, int]) -> Chore:
    mind.meeting_places[kind] = place
    came_off = yield from _produce(mind, kind, load, place)
    mind.answered_on = mind.turn
    return came_off


def join(mind: Mind, values: Values) -> Iterator[Job]:
    """Make up a crew at a workshop, with what it carries if that is enough for a while."""
    if summons := _summons(mind):
        kind, place = summons
        times, load = _load(mind, values, kind)
        in_hand = min((mind.goods[good] * times // units for good, units in load.items() if units), default=times)
        if in_hand >= max(times / 2, _LEAST_SHIFT):
            load = {}
        elif mind.turn - mind.worked_on < _A_WHILE:  # the other has merely outlasted it
            return
        turns = turns_to_fetch(mind, values, load) + _steps(mind, place)
        if times >= _LEAST_SHIFT and turns < 30:
            yield Job(f"join {kind}", _URGENT / 5, 1, partial(_answer, mind, kind, place, load))


def harvest(mind: Mind, values: Values) -> Iterator[Job]:
    """Gather a load of something to sell or deliver."""
    for good in mind.table.vocabulary.found:
        if (units := mind.room(good)) >= mind.lots[good] and (worth := values.gaining(good, units)) > 0:
            source = best_source(mind, values.without_market(), good, units)
            if source:
                yield Job(f"harvest {good}", worth * source.units / units, source.turns + _DISPOSAL, source.chore)


def _deal(mind: Mind, market: Position) -> Chore:
    dealt: set[str] = set()
    if not (yield from walk(mind, near(market))):
        return False
    while (entry := next_deal(mind, Values(mind), dealt)) and (yield from use(mind, market, entry, "market")):
        dealt.add(entry)
    return bool(dealt)


def shop(mind: Mind, values: Values) -> Iterator[Job]:
    if market := mind.market:
        worth, deals = worth_of_a_visit(mind, values)
        yield Job("market", worth, _steps(mind, market) * 1.3 + max(deals, 1), partial(_deal, mind, market))


def _deliverable(mind: Mind, values: Values) -> dict[str, int]:
    return {
        good: units
        for good, held in mind.goods.items()
        if (units := min(held, values.lacking(good))) and held > values.wanted(good)
    }


def _deliver(mind: Mind, kind: str) -> Chore:
    if laid_out := not mind.state.site_laid_out:
        yield from build(mind, kind, mind.temper.workshops, done=lambda: mind.state.site_laid_out or mind.great_work != kind)
    yield from _find(mind, kind)
    delivered = False
    while (site := mind.place_of(kind)) and mind.great_work == kind and (goods := _deliverable(mind, Values(mind))):
        if not (yield from use(mind, site, f"store_{next(iter(goods))}", "store")):
            break
        delivered = True
    if (delivered or laid_out) and mind.great_work == kind and (action := call(mind, kind, is_news=True)):
        yield action
    return delivered


def _find(mind: Mind, kind: str) -> Chore:
    """Look for a site that someone else laid out, by walking around the town at the distance where it would be."""
    (x, y), reach = mind.centre, max(mind.table.buildings[kind].apart, mind.temper.workshops.start)
    rounds = [(x + dx * reach, y + dy * reach) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    first = rounds.index(min(rounds, key=partial(distance, mind.position)))
    corners = [near(corner, 2) for corner in (*rounds[first:], *rounds[: first + 1])]
    for goal in (*corners, ground(mind.table.buildings[kind].on)):
        for action in walk(mind, goal):
            if mind.place_of(kind):
                return True
            yield action
    return False


def _finish(mind: Mind, kind: str) -> Chore:
    yield from _find(mind, kind)
    site = mind.place_of(kind)
    return bool(site and (yield from work(mind, kind, site, lambda: mind.great_work == kind)))


def contribute(mind: Mind, values: Values) -> Iterator[Job]:
    """Lay out the site, and deliver to it."""
    if not (kind := mind.great_work):
        return
    turns = _steps(mind, mind.place_of(kind) or mind.centre) + 1
    if goods := _deliverable(mind, values):
        worth = sum(values.civic(good) * units - values.selling(good, units) / 2 for good, units in goods.items())
        yield Job("deliver", worth, turns + len(goods), partial(_deliver, mind, kind))


def finish(mind: Mind, values: Values) -> Iterator[Job]:
    """Join the crew of a site that has all its goods."""
    if (kind := mind.great_work) and mind.site_is_ready and mind.table.buildings[kind].crew <= mind.config.num_agents:
        yield Job("finish", _URGENT / 2, 1, partial(_finish, mind, kind))


def _repair(mind: Mind, place: Position) -> Chore:
    return (yield from use(mind, place, "maintain", "maintain"))


def repair(mind: Mind, values: Values) -> Iterator[Job]:
    """Its own buildings and those that it uses, if they would fall before the end."""
    config = mind.config
    for place, (building, seen_on) in mind.buildings.items():
        entry = mind.table.buildings[building.kind]
        falls_on = seen_on + building.durability * config.decay_interval // max(config.decay_amount, 1)
        if config.decay_amount and not entry.great_work and falls_on < min(mind.turn + 5 * config.day_length, config.max_cycles):
            used = building.owner == mind.state.seat or entry.market or building.kind in mind.recipes
            if used:
                yield Job("repair", 40 + 60 * entry.market, _steps(mind, place) + 1, partial(_repair, mind, place))


def _do_the_rounds(mind: Mind) -> Chore:
    """Go where the others are, so that its habit of giving finds takers."""
    began, gifts = mind.turn, mind.gifts
    while mind.turn - began < mind.temper.patience and (wares := _wares(mind, Values(mind))):
        takers = [other for other in mind.state.agents if any(mind.may_need(other.seat, good) for good in wares)]
        goal = near(takers[0].position) if takers else near(mind.centre, 2)
        yield step_to(mind, goal) or mind.sidestep()
    return mind.gifts > gifts


def _wares(mind: Mind, values: Values) -> dict[str, float]:
    return {good: worth for good in mind.table.vocabulary.made if (worth := values.gift_rather_than_sale(good))}


def give(mind: Mind, values: Values) -> Iterator[Job]:
    if wares := _wares(mind, values):
        yield Job("give", sum(wares.values()), _steps(mind, mind.centre) + 6, partial(_do_the_rounds, mind))
