"""Sighting landmarks: an agent learns the nearest of each kind in sight, and forgets one that has gone."""

from ..compiling.jit import inline_rule
from ..data.grid import cell_in, distance, spots_within, thing_of
from ..data.kinds import FIRST_BUILDING, HOME, LANDMARK_THINGS, MARKET, THING_COUNT
from ..data.shapes import SPOT_COUNT, SPOT_X, SPOT_Y
from ..data.state import AgentRecord, World
from ..systems.knowledge import forget, learn

_UNSEEN = SPOT_COUNT  # farther than any spot


@inline_rule
def _update_landmark(world: World, agent: AgentRecord, landmark: int) -> None:
    spot = agent.nearest[LANDMARK_THINGS[landmark]]
    if spot != _UNSEEN:
        learn(world, agent, landmark, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot])
    elif distance(agent, agent.landmark_x[landmark], agent.landmark_y[landmark]) <= agent.sight:
        forget(agent, landmark)


@inline_rule
def sight_landmarks(world: World, agent: AgentRecord, here: int) -> None:
    for thing in range(THING_COUNT):
        agent.nearest[thing] = _UNSEEN
    # From far to near, so that the nearest is written last and no cell needs a comparison.
    for spot in range(spots_within(agent.sight) - 1, 0, -1):
        agent.nearest[thing_of(cell_in(world, here + world.params.spot_step[spot]))] = spot
    for landmark in range(HOME):
        _update_landmark(world, agent, landmark)
    agent.near_market = agent.nearest[FIRST_BUILDING + MARKET] < spots_within(world.params.market_range)
