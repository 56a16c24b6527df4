"""Working at a building with a recipe. It is done after the turn's other actions, when the crews are known."""

from ..compiling.jit import inline_rule, rule
from ..data.events import achieve
from ..data.grid import cell_at, seat_on
from ..data.kinds import MADE, NO_PROFESSION, NOBODY
from ..data.reasons import Reason, fault_if, first_fault
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import room_for
from .interact import check_access, kind_at


@rule
def check_work(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.WORK, x, y)
    if reason != Reason.OK:
        return reason
    params, kind = world.params, kind_at(world, x, y)
    lacking = overloaded = False
    for good in range(len(agent.inventory)):
        takes, makes = params.recipe_takes[kind, good], params.recipe_makes[kind, good]
        lacking |= agent.inventory[good] < takes
        overloaded |= makes - takes > room_for(params, agent, good)
    unqualified = params.worked_by[kind] != NO_PROFESSION and params.worked_by[kind] != agent.profession
    return first_fault(
        fault_if(params.crew[kind] == 0, Reason.NO_RECIPE),
        fault_if(unqualified, Reason.WRONG_PROFESSION),
        fault_if(lacking, Reason.NO_INPUTS),
        fault_if(overloaded, Reason.NO_ROOM),
    )


@inline_rule
def is_a_hand(world: World, seat: int) -> bool:
    """Whether the seat came to work this turn and was able to, be the work done yet or not."""
    order = world.orders[seat]
    able = order.reason == Reason.OK or order.reason == Reason.SHORT_OF_HANDS
    return order.verb == Verb.WORK and able and world.agents[seat].came_to_work_on == world.state.turn


@inline_rule
def _hands_at(world: World, x: int, y: int) -> int:
    hands = 0
    for turn in range(AROUND_COUNT):
        seat = seat_on(world.params, cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn]))
        if seat != NOBODY and is_a_hand(world, seat):
            hands += world.orders[seat].x == x and world.orders[seat].y == y
    return hands


@inline_rule
def has_its_crew(world: World, order: Order) -> bool:
    return bool(_hands_at(world, order.x, order.y) >= world.params.crew[kind_at(world, order.x, order.y)])


@rule
def work(world: World, agent: AgentRecord, order: Order) -> None:
    params, kind = world.params, kind_at(world, order.x, order.y)
    for good in range(len(agent.inventory)):
        agent.inventory[good] += params.recipe_makes[kind, good] - params.recipe_takes[kind, good]
        if params.recipe_makes[kind, good]:
            achieve(world, agent, MADE + good)
