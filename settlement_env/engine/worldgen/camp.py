"""The public buildings that stand from the start of a generated map."""

from ..actions.build import check_surroundings, erect, fits_a_crew, has_terrain
from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_on_spot, check_empty_land
from ..data.kinds import NOBODY
from ..data.reasons import Reason
from ..data.shapes import AROUND_COUNT, NO_SPOT, SPOT_COUNT, SPOT_X, SPOT_Y
from ..data.state import AgentRecord, World
from ..systems.knowledge import learn_of_building


@inline_rule
def _spot_for(world: World, founder: AgentRecord, kind: int, open_sides: int) -> int:
    for spot in range(1, SPOT_COUNT):
        cell, x, y = cell_on_spot(world, founder, spot), founder.x + SPOT_X[spot], founder.y + SPOT_Y[spot]
        suits = check_empty_land(cell) == Reason.OK and has_terrain(cell, world.params.stands_on[kind])
        if suits and check_surroundings(world, x, y) == Reason.OK and fits_a_crew(world, x, y, open_sides):
            return spot
    return NO_SPOT


@rule
def pitch_camp(world: World) -> None:
    """Each goes as near the first founder to be seated as it can, in the open if possible, and all know where it is."""
    params, founder = world.params, world.agents[world.agents[0].queued]
    for kind in range(len(params.stands_at_start)):
        spot, open_sides = NO_SPOT, AROUND_COUNT * params.stands_at_start[kind]
        while spot == NO_SPOT and open_sides:
            spot, open_sides = _spot_for(world, founder, kind, open_sides), open_sides - 1
        if spot == NO_SPOT or world.state.building_count == world.params.building_limit:
            continue
        x, y = founder.x + SPOT_X[spot], founder.y + SPOT_Y[spot]
        erect(world, kind, x, y, NOBODY)
        for agent in world.agents:
            learn_of_building(world, agent, kind, x, y)
