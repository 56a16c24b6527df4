"""Looking around: what an agent notices in sight, and the places that it remembers."""

import numpy as np

from .abilities import sight
from .events import report
from .grid import cell_in, distance, index_at, spots_within, thing_of
from .jit import inline_rule, rule
from .kinds import AGENT, FIRST_BUILDING, HOME, LANDMARK_THINGS, MARKET, NOBODY, THING_COUNT, Event
from .shapes import NEIGHBOR_COUNT, NO_SPOT, SPOT_X, SPOT_Y
from .state import UNKNOWN, Agent, World


@inline_rule
def knows(agent: Agent, landmark: int) -> bool:
    return bool(agent.landmark_x[landmark] != UNKNOWN)


@inline_rule
def learn(world: World, agent: Agent, landmark: int, x: int, y: int) -> None:
    if not knows(agent, landmark):
        report(world, Event.DISCOVERED, agent.seat, NOBODY, x, y, landmark)
    agent.landmark_x[landmark] = x
    agent.landmark_y[landmark] = y


@inline_rule
def forget(agent: Agent, landmark: int) -> None:
    agent.landmark_x[landmark] = UNKNOWN
    agent.landmark_y[landmark] = UNKNOWN


@inline_rule
def cell_on_spot(world: World, agent: Agent, spot: int) -> int:
    return cell_in(world, index_at(world.rules, agent.x, agent.y) + world.rules.spot_step[spot])


@inline_rule
def _scan(world: World, agent: Agent) -> None:
    for thing in range(THING_COUNT):
        agent.nearest[thing] = NO_SPOT
    for place in range(NEIGHBOR_COUNT):
        agent.neighbors[place] = NO_SPOT
    here = index_at(world.rules, agent.x, agent.y)
    # From far to near, so that the nearest is written last and no cell needs a comparison.
    for spot in range(spots_within(agent.sight) - 1, 0, -1):
        thing = thing_of(cell_in(world, here + world.rules.spot_step[np.uint64(spot)]))
        agent.nearest[thing] = spot
        if thing == AGENT:
            for place in range(NEIGHBOR_COUNT - 1, 0, -1):
                agent.neighbors[place] = agent.neighbors[place - 1]
            agent.neighbors[0] = spot


@rule
def look_around(world: World, agent: Agent) -> None:
    """Changes only this agent's record, so that all agents can look at once."""
    agent.sight = sight(world.rules, agent, world.state.night)
    _scan(world, agent)
    agent.near_market = 0 < agent.nearest[FIRST_BUILDING + MARKET] < spots_within(world.rules.market_range)
    for landmark in range(HOME):
        spot = agent.nearest[LANDMARK_THINGS[landmark]]
        if spot != NO_SPOT:
            learn(world, agent, landmark, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot])
        elif distance(agent, agent.landmark_x[landmark], agent.landmark_y[landmark]) <= agent.sight:
            forget(agent, landmark)
