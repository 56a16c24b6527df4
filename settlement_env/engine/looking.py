"""Looking around: what an agent notices within its sight."""

import numpy as np

from .abilities import sight
from .grid import cell_in, distance, index_at, spots_within, thing_of
from .jit import inline_rule, rule
from .kinds import AGENT, FIRST_BUILDING, HOME, LANDMARK_THINGS, MARKET, THING_COUNT
from .landmarks import forget, learn
from .shapes import MAX_SIGHT, NEIGHBOR_COUNT, NO_SPOT, SPOT_AT, SPOT_COUNT, SPOT_X, SPOT_Y, VIEW_CELLS
from .state import Agent, World

_UNSEEN = SPOT_COUNT  # farther than any spot


@inline_rule
def _update_landmark(world: World, agent: Agent, landmark: int) -> None:
    spot = agent.nearest[LANDMARK_THINGS[landmark]]
    if spot != _UNSEEN:
        learn(world, agent, landmark, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot])
    elif distance(agent, agent.landmark_x[landmark], agent.landmark_y[landmark]) <= agent.sight:
        forget(agent, landmark)


@inline_rule
def _survey_land(world: World, agent: Agent, here: int) -> None:
    for thing in range(THING_COUNT):
        agent.nearest[thing] = _UNSEEN
    # From far to near, so that the nearest is written last and no cell needs a comparison.
    for spot in range(spots_within(agent.sight) - 1, 0, -1):
        agent.nearest[thing_of(cell_in(world, here + world.rules.spot_step[np.uint64(spot)]))] = spot
    for landmark in range(HOME):
        _update_landmark(world, agent, landmark)
    agent.near_market = agent.nearest[FIRST_BUILDING + MARKET] < spots_within(world.rules.market_range)
    agent.surveyed_from = here
    agent.surveyed_at = world.state.land_changes


@inline_rule
def _notice(agent: Agent, spot: int, thing: int) -> None:
    """Note an agent or a building that is in sight."""
    if spot < VIEW_CELLS:
        agent.occupied[agent.occupied_count] = spot
        agent.occupied_count += 1
    if thing == AGENT:
        for place in range(NEIGHBOR_COUNT):  # an insertion sort
            nearer, spot = min(agent.neighbors[place], spot), max(agent.neighbors[place], spot)
            agent.neighbors[place] = nearer


@inline_rule
def _notice_if_seen(agent: Agent, x: int, y: int, thing: int) -> None:
    if 0 < distance(agent, x, y) <= agent.sight:
        _notice(agent, int(SPOT_AT[y - agent.y + MAX_SIGHT, x - agent.x + MAX_SIGHT]), thing)


@inline_rule
def _find_occupants(world: World, agent: Agent, here: int) -> None:
    """Go through the world's agents and buildings, or through the cells in sight, whichever is quicker."""
    agent.occupied_count = 0
    for place in range(NEIGHBOR_COUNT):
        agent.neighbors[place] = _UNSEEN
    if 3 * (len(world.agents) + world.state.building_count) < spots_within(agent.sight):
        for other in world.agents:
            if other.alive:
                _notice_if_seen(agent, other.x, other.y, AGENT)
        for index in range(world.state.building_count):
            _notice_if_seen(agent, world.buildings[index].x, world.buildings[index].y, FIRST_BUILDING)
    else:
        for spot in range(1, spots_within(agent.sight)):
            thing = thing_of(cell_in(world, here + world.rules.spot_step[spot]))
            if thing >= FIRST_BUILDING:
                _notice(agent, spot, thing)
    for place in range(NEIGHBOR_COUNT):
        if agent.neighbors[place] == _UNSEEN:
            agent.neighbors[place] = NO_SPOT


@rule
def look_around(world: World, agent: Agent) -> None:
    """Changes only this agent's record, so that all agents can look at once."""
    here, sight_before = index_at(world.rules, agent.x, agent.y), agent.sight
    agent.sight = sight(world.rules, agent, world.state.night)
    if agent.surveyed_from != here or agent.surveyed_at != world.state.land_changes or agent.sight != sight_before:
        _survey_land(world, agent, here)
    _find_occupants(world, agent, here)
