"""The great works."""

from collections.abc import Iterator
from functools import partial

from settlement_env.rules import distance

from ...navigation import ground, near
from ..chores.building import build
from ..chores.walking import Chore, turns_to, use, walk
from ..chores.working import call, work
from ..mind import Mind
from ..values import Values
from .job import THE_TOWN_WAITS, Job


def _deliverable(mind: Mind, values: Values) -> dict[str, int]:
    return {
        good: units
        for good, held in mind.goods.items()
        if (units := min(held, values.lacking(good))) and held > values.wanted(good)
    }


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


def _deliver(mind: Mind, kind: str) -> Chore:
    if laid_out := not mind.state.site_laid_out:
        yield from build(
            mind, kind, mind.temper.workshops, done=lambda: mind.state.site_laid_out or mind.great_work != kind
        )
    yield from _find(mind, kind)
    delivered = False
    while (site := mind.place_of(kind)) and mind.great_work == kind and (goods := _deliverable(mind, Values(mind))):
        if not (yield from use(mind, site, f"store_{next(iter(goods))}", "store")):
            break
        delivered = True
    if (delivered or laid_out) and mind.great_work == kind and (action := call(mind, kind, is_news=True)):
        yield action
    return delivered


def contribute(mind: Mind, values: Values) -> Iterator[Job]:
    """Lay out the site, and deliver to it."""
    if not (kind := mind.great_work):
        return
    turns = turns_to(mind, mind.place_of(kind) or mind.centre) + 1
    if goods := _deliverable(mind, values):
        worth = sum(values.civic(good) * units - values.selling(good, units) / 2 for good, units in goods.items())
        yield Job("deliver", worth, turns + len(goods), partial(_deliver, mind, kind))


def _finish(mind: Mind, kind: str) -> Chore:
    yield from _find(mind, kind)
    site = mind.place_of(kind)
    return site is not None and (yield from work(mind, kind, site, lambda: mind.great_work == kind))


def finish(mind: Mind, values: Values) -> Iterator[Job]:
    """Join the crew of a site that has all its goods."""
    if (kind := mind.great_work) and mind.site_is_ready and mind.table.buildings[kind].crew <= mind.config.num_agents:
        yield Job("finish", THE_TOWN_WAITS, 1, partial(_finish, mind, kind))
