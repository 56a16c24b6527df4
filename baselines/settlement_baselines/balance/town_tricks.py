"""Bots that try to break the town's scoring. Each keeps itself alive as a planner would, and repeats one trick."""

from collections.abc import Iterator, Sequence
from functools import partial

from settlement_env import Agent

from ..agents import TownPlanner
from ..agents.navigation import near
from ..agents.registry import Player
from ..agents.town import BEHAVIOURS
from ..agents.town.chores.building import build
from ..agents.town.chores.fetching import fetch
from ..agents.town.chores.walking import Chore, walk
from ..agents.town.jobs.job import Job, Pursuit
from ..agents.town.mind import Mind
from ..agents.town.values import Values

_URGE = 1.0  # money a turn: less than staying alive is worth


def build_anything(mind: Mind, values: Values) -> Iterator[Job]:
    """Mostly the buildings that score, and now and then any other."""
    scoring = [kind for need in mind.needs for kind in mind.producers.get(need, ())]
    others = [kind for kind, each in mind.table.buildings.items() if each.age <= mind.state.age and not each.great_work]
    kind = mind.rng.choice(scoring * len(others) + others)
    yield Job("build", _URGE, 1, partial(build, mind, kind, range(3, 16)))


def hoard(mind: Mind, values: Values) -> Iterator[Job]:
    for good in mind.table.vocabulary.found:
        if mind.room(good) >= mind.state.gather_yield(good):
            yield Job(f"hoard {good}", _URGE, 1, partial(fetch, mind, {good: mind.table.goods[good].carry}))


def _greet(mind: Mind) -> Chore:
    yield from walk(mind, near(mind.centre, 3))
    yield mind.menu.get("communicate_social") or mind.sidestep()
    return True


def greet(mind: Mind, values: Values) -> Iterator[Job]:
    yield Job("greet", _URGE, 1, partial(_greet, mind))


class _Trickster(TownPlanner):
    def __init__(self, seat_id: int, *, keeps: Sequence[str] = (), trick: Pursuit | None = None) -> None:
        super().__init__(seat_id, without=set(BEHAVIOURS) - {"sleep", "provide", *keeps})
        self._pursuits += [trick] if trick else []


# Played by a whole town of copies.
TRICKS: dict[str, Player] = {
    "building": partial(_Trickster, keeps=["homestead", "repair"], trick=build_anything),
    "hoarding": partial(_Trickster, keeps=["produce", "join", "talk"], trick=hoard),
    "greeting": partial(_Trickster, trick=greet),
    "buying and selling": partial(_Trickster, keeps=["market", "harvest", "repair"]),
}


def trickster(seat_id: int, name: str) -> Agent:
    return TRICKS[name](seat_id)
