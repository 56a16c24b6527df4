"""Selling to the market and buying from it. As with storing, as much of an order goes through as can."""

from ..compiling.jit import inline_rule, rule
from ..data.conduct import Conduct, count
from ..data.events import achieve
from ..data.kinds import BOUGHT, SOLD
from ..data.reasons import Reason
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import room_for
from ..systems.prices import purchase, sale, sellers_share
from .interact import check_access, kind_at
from .trade import units


@inline_rule
def check_market(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.MARKET, x, y)
    if reason == Reason.OK and not (len(world.params.priced) and world.params.is_market[kind_at(world, x, y)]):
        return Reason.NOT_A_MARKET
    return reason


@rule
def sellable(world: World, agent: AgentRecord, shelf: int, offered: int) -> tuple[int, int]:
    """The units that would be sold, and the money for them."""
    params = world.params
    offered = min(offered, agent.inventory[params.priced[shelf]])
    most_money = min(world.state.till, room_for(params, agent, params.money))
    return sale(params, shelf, world.state.stock[shelf], offered, sellers_share(params, agent), most_money)


@rule
def buyable(world: World, agent: AgentRecord, shelf: int, wanted: int) -> tuple[int, int]:
    params = world.params
    wanted = min(wanted, room_for(params, agent, params.priced[shelf]))
    return purchase(params, shelf, world.state.stock[shelf], wanted, agent.inventory[params.money])


@inline_rule
def _hand_over(world: World, agent: AgentRecord, shelf: int, gain: int, cost: int) -> None:
    agent.inventory[world.params.priced[shelf]] += gain
    world.state.stock[shelf] -= gain
    agent.inventory[world.params.money] -= cost
    world.state.till += cost


@rule
def trade_at_market(world: World, agent: AgentRecord, order: Order) -> Reason:
    """Sells first, so that the money can be spent in the same turn."""
    priced = world.params.priced
    if units(order.gives) + units(order.takes) == 0:
        return Reason.EMPTY_TRADE
    for shelf in range(len(priced)):
        if order.gives[priced[shelf]] and order.takes[priced[shelf]]:
            return Reason.BOTH_SIDES
    reason = Reason.NOTHING_TO_BUY if units(order.takes) else Reason.NOTHING_TO_SELL
    for shelf in range(len(priced)):
        sold, paid = sellable(world, agent, shelf, order.gives[priced[shelf]])
        if sold:
            _hand_over(world, agent, shelf, -sold, -paid)
            count(agent, Conduct.SOLD, sold)
            achieve(world, agent, SOLD)
            reason = Reason.OK
    for shelf in range(len(priced)):
        bought, cost = buyable(world, agent, shelf, order.takes[priced[shelf]])
        if bought:
            _hand_over(world, agent, shelf, bought, cost)
            count(agent, Conduct.BOUGHT, bought)
            achieve(world, agent, BOUGHT)
            reason = Reason.OK
    return reason
