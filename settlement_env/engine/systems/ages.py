"""Great works: one site at a time, which opens the next age when it is finished."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.grid import cell_at, occupant_of
from ..data.kinds import NOBODY, Event
from ..data.reasons import Reason, fault_if, first_fault
from ..data.state import UNKNOWN, AgentRecord, BuildingRecord, World


@inline_rule
def is_great_work(world: World, kind: int) -> bool:
    return len(world.params.works) > 0 and world.params.is_great_work[kind] != 0


@inline_rule
def is_site(world: World, kind: int) -> bool:
    """Whether a building of that kind is a great work that is still unfinished."""
    return is_great_work(world, kind) and world.params.age_of[kind] == world.state.age


@inline_rule
def check_age(world: World, kind: int) -> Reason:
    """All know the age, and whether its site is laid out, though not where."""
    if len(world.params.works) == 0:
        return Reason.OK
    laid_out = not is_site(world, kind) or world.state.site_x != UNKNOWN
    return first_fault(
        fault_if(world.params.age_of[kind] > world.state.age, Reason.LATER_AGE),
        fault_if(is_great_work(world, kind) and laid_out, Reason.ALREADY_LAID_OUT),
    )


@rule
def measure_site(world: World, site: BuildingRecord) -> None:
    """Call when it is laid out, and after each delivery."""
    delivered = needed = 0
    for good in range(len(site.stock)):
        delivered += site.stock[good]
        needed += world.recipes.capacity[site.kind, good]
    world.state.site_x, world.state.site_y = site.x, site.y
    world.state.site_progress = delivered / needed
    site.durability = (world.params.max_durability - 1) * delivered // needed


@inline_rule
def note_what_the_site_lacks(world: World, agent: AgentRecord) -> None:
    site = world.buildings[occupant_of(cell_at(world, world.state.site_x, world.state.site_y))]
    for good in range(len(agent.site_lacks)):
        agent.site_lacks[good] = world.recipes.capacity[site.kind, good] - site.stock[good]


@rule
def open_age(world: World, age: int) -> None:
    state, params = world.state, world.params
    state.age = age
    state.site_x = state.site_y = UNKNOWN
    state.site_progress = 0.0
    for agent in world.agents:
        for good in range(len(agent.site_lacks)):
            agent.site_lacks[good] = world.recipes.capacity[params.works[age], good] if age < len(params.works) else 0


@rule
def finish_site(world: World, site: BuildingRecord) -> None:
    site.durability = world.params.max_durability
    report(world, Event.FINISHED, NOBODY, NOBODY, site.x, site.y, site.kind)
    open_age(world, world.state.age + 1)
