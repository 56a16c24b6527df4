from ..compiling.jit import inline_rule, rule
from ..data.events import achieve
from ..data.grid import cell_at, check_empty_land, distance, is_building, is_walkable, put, terrain_of, would_wall_in
from ..data.kinds import BUILT, NOBODY
from ..data.parameters import Parameters
from ..data.reasons import Reason, fault_if, first_fault
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import building_cost, cannot_pay, check_energy, in_reach
from ..systems.ages import check_age, is_great_work, measure_site
from ..systems.knowledge import home_of, knows


@inline_rule
def check_means(world: World, agent: AgentRecord, kind: int) -> Reason:
    params, short = world.params, False
    for good in range(params.cost.shape[1]):
        short |= cannot_pay(params, agent, kind, good)
    lack = Reason.NO_MATERIALS if params.costs_only_materials[kind] else Reason.CANNOT_AFFORD
    return first_fault(check_energy(params, agent, Verb.BUILD), check_age(world, kind), fault_if(short, lack))


@inline_rule
def has_terrain(cell: int, terrains: int) -> bool:
    """Whether the cell's terrain is among those whose bits are set."""
    return bool(terrains >> terrain_of(cell) & 1)


@rule
def check_surroundings(world: World, x: int, y: int) -> Reason:
    for turn in range(AROUND_COUNT):
        if is_building(world.params, cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn])):
            return Reason.BESIDE_BUILDING
    return Reason.WALLS_IN if would_wall_in(world, x, y) else Reason.OK


@rule
def fits_a_crew(world: World, x: int, y: int, crew: int) -> bool:
    room = 0
    for turn in range(AROUND_COUNT):
        room += is_walkable(world.params, cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn]))
    return crew <= 1 or room >= crew


@inline_rule
def _is_apart(world: World, x: int, y: int, least: int) -> bool:
    for index in range(world.state.building_count if least else 0):
        building = world.buildings[index]
        if world.params.is_market[building.kind] and max(abs(building.x - x), abs(building.y - y)) < least:
            return False
    return True


@inline_rule
def seems_apart(params: Parameters, agent: AgentRecord, x: int, y: int, least: int) -> bool:
    """As far as the agent knows: from the markets that are among its landmarks."""
    for landmark in range(len(params.landmark_thing) if least else 0):
        kind = params.landmark_thing[landmark] - params.first_building
        away = max(abs(agent.landmark_x[landmark] - x), abs(agent.landmark_y[landmark] - y))
        if kind >= 0 and params.is_market[kind] and knows(agent, landmark) and away < least:
            return False
    return True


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
    reason = check_means(world, agent, kind)
    return check_site(world, agent, x, y) if reason == Reason.OK else reason


@rule
def erect(world: World, kind: int, x: int, y: int, owner: int) -> None:
    building = world.buildings[world.state.building_count]
    building.kind = kind
    building.x = x
    building.y = y
    building.owner = owner
    building.durability = world.params.max_durability
    building.output = world.params.output_on[kind, terrain_of(cell_at(world, x, y))]
    for good in range(len(building.stock)):
        building.stock[good] = 0
    put(world, x, y, world.params.first_building + kind, world.state.building_count)
    world.state.building_count += 1

    if is_great_work(world, kind):
        building.owner = NOBODY
        measure_site(world, building)
    elif world.params.is_house[kind] and owner >= 0 and not world.agents[owner].housed:
        resident = world.agents[owner]
        resident.housed = True
        resident.landmark_x[home_of(resident)] = x
        resident.landmark_y[home_of(resident)] = y


@rule
def build(world: World, agent: AgentRecord, order: Order) -> Reason:
    if world.state.building_count == world.params.building_limit:
        return Reason.TOO_MANY_BUILDINGS
    # Refused, not illegal: the Dict space masks the kind and the site apart, so cannot rule out a pairing.
    if not has_terrain(cell_at(world, order.x, order.y), world.params.stands_on[order.kind]):
        return Reason.WRONG_TERRAIN
    reason = check_surroundings(world, order.x, order.y)
    if reason != Reason.OK:
        return reason
    if not fits_a_crew(world, order.x, order.y, world.recipes.crew[order.kind]):
        return Reason.NO_ROOM_FOR_CREW
    if not _is_apart(world, order.x, order.y, world.params.apart[order.kind]):
        return Reason.NEAR_A_MARKET
    for good in range(world.params.cost.shape[1]):
        agent.inventory[good] -= building_cost(world.params, agent, order.kind, good)
    erect(world, order.kind, order.x, order.y, agent.seat)
    achieve(world, agent, BUILT + order.kind)
    return Reason.OK
