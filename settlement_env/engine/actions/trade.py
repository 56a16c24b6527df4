from ..compiling.jit import inline_rule, rule
from ..data.conduct import Conduct, count
from ..data.events import achieve, report
from ..data.kinds import GAVE, NOBODY, TRADED, TRADER, Event
from ..data.parameters import Parameters
from ..data.reasons import Reason, first_fault
from ..data.state import AgentRecord, Order, PerGood, World
from ..data.verbs import Verb
from ..systems.abilities import PERCENT, WHOLE, ceil_div, check_energy, check_partner, room_for, skill
from ..systems.regard import GIFT, TRADE, change_regard, credit, regard


@inline_rule
def units(goods: PerGood) -> int:
    total = 0
    for good in range(len(goods)):
        total += int(goods[good])
    return total


@inline_rule
def check_trade(world: World, agent: AgentRecord, partner: int) -> Reason:
    params = world.params
    return first_fault(
        check_energy(params, agent, Verb.TRADE), check_partner(world, agent, partner, params.trade_range)
    )


@inline_rule
def least_offer(params: Parameters, requested: int, trader_skill: int, near_market: bool) -> int:
    """The fewest units that buy so many where nobody is asked for consent."""
    market_share = PERCENT - params.market_discount if near_market else PERCENT
    trader_share = WHOLE - params.trader_discount * trader_skill
    return ceil_div(requested * market_share * trader_share, PERCENT * WHOLE)


@rule
def _check_bundle(agent: AgentRecord, gives: PerGood, takes: PerGood) -> Reason:
    if units(gives) + units(takes) == 0:
        return Reason.EMPTY_TRADE
    for good in range(len(agent.inventory)):
        if gives[good] and takes[good]:
            return Reason.BOTH_SIDES
        if gives[good] > agent.inventory[good]:
            return Reason.LACKS_GOODS
    return Reason.OK


@rule
def check_exchange(
    params: Parameters, agent: AgentRecord, partner: AgentRecord, gives: PerGood, takes: PerGood
) -> Reason:
    """Whether both sides hold the goods and have room for what they get."""
    reason = _check_bundle(agent, gives, takes)
    if reason != Reason.OK:
        return reason
    for good in range(len(agent.inventory)):
        if takes[good] > partner.inventory[good]:
            return Reason.PARTNER_LACKS_GOODS
        if takes[good] > room_for(params, agent, good):
            return Reason.NO_ROOM
        if gives[good] > room_for(params, partner, good):
            return Reason.PARTNER_NO_ROOM
    return Reason.OK


@inline_rule
def check_deal(world: World, agent: AgentRecord, partner: AgentRecord, gives: PerGood, takes: PerGood) -> Reason:
    """Whether the goods can move and, where nobody is asked for consent, the terms are fair to the partner."""
    params = world.params
    reason = check_exchange(params, agent, partner, gives, takes)
    if reason != Reason.OK or params.trade_consent or units(takes) == 0:
        return reason
    if units(gives) < least_offer(params, units(takes), skill(agent, TRADER), agent.near_market):
        return Reason.UNBALANCED
    if regard(world, partner.seat, agent.seat) < 0:
        return Reason.DISLIKED
    for need in (params.food, params.water):
        if takes[need] and partner.inventory[need] - takes[need] < params.trade_reserve:
            return Reason.PARTNER_NEEDS_IT
    return Reason.OK


@inline_rule
def _answers_offer(agent: AgentRecord, partner: AgentRecord, order: Order) -> bool:
    for good in range(len(agent.inventory)):
        if order.gives[good] != partner.offer_takes[good] or order.takes[good] != partner.offer_gives[good]:
            return False
    return partner.offer_to == agent.seat


@inline_rule
def _post_offer(world: World, agent: AgentRecord, order: Order) -> Reason:
    reason = _check_bundle(agent, order.gives, order.takes)
    if reason != Reason.OK:
        return reason
    agent.offer_to = order.partner
    agent.offer_until = world.state.turn + world.params.offer_turns
    for good in range(len(agent.inventory)):
        agent.offer_gives[good] = order.gives[good]
        agent.offer_takes[good] = order.takes[good]
    report(world, Event.OFFERED, agent.seat, order.partner, agent.x, agent.y, NOBODY)
    return Reason.OK


@inline_rule
def _acknowledge(world: World, agent: AgentRecord, partner: AgentRecord, given: int, got: int) -> None:
    params = world.params
    count(agent, Conduct.GAVE, given)
    count(agent, Conduct.GOT, got)
    count(partner, Conduct.GAVE, got)
    count(partner, Conduct.GOT, given)
    if given:
        credit(world, partner, agent, TRADE, params.trade_regard)
    if got:
        credit(world, agent, partner, TRADE, params.trade_regard)
    if given and got:
        achieve(world, agent, TRADED)
        achieve(world, partner, TRADED)
    if not got:
        credit(world, partner, agent, GIFT, min(given, params.gift_regard_limit))
        achieve(world, agent, GAVE)
    if got > given and not params.trade_consent:
        change_regard(world, partner, agent, -params.bad_trade_regard)


@rule
def trade(world: World, agent: AgentRecord, order: Order) -> Reason:
    partner = world.agents[order.partner]
    answering = _answers_offer(agent, partner, order)
    if world.params.trade_consent and units(order.takes) and not answering:
        return _post_offer(world, agent, order)

    reason = check_deal(world, agent, partner, order.gives, order.takes)
    if reason != Reason.OK:
        return reason
    if answering:
        partner.offer_to = NOBODY
    for good in range(len(agent.inventory)):
        gain = order.takes[good] - order.gives[good]
        agent.inventory[good] += gain
        partner.inventory[good] -= gain
    _acknowledge(world, agent, partner, units(order.gives), units(order.takes))
    return Reason.OK
