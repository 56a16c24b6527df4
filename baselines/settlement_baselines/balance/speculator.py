"""A search for a round of market trades that makes money from nothing."""

from collections.abc import Sequence

import numpy as np

from settlement_env import Action, Agent, AgentState, Scenario, StopRun
from settlement_env.rules import distance
from settlement_env.runners.match import Match
from settlement_env.scenarios.files import load_quietly

from ..agents.navigation import Atlas, near

_DEALING_TURNS = 200


class _Speculator(Agent):
    """Walks to the market, and then buys and sells random amounts."""

    def __init__(self, seat_id: int) -> None:
        super().__init__(seat_id)
        self._atlas: Atlas | None = None
        self._wares: list[str] = []
        self.ledger: list[tuple[int, ...]] = []  # at each of its turns there: the till, and then the stock

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        place, market = state.landmarks["market"], state.market
        if not market or distance(state.position, place) > 1:
            self._atlas = self._atlas or Atlas(state, 0)
            self._atlas.look(state)
            return route.move if (route := self._atlas.route(near(place))) else Action("wait")
        self.ledger.append((market.till, *market.stock.values()))
        self._wares = self._wares or self.rng.sample(list(market.stock), 2)  # so few that its rounds often close
        good, units = self.rng.choice(self._wares), self.rng.choice((1, 1, 1, 2, 3, 7, 20))
        give, take = self.rng.sample([{good: units}, {}], 2)
        return Action("market", position=place, give=give, take=take)


def best_round_of_trades(town: Scenario, seed: int) -> int:
    """The most money that a lone trader gains between two moments of random dealing, with no fewer of any good.

    It begins with some of every good, and dealing costs it no energy. A trader pays no margin, so has the best chance.
    """
    goods = {name: {"start": good.carry // 2} for name, good in town.config.table.goods.items()}
    speculator, economy = _Speculator(0), {"goods": goods, "trades": {"dealt": ["trader"]}}
    turns = {"max_cycles": _DEALING_TURNS, "thirst_hours": _DEALING_TURNS}
    alone = load_quietly(town, num_agents=1, economy=economy, trade_energy=0, **turns)
    Match([speculator], alone, seed, strict=[0]).run()
    if not speculator.ledger:
        raise StopRun(f"the speculator found no way to the market on seed {seed}")
    ledger = np.array(speculator.ledger)
    before, after = np.triu_indices(len(ledger), 1)
    fall = ledger[before] - ledger[after]
    return int(fall[(fall[:, 1:] >= 0).all(axis=1), 0].max(initial=0))
