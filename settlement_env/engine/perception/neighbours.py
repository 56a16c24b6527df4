"""Looking around: the agents and buildings that an agent notices within its sight."""

from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, distance, index_at, occupant_of, spots_within, thing_of
from ..data.shapes import MAX_AGENTS, MAX_SIGHT, NEIGHBOR_COUNT, SHORTLIST, SPOT_AT, SPOT_COUNT, VIEW_CELLS
from ..data.state import AgentRecord, World
from ..systems.abilities import sight
from .landmarks import read_notices, sight_landmarks

# The nearest agents so far, each as `spot * MAX_AGENTS + seat` so that they sort by distance.
Nearest = tuple[int, ...]
_NOBODY_NEAR = (SPOT_COUNT * MAX_AGENTS,) * NEIGHBOR_COUNT


@inline_rule
def _keep_if_near(nearest: Nearest, spot: int, seat: int) -> Nearest:
    """One step of an insertion sort."""
    (a, b, c, d), new = nearest, spot * MAX_AGENTS + seat
    return min(a, new), min(b, max(a, new)), min(c, max(b, new)), min(d, max(c, new))


@inline_rule
def _keep_if_in_view(agent: AgentRecord, count: int, spot: int) -> int:
    """Returns the new count. A spot beyond the view is overwritten by the next, which spares a branch."""
    agent.occupied[count] = spot
    return count + (spot < VIEW_CELLS)


@inline_rule
def _spot_of(agent: AgentRecord, x: int, y: int) -> int:
    return int(SPOT_AT[y - agent.y + MAX_SIGHT, x - agent.x + MAX_SIGHT])


@inline_rule
def _go_through_lists(world: World, agent: AgentRecord) -> tuple[int, Nearest]:
    """Shortlists the agents in sight first, without a branch, since no processor can guess which they are."""
    x, y, reach, seen = agent.x, agent.y, agent.sight, 0
    for seat in range(len(world.agents)):
        other = world.agents[seat]
        agent.shortlist[seen] = seat
        seen += (0 < max(abs(other.x - x), abs(other.y - y)) <= reach) & other.alive
    count, nearest = 0, _NOBODY_NEAR
    for place in range(seen):
        seat = int(agent.shortlist[place])
        spot = _spot_of(agent, world.agents[seat].x, world.agents[seat].y)
        count, nearest = _keep_if_in_view(agent, count, spot), _keep_if_near(nearest, spot, seat)
    for index in range(world.state.building_count):
        building = world.buildings[index]
        if distance(agent, building.x, building.y) <= agent.sight:
            count = _keep_if_in_view(agent, count, _spot_of(agent, building.x, building.y))
    agent.neighbor_count = min(seen, NEIGHBOR_COUNT)
    return count, nearest


@inline_rule
def _go_through_cells(world: World, agent: AgentRecord, here: int) -> tuple[int, Nearest]:
    count, seen, nearest = 0, 0, _NOBODY_NEAR
    for spot in range(1, spots_within(agent.sight)):
        cell = cell_in(world, here + world.params.spot_step[spot])
        if thing_of(cell) >= world.params.first_building:
            count = _keep_if_in_view(agent, count, spot)
            if thing_of(cell) == world.params.agent_thing:
                seen, nearest = seen + 1, _keep_if_near(nearest, spot, occupant_of(cell))
    agent.neighbor_count = min(seen, NEIGHBOR_COUNT)
    return count, nearest


@inline_rule
def _find_occupants(world: World, agent: AgentRecord, here: int) -> None:
    """Go through the world's agents and buildings, or through the cells in sight, whichever is quicker."""
    founders = len(world.agents)
    if founders <= SHORTLIST and 3 * (founders + world.state.building_count) < spots_within(agent.sight):
        agent.occupied_count, nearest = _go_through_lists(world, agent)
    else:
        agent.occupied_count, nearest = _go_through_cells(world, agent, here)
    for place in range(NEIGHBOR_COUNT):
        agent.neighbor_spots[place], agent.neighbors[place] = divmod(nearest[place], MAX_AGENTS)


@rule
def look_around(world: World, agent: AgentRecord) -> None:
    """Changes only this agent's record, so that all agents can look at once."""
    here, sight_before = index_at(world.params, agent.x, agent.y), agent.sight
    agent.sight = sight(world.params, agent, world.state.night)
    moved, land_changed = agent.surveyed_from != here, agent.surveyed_at != world.state.land_changes
    if moved | land_changed | (agent.sight != sight_before):
        sight_landmarks(world, agent, here)
        agent.surveyed_from, agent.surveyed_at = here, world.state.land_changes
    read_notices(world, agent)
    _find_occupants(world, agent, here)
