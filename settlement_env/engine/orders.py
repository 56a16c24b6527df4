"""Carrying out a turn's orders."""

from .abilities import energy_cost
from .actions import check, perform
from .events import report
from .jit import inline_rule, rule
from .kinds import DONE, ILLEGAL, NO_OUTCOME, REFUSED, RESOURCE_COUNT, Event
from .reasons import Reason
from .rng import TURN_ORDER, shuffle_queue, stream
from .state import Agent, Order, World


@inline_rule
def give_order(order: Order, verb: int, kind: int, x: int, y: int, partner: int) -> None:
    """Write a new order that names no goods."""
    order.verb = verb
    order.kind = kind
    order.x = x
    order.y = y
    order.partner = partner
    order.text_length = 0
    order.pending = True
    order.outcome = NO_OUTCOME
    order.reason = Reason.OK
    for resource in range(RESOURCE_COUNT):
        order.give[resource] = order.ask[resource] = order.moved[resource] = 0


@inline_rule
def _attempt(world: World, agent: Agent, order: Order) -> None:
    for resource in range(RESOURCE_COUNT):
        order.moved[resource] = agent.inventory[resource]
    reason = check(world, agent, order)
    if reason == Reason.OK:
        reason = perform(world, agent, order)
    if reason == Reason.OK:
        agent.energy -= energy_cost(world.rules, agent, order.verb)
    order.reason = reason
    order.outcome = DONE if reason == Reason.OK else REFUSED
    for resource in range(RESOURCE_COUNT):
        order.moved[resource] = agent.inventory[resource] - order.moved[resource]


@rule
def carry_out_orders(world: World) -> None:
    """An order is illegal if it was so when chosen. If only a quicker agent made it so, it is refused."""
    for agent in world.agents:
        order = world.orders[agent.seat]
        if order.pending:
            order.reason = check(world, agent, order)

    shuffle_queue(world.agents, stream(world.state.seed, TURN_ORDER, world.state.turn))
    for place in range(len(world.agents)):
        agent = world.agents[world.agents[place].queued]
        order = world.orders[agent.seat]
        if not order.pending:
            continue
        order.pending = False
        report(world, Event.ACTED, agent.seat, order.partner, agent.x, agent.y, order.verb)
        if order.reason == Reason.OK:
            _attempt(world, agent, order)
        else:
            order.outcome = ILLEGAL
