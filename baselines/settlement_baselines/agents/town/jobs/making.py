"""Working at its trade, alone or in a crew, and gathering for others."""

from collections.abc import Iterator
from functools import partial

from settlement_env import Position
from settlement_env.rules import distance

from ..chores.building import build
from ..chores.fetching import best_source, fetch, turns_to_fetch
from ..chores.walking import Chore, turns_to
from ..chores.working import work
from ..mind import Mind
from ..values import Values
from .job import A_FELLOW_WAITS, A_WHILE, LAST_MEALS, Job

_DISPOSAL = 4  # turns to take a load to where it is wanted
_LEAST_SHIFT = 3  # turns of work for which a crew will meet
_LONGEST_WAY = 30  # turns to load up and join a crew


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
    return all(mind.goods[need] >= takes[need] + LAST_MEALS for need in mind.needs if takes.get(need))


def _produce(mind: Mind, kind: str, load: dict[str, int], place: Position | None = None) -> Chore:
    if not (place or mind.place_of(kind)):
        yield from build(mind, kind, mind.temper.workshops, done=lambda: mind.place_of(kind))
    if place or mind.place_of(kind):
        yield from fetch(mind, load, slack=6)
    if not (place := place or mind.place_of(kind)):
        return False
    return (yield from work(mind, kind, place, partial(_can_spare_the_goods, mind, kind)))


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
        yield Job(kind, worth, turns + (turns_to(mind, place) if place else 4), partial(_produce, mind, kind, load))


def summons(mind: Mind) -> tuple[str, Position] | None:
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
    if summoned := summons(mind):
        kind, place = summoned
        times, load = _load(mind, values, kind)
        in_hand = min((mind.goods[good] * times // units for good, units in load.items() if units), default=times)
        if in_hand >= max(times / 2, _LEAST_SHIFT):
            load = {}
        elif mind.turn - mind.worked_on < A_WHILE:  # the other has merely outlasted it
            return
        turns = turns_to_fetch(mind, values, load) + turns_to(mind, place)
        if times >= _LEAST_SHIFT and turns < _LONGEST_WAY:
            yield Job("join", A_FELLOW_WAITS, 1, partial(_answer, mind, kind, place, load))


def harvest(mind: Mind, values: Values) -> Iterator[Job]:
    """Gather a load of something to sell or deliver."""
    for good in mind.table.vocabulary.found:
        if (units := mind.room(good)) >= mind.lots[good] and (worth := values.gaining(good, units)) > 0:
            source = best_source(mind, values.without_market(), good, units)
            if source:
                yield Job(f"harvest {good}", worth * source.units / units, source.turns + _DISPOSAL, source.chore)
