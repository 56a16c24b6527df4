"""What buildings do by themselves: produce, decay and collapse."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.grid import cell_at, clear, put, terrain_of
from ..data.kinds import FARM, FERTILE, FIRST_BUILDING, FOOD, NOBODY, WATER, WELL, Event
from ..data.state import Building, World


@inline_rule
def production(world: World, building: Building) -> tuple[int, int]:
    """The resource that a building makes, and how much at a time."""
    amount = world.params.production_amount
    if building.kind == FARM:
        fertile = terrain_of(cell_at(world, building.x, building.y)) == FERTILE
        return FOOD, amount * (world.params.fertile_factor if fertile else 1)
    return WATER, amount * (building.kind == WELL)


@rule
def produce(world: World) -> None:
    if world.state.turn % world.params.production_interval:
        return
    for index in range(world.state.building_count):
        building = world.buildings[index]
        resource, amount = production(world, building)
        capacity = world.params.building_capacity[building.kind, resource]
        building.stock[resource] = min(building.stock[resource] + amount, capacity)


@inline_rule
def _collapse(world: World, index: int) -> None:
    """Remove a building, and fill its place in the list with the last one."""
    building = world.buildings[index]
    report(world, Event.COLLAPSED, building.owner, NOBODY, building.x, building.y, building.kind)
    world.state.building_count -= 1
    last = world.buildings[world.state.building_count]
    put(world, last.x, last.y, FIRST_BUILDING + last.kind, index)
    clear(world, building.x, building.y)
    world.buildings[index] = last


@rule
def decay(world: World) -> None:
    if world.state.turn % world.params.decay_interval:
        return
    for index in range(world.state.building_count - 1, -1, -1):
        world.buildings[index].durability -= world.params.decay_amount
        if world.buildings[index].durability <= 0:
            _collapse(world, index)
