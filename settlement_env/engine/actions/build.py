from ..compiling.jit import inline_rule, rule
from ..data.events import achieve
from ..data.grid import cell_at, check_empty_land, distance, is_building, put, would_wall_in
from ..data.kinds import BUILT, FIRST_BUILDING, HOME, HOUSE, RESOURCE_COUNT, STONE, WOOD, Verb
from ..data.parameters import Parameters
from ..data.reasons import Reason, fault_if, first_fault
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y
from ..data.state import AgentRecord, Order, World
from ..systems.abilities import building_cost, cannot_pay, check_energy, in_reach


@inline_rule
def check_means(params: Parameters, agent: AgentRecord, kind: int) -> Reason:
    short = cannot_pay(params, agent, kind, WOOD) | cannot_pay(params, agent, kind, STONE)
    return first_fault(check_energy(params, agent, Verb.BUILD), fault_if(short, Reason.NO_MATERIALS))


@rule
def check_surroundings(world: World, x: int, y: int) -> Reason:
    for turn in range(AROUND_COUNT):
        if is_building(cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn])):
            return Reason.BESIDE_BUILDING
    return Reason.WALLS_IN if would_wall_in(world, x, y) else Reason.OK


@inline_rule
def check_site(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    if not in_reach(agent, x, y, world.params.build_range):
        return Reason.OUT_OF_REACH
    reason = check_empty_land(cell_at(world, x, y))
    # At the rim of sight the surroundings are unseen. The mask must not reveal them, so `build` finds out.
    if reason != Reason.OK or distance(agent, x, y) == agent.sight:
        return reason
    return check_surroundings(world, x, y)


@inline_rule
def check_build(world: World, agent: AgentRecord, kind: int, x: int, y: int) -> Reason:
    reason = check_means(world.params, agent, kind)
    return check_site(world, agent, x, y) if reason == Reason.OK else reason


@rule
def erect(world: World, kind: int, x: int, y: int, owner: int) -> None:
    building = world.buildings[world.state.building_count]
    building.kind = kind
    building.x = x
    building.y = y
    building.owner = owner
    building.durability = world.params.max_durability
    for resource in range(RESOURCE_COUNT):
        building.stock[resource] = 0
    put(world, x, y, FIRST_BUILDING + kind, world.state.building_count)
    world.state.building_count += 1

    if kind == HOUSE and owner >= 0 and not world.agents[owner].housed:
        resident = world.agents[owner]
        resident.housed = True
        resident.landmark_x[HOME] = x
        resident.landmark_y[HOME] = y


@rule
def build(world: World, agent: AgentRecord, order: Order) -> Reason:
    if world.state.building_count == len(world.buildings):
        return Reason.TOO_MANY_BUILDINGS
    reason = check_surroundings(world, order.x, order.y)
    if reason != Reason.OK:
        return reason
    for material in (WOOD, STONE):
        agent.inventory[material] -= building_cost(world.params, agent, order.kind, material)
    erect(world, order.kind, order.x, order.y, agent.seat)
    achieve(world, agent, BUILT + order.kind)
    return Reason.OK
