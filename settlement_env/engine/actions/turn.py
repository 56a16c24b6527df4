"""Carrying out a turn's orders."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.kinds import DONE, ILLEGAL, REFUSED, RESOURCE_COUNT, Event
from ..data.reasons import Reason
from ..data.rng import TURN_ORDER, shuffle_queue, stream
from ..data.state import AgentRecord, Order, World
from ..systems.abilities import energy_cost
from . import check, perform


@inline_rule
def _attempt(world: World, agent: AgentRecord, order: Order) -> None:
    for resource in range(RESOURCE_COUNT):
        order.moved[resource] = agent.inventory[resource]
    reason = check(world, agent, order)
    if reason == Reason.OK:
        reason = perform(world, agent, order)
    if reason == Reason.OK:
        agent.energy -= energy_cost(world.params, agent, order.verb)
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
