"""Bots that try to break the town's scoring. Each keeps itself alive as a planner would, and repeats one trick."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from settlement_env import Action, Agent, AgentState, Scenario, play
from settlement_env.rules import distance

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
_DEALING_TURNS = 200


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


class _Speculator(Agent):
    """Walks to the market, and then buys and sells random amounts."""

    def __init__(self, seat_id: int) -> None:
        super().__init__(seat_id)
        self._walker = _Trickster(seat_id, trick=_go_to_market)
        self._wares: list[str] = []
        self.ledger: list[tuple[int, ...]] = []  # at each of its turns there: the till, and then the stock

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        place, market = state.landmarks["market"], state.market
        if not market or distance(state.position, place) > 1:
            return self._walker.act(state, legal_actions)
        self.ledger.append((market.till, *market.stock.values()))
        self._wares = self._wares or self.rng.sample(list(market.stock), 2)  # so few that its rounds often close
        good, units = self.rng.choice(self._wares), self.rng.choice((1, 1, 1, 2, 3, 7, 20))
        give, take = self.rng.sample([{good: units}, {}], 2)
        return Action("market", position=place, give=give, take=take)


def _go_to_market(mind: Mind, values: Values) -> Iterator[Job]:
    yield Job("walk", _URGE, 1, partial(walk, mind, near(mind.state.landmarks["market"])))


def best_round_of_trades(town: Scenario, seed: int) -> int:
    """The most money that a lone trader gains between two moments of random dealing, with no fewer of any good.

    It begins with some of every good, and dealing costs it no energy. A trader pays no margin, so has the best chance.
    """
    goods = {name: {"start": good.carry // 2} for name, good in town.config.table.goods.items()}
    speculator, economy = _Speculator(0), {"goods": goods, "trades": {"dealt": ["trader"]}}
    play(
        [speculator],
        seed=seed,
        scenario=town,
        economy=economy,
        trade_energy=0,
        max_cycles=_DEALING_TURNS,
        thirst_hours=_DEALING_TURNS,
    )
    ledger = np.array(speculator.ledger)
    before, after = np.triu_indices(len(ledger), 1)
    fall = ledger[before] - ledger[after]
    return int(fall[(fall[:, 1:] >= 0).all(axis=1), 0].max(initial=0))
