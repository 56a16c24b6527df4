from ..abilities import gather_yield, room_for, too_tired
from ..events import achieve, notify, report
from ..grid import amount_of, cell_at, cell_in, clear, distance, full_size_of, index_at, put_deposit, thing_of
from ..jit import inline_rule, rule
from ..kinds import FIRST_DEPOSIT, GATHERED, NOBODY, Event, Verb
from ..reasons import Reason
from ..state import Agent, Order, World


@inline_rule
def check_gather(world: World, agent: Agent, resource: int, x: int, y: int) -> Reason:
    if too_tired(world.rules, agent, Verb.GATHER):
        return Reason.TIRED
    if room_for(world.rules, agent, resource) == 0:
        return Reason.NO_ROOM
    if distance(agent, x, y) != 1 or thing_of(cell_at(world, x, y)) != FIRST_DEPOSIT + resource:
        return Reason.NO_DEPOSIT
    return Reason.OK


@rule
def gather(world: World, agent: Agent, order: Order) -> None:
    rules, state, resource = world.rules, world.state, order.kind
    index = index_at(rules, order.x, order.y)
    amount, full_size = amount_of(cell_in(world, index)), full_size_of(cell_in(world, index))
    taken = min(amount, gather_yield(rules, agent, resource), room_for(rules, agent, resource))

    agent.inventory[resource] += taken
    achieve(world, agent, GATHERED + resource)
    if room_for(rules, agent, resource) == 0:
        notify(world, agent, Event.FILLED_UP, resource)

    if taken == amount:
        clear(world, order.x, order.y)
        state.exhausted += 1
        report(world, Event.EXHAUSTED, agent.seat, NOBODY, order.x, order.y, resource)
        return
    put_deposit(world, index, resource, amount - taken, full_size)
    if amount == full_size:
        world.regrowing[state.regrowing_count] = index
        state.regrowing_count += 1
