from ..abilities import PERCENT, WHOLE, check_energy, check_partner, room_for, skill
from ..events import achieve, report
from ..jit import inline_rule, rule
from ..kinds import FOOD, GAVE, NOBODY, RESOURCE_COUNT, TRADED, TRADER, WATER, Event, Verb
from ..reasons import Reason, first_fault
from ..regard import GIFT, TRADE, change_regard, credit, regard
from ..rules import Rules
from ..state import Agent, Goods, Order, World


@inline_rule
def units(goods: Goods) -> int:
    total = 0
    for resource in range(RESOURCE_COUNT):
        total += int(goods[resource])
    return total


@inline_rule
def check_trade(world: World, agent: Agent, partner: int) -> Reason:
    rules = world.rules
    return first_fault(check_energy(rules, agent, Verb.TRADE), check_partner(world, agent, partner, rules.trade_range))


@inline_rule
def is_balanced(rules: Rules, agent: Agent, offered: int, requested: int) -> bool:
    market_share = PERCENT - rules.market_discount if agent.near_market else PERCENT
    trader_share = WHOLE - rules.trader_discount * skill(agent, TRADER)
    return offered * PERCENT * WHOLE >= requested * market_share * trader_share


@rule
def _check_bundle(agent: Agent, give: Goods, ask: Goods) -> Reason:
    if units(give) + units(ask) == 0:
        return Reason.EMPTY_TRADE
    for resource in range(RESOURCE_COUNT):
        if give[resource] and ask[resource]:
            return Reason.BOTH_SIDES
        if give[resource] > agent.inventory[resource]:
            return Reason.LACKS_GOODS
    return Reason.OK


@rule
def check_exchange(rules: Rules, agent: Agent, partner: Agent, give: Goods, ask: Goods) -> Reason:
    """Whether both sides hold the goods and have room for what they get."""
    reason = _check_bundle(agent, give, ask)
    if reason != Reason.OK:
        return reason
    for resource in range(RESOURCE_COUNT):
        if ask[resource] > partner.inventory[resource]:
            return Reason.PARTNER_LACKS_GOODS
        if ask[resource] > room_for(rules, agent, resource):
            return Reason.NO_ROOM
        if give[resource] > room_for(rules, partner, resource):
            return Reason.PARTNER_NO_ROOM
    return Reason.OK


@inline_rule
def check_deal(world: World, agent: Agent, partner: Agent, give: Goods, ask: Goods) -> Reason:
    """Whether the goods can move and, where nobody is asked for consent, the terms are fair to the partner."""
    rules = world.rules
    reason = check_exchange(rules, agent, partner, give, ask)
    if reason != Reason.OK or rules.trade_consent or units(ask) == 0:
        return reason
    if not is_balanced(rules, agent, units(give), units(ask)):
        return Reason.UNBALANCED
    if regard(world, partner.seat, agent.seat) < 0:
        return Reason.DISLIKED
    for need in (FOOD, WATER):
        if ask[need] and partner.inventory[need] - ask[need] < rules.trade_reserve:
            return Reason.PARTNER_NEEDS_IT
    return Reason.OK


@inline_rule
def _answers_offer(agent: Agent, partner: Agent, order: Order) -> bool:
    for resource in range(RESOURCE_COUNT):
        if order.give[resource] != partner.offer_ask[resource] or order.ask[resource] != partner.offer_give[resource]:
            return False
    return partner.offer_to == agent.seat


@inline_rule
def _post_offer(world: World, agent: Agent, order: Order) -> Reason:
    reason = _check_bundle(agent, order.give, order.ask)
    if reason != Reason.OK:
        return reason
    agent.offer_to = order.partner
    agent.offer_until = world.state.turn + world.rules.offer_turns
    for resource in range(RESOURCE_COUNT):
        agent.offer_give[resource] = order.give[resource]
        agent.offer_ask[resource] = order.ask[resource]
    report(world, Event.OFFERED, agent.seat, order.partner, agent.x, agent.y, NOBODY)
    return Reason.OK


@inline_rule
def _acknowledge(world: World, agent: Agent, partner: Agent, given: int, got: int) -> None:
    rules = world.rules
    if given:
        credit(world, partner, agent, TRADE, rules.trade_regard)
    if got:
        credit(world, agent, partner, TRADE, rules.trade_regard)
    if given and got:
        achieve(world, agent, TRADED)
        achieve(world, partner, TRADED)
    if not got:
        credit(world, partner, agent, GIFT, min(given, rules.gift_regard_limit))
        achieve(world, agent, GAVE)
    if got > given and not rules.trade_consent:
        change_regard(world, partner, agent, -rules.bad_trade_regard)


@rule
def trade(world: World, agent: Agent, order: Order) -> Reason:
    partner = world.agents[order.partner]
    answering = _answers_offer(agent, partner, order)
    if world.rules.trade_consent and units(order.ask) and not answering:
        return _post_offer(world, agent, order)

    reason = check_deal(world, agent, partner, order.give, order.ask)
    if reason != Reason.OK:
        return reason
    if answering:
        partner.offer_to = NOBODY
    for resource in range(RESOURCE_COUNT):
        gain = order.ask[resource] - order.give[resource]
        agent.inventory[resource] += gain
        partner.inventory[resource] -= gain
    _acknowledge(world, agent, partner, units(order.give), units(order.ask))
    return Reason.OK
