from ..abilities import check_energy, gather_yield, room_for
from ..events import achieve, notify, report
from ..grid import amount_of, cell_at, cell_in, clear, distance, full_size_of, index_at, put_deposit, thing_of
from ..jit import inline_rule, rule
from ..kinds import FIRST_DEPOSIT, GATHERED, NOBODY, Event, Verb
from ..reasons import Reason, fault_if, first_fault
from ..state import Agent, Order, World


@inline_rule
def check_gather(world: World, agent: Agent, resource: int, x: int, y: int) -> Reason:
    beside = distance(agent, x, y) == 1 and thing_of(cell_at(world, x, y)) == FIRST_DEPOSIT + resource
    return first_fault(
        check_energy(world.rules, agent, Verb.GATHER),
        fault_if(room_for(world.rules, agent, resource) == 0, Reason.NO_ROOM),
        fault_if(not beside, Reason.NO_DEPOSIT),
    )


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
