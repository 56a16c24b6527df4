from ..compiling.jit import inline_rule, rule
from ..data.conduct import Conduct, count
from ..data.events import achieve, report
from ..data.grid import cell_at, distance, is_building, occupant_of, thing_of
from ..data.kinds import DELIVERED, MAINTAINED, NOBODY, RETRIEVED, STORED, Event
from ..data.parameters import Parameters
from ..data.reasons import Reason, fault_if
from ..data.recipes import Recipes
from ..data.state import AgentRecord, BuildingRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy, room_for, take_rest
from ..systems.ages import is_great_work, is_site, measure_site
from ..systems.pledges import credit_delivery
from ..systems.regard import REPAIR, are_allies, credit
from ..systems.treasury import has_institutions, pay_bounty, worth_of


@inline_rule
def building_at(world: World, x: int, y: int) -> int:
    """Its index: a compiled function would return a copy of the record."""
    return occupant_of(cell_at(world, x, y))


@inline_rule
def may_use(world: World, agent: AgentRecord, building: BuildingRecord) -> bool:
    if world.params.open_to_anyone[building.kind] or building.owner == NOBODY:
        return True
    return building.owner == agent.seat or are_allies(world, agent.seat, building.owner)


@inline_rule
def storable(recipes: Recipes, agent: AgentRecord, building: BuildingRecord, good: int) -> int:
    room = recipes.capacity[building.kind, good] - building.stock[good]
    return int(min(agent.inventory[good], room))


@inline_rule
def retrievable(params: Parameters, agent: AgentRecord, building: BuildingRecord, good: int) -> int:
    return int(min(building.stock[good], room_for(params, agent, good)))


@inline_rule
def kind_at(world: World, x: int, y: int) -> int:
    return thing_of(cell_at(world, x, y)) - world.params.first_building


@inline_rule
def check_access(world: World, agent: AgentRecord, verb: Verb, x: int, y: int) -> Reason:
    if check_energy(world.params, agent, verb) != Reason.OK:
        return Reason.TIRED
    if distance(agent, x, y) != 1 or not is_building(world.params, cell_at(world, x, y)):
        return Reason.NO_BUILDING
    if verb != Verb.MAINTAIN and not may_use(world, agent, world.buildings[building_at(world, x, y)]):
        return Reason.NO_PERMISSION
    if (verb == Verb.STORE or verb == Verb.RETRIEVE) and not world.params.holds_goods[kind_at(world, x, y)]:
        return Reason.HOLDS_NOTHING
    return Reason.OK


@inline_rule
def check_store(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    return check_access(world, agent, Verb.STORE, x, y)


@inline_rule
def check_retrieve(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.RETRIEVE, x, y)
    return Reason.GIVEN_FOR_GOOD if reason == Reason.OK and is_great_work(world, kind_at(world, x, y)) else reason


@inline_rule
def check_house_rest(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.HOUSE_REST, x, y)
    if reason == Reason.OK and not world.params.is_house[kind_at(world, x, y)]:
        return Reason.NOT_A_HOUSE
    return reason


@inline_rule
def check_maintain(world: World, agent: AgentRecord, x: int, y: int) -> Reason:
    reason = check_access(world, agent, Verb.MAINTAIN, x, y)
    if reason != Reason.OK:
        return reason
    building = world.buildings[building_at(world, x, y)]
    sound = building.durability == world.params.max_durability or is_great_work(world, building.kind)
    return fault_if(sound, Reason.UNDAMAGED)


@rule
def store(world: World, agent: AgentRecord, order: Order) -> Reason:
    building = world.buildings[building_at(world, order.x, order.y)]
    stored = worth = 0
    for good in range(len(agent.inventory)):
        amount = min(order.gives[good], storable(world.recipes, agent, building, good))
        if amount:
            agent.inventory[good] -= amount
            building.stock[good] += amount
            stored, worth = stored + int(amount), worth + worth_of(world, good, amount)
    if not stored:
        return Reason.NOTHING_TO_STORE
    achieve(world, agent, STORED)
    if is_site(world, building.kind):
        measure_site(world, building)
        count(agent, Conduct.DELIVERED, stored)
        achieve(world, agent, DELIVERED)
        if has_institutions(world):
            pay_bounty(world, agent, worth)
            credit_delivery(world, agent, stored)
    return Reason.OK


@rule
def retrieve(world: World, agent: AgentRecord, order: Order) -> Reason:
    building = world.buildings[building_at(world, order.x, order.y)]
    reason = Reason.NOTHING_TO_RETRIEVE
    for good in range(len(agent.inventory)):
        amount = min(order.takes[good], retrievable(world.params, agent, building, good))
        if amount:
            building.stock[good] -= amount
            agent.inventory[good] += amount
            achieve(world, agent, RETRIEVED)
            reason = Reason.OK
    return reason


@inline_rule
def house_rest(world: World, agent: AgentRecord, order: Order) -> None:
    take_rest(world.params, agent, world.params.rest_gain[kind_at(world, order.x, order.y)])


@rule
def maintain(world: World, agent: AgentRecord, order: Order) -> None:
    params, building = world.params, world.buildings[building_at(world, order.x, order.y)]
    building.durability = min(building.durability + params.repair_amount, params.max_durability)
    achieve(world, agent, MAINTAINED)
    if building.owner != NOBODY and building.owner != agent.seat:
        credit(world, world.agents[building.owner], agent, REPAIR, params.repair_regard)
        report(world, Event.REPAIRED, building.owner, agent.seat, building.x, building.y, building.kind)
