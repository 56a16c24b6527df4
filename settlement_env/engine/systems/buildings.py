"""What buildings do by themselves: produce, decay and collapse."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.grid import clear, put
from ..data.kinds import NOBODY, Event
from ..data.state import World
from .ages import is_great_work


@rule
def produce(world: World) -> None:
    if world.state.turn % world.params.production_interval:
        return
    for index in range(world.state.building_count):
        building = world.buildings[index]
        good = world.params.product[building.kind]
        building.stock[good] = min(building.stock[good] + building.output, world.recipes.capacity[building.kind, good])


@inline_rule
def _collapse(world: World, index: int) -> None:
    """Remove a building, and fill its place in the list with the last one."""
    building = world.buildings[index]
    report(world, Event.COLLAPSED, building.owner, NOBODY, building.x, building.y, building.kind)
    world.state.building_count -= 1
    last = world.buildings[world.state.building_count]
    put(world, last.x, last.y, world.params.first_building + last.kind, index)
    clear(world, building.x, building.y)
    world.buildings[index] = last


@rule
def decay(world: World) -> None:
    if world.state.turn % world.params.decay_interval:
        return
    for index in range(world.state.building_count - 1, -1, -1):
        if is_great_work(world, world.buildings[index].kind):
            continue
        world.buildings[index].durability -= world.params.decay_amount
        if world.buildings[index].durability <= 0:
            _collapse(world, index)
