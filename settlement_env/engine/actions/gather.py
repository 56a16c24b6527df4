from ..compiling.jit import inline_rule, rule
from ..data.events import achieve, notify, report
from ..data.grid import amount_of, cell_at, cell_in, clear, distance, full_size_of, index_at, put_deposit, thing_of
from ..data.kinds import FIRST_DEPOSIT, GATHERED, NOBODY, Event
from ..data.reasons import Reason, fault_if, first_fault
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy, gather_yield, room_for


@inline_rule
def check_gather(world: World, agent: AgentRecord, good: int, x: int, y: int) -> Reason:
    beside = distance(agent, x, y) == 1 and thing_of(cell_at(world, x, y)) == FIRST_DEPOSIT + good
    return first_fault(
        check_energy(world.params, agent, Verb.GATHER),
        fault_if(room_for(world.params, agent, good) == 0, Reason.NO_ROOM),
        fault_if(not beside, Reason.NO_DEPOSIT),
    )


@rule
def gather(world: World, agent: AgentRecord, order: Order) -> None:
    params, state, good = world.params, world.state, order.kind
    index = index_at(params, order.x, order.y)
    amount, full_size = amount_of(cell_in(world, index)), full_size_of(cell_in(world, index))
    taken = min(amount, gather_yield(params, agent, good), room_for(params, agent, good))

    agent.inventory[good] += taken
    achieve(world, agent, GATHERED + good)
    if room_for(params, agent, good) == 0:
        notify(world, agent, Event.FILLED_UP, good)

    if taken == amount:
        clear(world, order.x, order.y)
        state.exhausted += 1
        report(world, Event.EXHAUSTED, agent.seat, NOBODY, order.x, order.y, good)
        return
    put_deposit(world, index, good, amount - taken, full_size)
    if amount == full_size:
        world.regrowing[state.regrowing_count] = index
        state.regrowing_count += 1
