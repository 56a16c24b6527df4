"""Carrying out a turn's orders."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.kinds import DONE, ILLEGAL, REFUSED, Event
from ..data.reasons import Reason
from ..data.rng import TURN_ORDER, shuffle_queue, stream
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import energy_cost
from . import check, perform, why_illegal
from .work import check_work, has_its_crew, has_work, is_a_hand, work


@inline_rule
def _take_up(world: World, agent: AgentRecord, order: Order) -> None:
    order.pending = False
    report(world, Event.ACTED, agent.seat, order.partner, agent.x, agent.y, order.verb)


@inline_rule
def _fail(world: World, agent: AgentRecord, order: Order, outcome: int) -> None:
    _take_up(world, agent, order)
    order.outcome = outcome


@inline_rule
def _begin(world: World, agent: AgentRecord, order: Order) -> None:
    _take_up(world, agent, order)
    for good in range(len(agent.inventory)):
        order.moved[good] = agent.inventory[good]


@inline_rule
def _finish(world: World, agent: AgentRecord, order: Order, reason: Reason) -> None:
    if reason == Reason.OK:
        agent.energy -= energy_cost(world.params, agent, order.verb)
    order.reason = reason
    order.outcome = DONE if reason == Reason.OK else REFUSED
    for good in range(len(agent.inventory)):
        order.moved[good] = agent.inventory[good] - order.moved[good]


@rule
def _put_crews_to_work(world: World) -> None:
    """Where actions come one by one, those who came too early this turn are called back once their crew is whole."""
    for agent in world.agents:
        order = world.orders[agent.seat]
        if order.pending:
            agent.came_to_work_on = world.state.turn
        if is_a_hand(world, agent.seat) and order.outcome != DONE:
            reason = check_work(world, agent, order.x, order.y)
            order.reason = Reason.SHORT_OF_HANDS if reason == Reason.OK else reason
    for agent in world.agents:
        order = world.orders[agent.seat]
        if is_a_hand(world, agent.seat) and order.outcome != DONE and has_its_crew(world, order):
            _begin(world, agent, order)
            work(world, agent, order)
            _finish(world, agent, order, Reason.OK)
        elif order.pending:
            _fail(world, agent, order, REFUSED)


@inline_rule
def carry_out_orders(world: World) -> None:
    """An order is illegal if it was so when chosen. If only a quicker agent made it so, it is refused."""
    for agent in world.agents:
        order = world.orders[agent.seat]
        if order.pending:
            order.reason = why_illegal(world, agent, order)

    anyone_works = False
    shuffle_queue(world.agents, stream(world.state.seed, TURN_ORDER, world.state.turn))
    for place in range(len(world.agents)):
        agent = world.agents[world.agents[place].queued]
        order = world.orders[agent.seat]
        if not order.pending:
            continue
        if order.reason != Reason.OK:
            _fail(world, agent, order, ILLEGAL)
        elif order.verb == Verb.WORK:
            anyone_works = True
        else:
            _begin(world, agent, order)
            reason = check(world, agent, order)
            _finish(world, agent, order, perform(world, agent, order) if reason == Reason.OK else reason)
    if has_work(world) and anyone_works:
        _put_crews_to_work(world)
