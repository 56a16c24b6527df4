"""What the market asks and pays.

The unit that takes a shelf from k to k + 1 has one price, whichever way it goes. A buyer's total is rounded up and a
seller's down, so no round of trades gains money.
"""

from ..compiling.jit import inline_rule
from ..data.kinds import TRADER
from ..data.parameters import Parameters
from ..data.shapes import MAX_STOCK
from ..data.state import AgentRecord
from .abilities import PERCENT, WHOLE, ceil_div

PARTS_OF_A_COIN = PERCENT * WHOLE  # a base price is in hundredths, and scarcity in ten-thousandths


@inline_rule
def unit_price(params: Parameters, shelf: int, stock: int) -> int:
    """In parts of a coin. `stock` leaves out the unit itself."""
    return int(params.base_price[shelf]) * int(params.scarcity[stock])


@inline_rule
def sellers_share(params: Parameters, agent: AgentRecord) -> int:
    """In percent."""
    return PERCENT if agent.profession == TRADER else PERCENT - int(params.margin)


@inline_rule
def sale(params: Parameters, shelf: int, stock: int, offered: int, share: int, most_money: int) -> tuple[int, int]:
    """How many of the offered units the market takes, and what it pays. It takes none for nothing."""
    units = parts = paid = 0
    while units < min(offered, MAX_STOCK - stock):
        parts += unit_price(params, shelf, stock + units) * share
        if parts // (PARTS_OF_A_COIN * PERCENT) > most_money:
            break
        units, paid = units + 1, parts // (PARTS_OF_A_COIN * PERCENT)
    return units if paid else 0, paid


@inline_rule
def purchase(params: Parameters, shelf: int, stock: int, wanted: int, most_money: int) -> tuple[int, int]:
    """How many of the wanted units can be had, and what they cost."""
    units = parts = cost = 0
    while units < min(wanted, stock):
        parts += unit_price(params, shelf, stock - units - 1)
        if ceil_div(parts, PARTS_OF_A_COIN) > most_money:
            break
        units, cost = units + 1, ceil_div(parts, PARTS_OF_A_COIN)
    return units, cost
