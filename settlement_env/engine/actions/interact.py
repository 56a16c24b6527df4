from ..abilities import check_energy, room_for, take_rest
from ..events import achieve, report
from ..grid import cell_at, distance, is_building, occupant_of
from ..jit import inline_rule, rule
from ..kinds import HOUSE, MAINTAINED, MARKET, NOBODY, RESOURCE_COUNT, RETRIEVED, STORED, WELL, Event, Verb
from ..reasons import Reason
from ..regard import REPAIR, are_allies, credit
from ..rules import Rules
from ..state import Agent, Building, Order, World


@inline_rule
def building_at(world: World, x: int, y: int) -> int:
    """Its index: a compiled function would return a copy of the record."""
    return occupant_of(cell_at(world, x, y))


@inline_rule
def may_use(world: World, agent: Agent, building: Building) -> bool:
    if building.kind == WELL or building.kind == MARKET or building.owner == NOBODY:
        return True
    return building.owner == agent.seat or are_allies(world, agent.seat, building.owner)


@inline_rule
def storable(rules: Rules, agent: Agent, building: Building, resource: int) -> int:
    room = rules.building_capacity[building.kind, resource] - building.stock[resource]
    return int(min(agent.inventory[resource], room))


@inline_rule
def retrievable(rules: Rules, agent: Agent, building: Building, resource: int) -> int:
    return int(min(building.stock[resource], room_for(rules, agent, resource)))


@rule
def _check_access(world: World, agent: Agent, verb: Verb, x: int, y: int) -> Reason:
    if check_energy(world.rules, agent, verb) != Reason.OK:
        return Reason.TIRED
    if distance(agent, x, y) != 1 or not is_building(cell_at(world, x, y)):
        return Reason.NO_BUILDING
    if verb != Verb.MAINTAIN and not may_use(world, agent, world.buildings[building_at(world, x, y)]):
        return Reason.NO_PERMISSION
    if (verb == Verb.STORE or verb == Verb.RETRIEVE) and world.buildings[building_at(world, x, y)].kind == MARKET:
        return Reason.HOLDS_NOTHING
    return Reason.OK


@inline_rule
def check_store(world: World, agent: Agent, x: int, y: int) -> Reason:
    return _check_access(world, agent, Verb.STORE, x, y)


@inline_rule
def check_retrieve(world: World, agent: Agent, x: int, y: int) -> Reason:
    return _check_access(world, agent, Verb.RETRIEVE, x, y)


@inline_rule
def check_house_rest(world: World, agent: Agent, x: int, y: int) -> Reason:
    reason = _check_access(world, agent, Verb.HOUSE_REST, x, y)
    if reason == Reason.OK and world.buildings[building_at(world, x, y)].kind != HOUSE:
        return Reason.NOT_A_HOUSE
    return reason


@inline_rule
def check_maintain(world: World, agent: Agent, x: int, y: int) -> Reason:
    reason = _check_access(world, agent, Verb.MAINTAIN, x, y)
    if reason == Reason.OK and world.buildings[building_at(world, x, y)].durability == world.rules.max_durability:
        return Reason.UNDAMAGED
    return reason


@rule
def store(world: World, agent: Agent, order: Order) -> Reason:
    building = world.buildings[building_at(world, order.x, order.y)]
    reason = Reason.NOTHING_TO_STORE
    for resource in range(RESOURCE_COUNT):
        amount = min(order.give[resource], storable(world.rules, agent, building, resource))
        if amount:
            agent.inventory[resource] -= amount
            building.stock[resource] += amount
            achieve(world, agent, STORED)
            reason = Reason.OK
    return reason


@rule
def retrieve(world: World, agent: Agent, order: Order) -> Reason:
    building = world.buildings[building_at(world, order.x, order.y)]
    reason = Reason.NOTHING_TO_RETRIEVE
    for resource in range(RESOURCE_COUNT):
        amount = min(order.ask[resource], retrievable(world.rules, agent, building, resource))
        if amount:
            building.stock[resource] -= amount
            agent.inventory[resource] += amount
            achieve(world, agent, RETRIEVED)
            reason = Reason.OK
    return reason


@inline_rule
def house_rest(world: World, agent: Agent) -> None:
    take_rest(world.rules, agent, world.rules.house_rest_gain)


@rule
def maintain(world: World, agent: Agent, order: Order) -> None:
    rules, building = world.rules, world.buildings[building_at(world, order.x, order.y)]
    building.durability = min(building.durability + rules.repair_amount, rules.max_durability)
    achieve(world, agent, MAINTAINED)
    if building.owner != NOBODY and building.owner != agent.seat:
        credit(world, world.agents[building.owner], agent, REPAIR, rules.repair_regard)
        report(world, Event.REPAIRED, building.owner, agent.seat, building.x, building.y, building.kind)
