"""Looking around: the landmarks and the agents that an agent notices within its sight."""

from ..compiling.bits import lowest_bit
from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, index_at, occupant_of, sees_changes
from ..data.shapes import MAX_AGENTS, MAX_SIGHT, NEIGHBOR_COUNT, SHORTLIST, SPOT_AT, SPOT_COUNT
from ..data.state import AgentRecord, World
from ..systems.abilities import sight
from .landmarks import read_notices, sight_landmarks
from .scanning import spot_in_rows, things_in_rows

# The nearest agents so far, each as `spot * MAX_AGENTS + seat` so that they sort by distance.
Nearest = tuple[int, ...]
_NOBODY_NEAR = (SPOT_COUNT * MAX_AGENTS,) * NEIGHBOR_COUNT


@inline_rule
def _keep_if_near(nearest: Nearest, spot: int, seat: int) -> Nearest:
    """One step of an insertion sort."""
    (a, b, c, d), new = nearest, spot * MAX_AGENTS + seat
    return min(a, new), min(b, max(a, new)), min(c, max(b, new)), min(d, max(c, new))


@inline_rule
def _spot_of(agent: AgentRecord, x: int, y: int) -> int:
    return int(SPOT_AT[y - agent.y + MAX_SIGHT, x - agent.x + MAX_SIGHT])


@inline_rule
def _go_through_agents(world: World, agent: AgentRecord) -> Nearest:
    """Shortlists the agents in sight first, without a branch, since no processor can guess which they are."""
    x, y, reach, seen = agent.x, agent.y, agent.sight, 0
    for seat in range(len(world.agents)):
        other = world.agents[seat]
        agent.shortlist[seen] = seat
        seen += (0 < max(abs(other.x - x), abs(other.y - y)) <= reach) & other.alive
    nearest = _NOBODY_NEAR
    for place in range(seen):
        seat = int(agent.shortlist[place])
        spot = _spot_of(agent, world.agents[seat].x, world.agents[seat].y)
        nearest = _keep_if_near(nearest, spot, seat)
    agent.neighbor_count = min(seen, NEIGHBOR_COUNT)
    return nearest


@inline_rule
def _go_through_cells(world: World, agent: AgentRecord, here: int) -> Nearest:
    seen, nearest = 0, _NOBODY_NEAR
    for far in range(agent.sight + 1):
        others = things_in_rows(world, here, far, agent.sight, world.params.agent_thing)
        while others:
            spot = spot_in_rows(far, lowest_bit(others))
            others &= others - 1
            seat = occupant_of(cell_in(world, here + world.params.spot_step[spot]))
            seen, nearest = seen + 1, _keep_if_near(nearest, spot, seat)
    agent.neighbor_count = min(seen, NEIGHBOR_COUNT)
    return nearest


@inline_rule
def _find_neighbours(world: World, agent: AgentRecord, here: int) -> None:
    """Going through a few founders is quicker than going through the cells in sight."""
    few = len(world.agents) <= SHORTLIST
    nearest = _go_through_agents(world, agent) if few else _go_through_cells(world, agent, here)
    for place in range(NEIGHBOR_COUNT):
        agent.neighbor_spots[place], agent.neighbors[place] = divmod(nearest[place], MAX_AGENTS)


@rule
def look_around(world: World, agent: AgentRecord) -> None:
    """Changes only this agent's record, so that all agents can look at once."""
    here, sight_before = index_at(world.params, agent.x, agent.y), agent.sight
    agent.sight = sight(world.params, agent, world.state.night)
    if (agent.surveyed_from != here) | (agent.sight != sight_before) | sees_changes(world, agent):
        sight_landmarks(world, agent, here)
        agent.surveyed_from = here
    read_notices(world, agent)
    _find_neighbours(world, agent, here)
