"""The market's shelves and till at one moment, and what they imply."""

from dataclasses import dataclass, field
from typing import Any

from ..engine.data.shapes import MAX_STOCK
from ..engine.systems import prices
from ..engine.systems.abilities import PERCENT
from ..errors import unknown


@dataclass(frozen=True)
class MarketView:
    turn: int  # on which it was seen
    till: int
    stock: dict[str, int]  # of each good that it deals in
    _params: Any = field(repr=False, compare=False)
    _sellers_share: int = field(default=PERCENT, repr=False)

    def price(self, good: str) -> float:
        """Of the unit that would next be added to its shelf, before the seller's margin."""
        parts = prices.unit_price(self._params, self._shelf(good), min(self.stock[good], MAX_STOCK - 1))
        return parts / prices.PARTS_OF_A_COIN

    def sale(self, good: str, units: int) -> tuple[int, int]:
        """How many of so many units it would take from this agent, and the money that it would pay."""
        return prices.sale(self._params, self._shelf(good), self.stock[good], units, self._sellers_share, self.till)

    def purchase(self, good: str, units: int, money: int) -> tuple[int, int]:
        """How many of so many units that much money would buy, and what they would cost."""
        return prices.purchase(self._params, self._shelf(good), self.stock[good], units, money)

    def _shelf(self, good: str) -> int:
        if good not in self.stock:
            raise ValueError(unknown("good with a price", good, self.stock))
        return list(self.stock).index(good)
