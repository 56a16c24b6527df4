"""Working at a workshop or a site. It is done after the turn's other actions, when the crews are known."""

from ..compiling.jit import inline_rule, rule
from ..data.conduct import Conduct, count
from ..data.events import achieve, notify
from ..data.grid import cell_at, seat_on
from ..data.kinds import FINISHED, MADE, MASTERED, NO_PROFESSION, NOBODY, Event
from ..data.reasons import Reason, fault_if, first_fault
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import batches, is_qualified, room_for, update_skills
from ..systems.ages import finish_site, is_great_work, is_site
from .interact import building_at, check_access, kind_at


@inline_rule
def has_work(world: World) -> bool:
    return len(world.params.workshops) + len(world.params.works) > 0


@rule
def check_work(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.WORK, x, y)
    if reason != Reason.OK:
        return reason
    params, recipes, kind = world.params, world.recipes, kind_at(world, x, y)
    if is_great_work(world, kind):
        unready = fault_if(world.state.site_progress < 1, Reason.SITE_LACKS_GOODS)
        return unready if is_site(world, kind) else Reason.NO_RECIPE
    lacking = overloaded = False
    for good in range(len(agent.inventory)):
        takes, makes = recipes.takes[kind, good], recipes.makes[kind, good] * batches(params, recipes, agent, kind)
        lacking |= agent.inventory[good] < takes
        overloaded |= makes - takes > room_for(params, agent, good)
    return first_fault(
        fault_if(recipes.crew[kind] == 0, Reason.NO_RECIPE),
        fault_if(not is_qualified(recipes, agent, kind), Reason.WRONG_PROFESSION),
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
    return bool(_hands_at(world, order.x, order.y) >= world.recipes.crew[kind_at(world, order.x, order.y)])


@inline_rule
def _practise(world: World, agent: AgentRecord) -> None:
    params = world.params
    agent.practice += agent.level < params.max_level
    if agent.practice == params.work_per_level:
        agent.practice = 0
        agent.level += 1
        update_skills(params, agent)
        notify(world, agent, Event.PROMOTED, agent.level)
    if agent.level == params.max_level:
        achieve(world, agent, MASTERED)


@rule
def work(world: World, agent: AgentRecord, order: Order) -> None:
    params, recipes, kind = world.params, world.recipes, kind_at(world, order.x, order.y)
    if is_great_work(world, kind):
        achieve(world, agent, FINISHED + kind)
        if is_site(world, kind):  # the first of the crew finds it so
            finish_site(world, world.buildings[building_at(world, order.x, order.y)])
        return
    for good in range(len(agent.inventory)):
        made = recipes.makes[kind, good] * batches(params, recipes, agent, kind)
        agent.inventory[good] += made - recipes.takes[kind, good]
        if made:
            count(agent, Conduct.MADE, made)
            achieve(world, agent, MADE + good)
    if params.dealt_count and recipes.worked_by[kind] != NO_PROFESSION:
        _practise(world, agent)
