"""Sighting landmarks: an agent learns the nearest of each kind in sight, and forgets one that has gone."""

from ..compiling.bits import lowest_bit
from ..compiling.jit import inline_rule
from ..data.grid import cell_in, distance, spots_within, thing_of
from ..data.kinds import FIRST_DEPOSIT
from ..data.shapes import SPOT_COUNT, SPOT_X, SPOT_Y
from ..data.state import UNKNOWN, AgentRecord, World
from ..systems.ages import note_what_the_site_lacks
from ..systems.knowledge import forget, learn
from .scanning import spot_in_rows, things_in_rows

_UNSEEN = SPOT_COUNT  # farther than any spot


@inline_rule
def _update_landmark(world: World, agent: AgentRecord, landmark: int) -> None:
    spot = agent.nearest[world.params.landmark_thing[landmark]]
    if spot != _UNSEEN:
        learn(world, agent, landmark, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot])
    elif distance(agent, agent.landmark_x[landmark], agent.landmark_y[landmark]) <= agent.sight:
        forget(agent, landmark)


@inline_rule
def sight_landmarks(world: World, agent: AgentRecord, here: int) -> None:
    params = world.params
    for thing in range(len(agent.nearest)):
        agent.nearest[thing] = _UNSEEN
    for far in range(agent.sight + 1):
        things = things_in_rows(world, here, far, agent.sight, FIRST_DEPOSIT)
        while things:
            spot = spot_in_rows(far, lowest_bit(things))
            things &= things - 1
            thing = thing_of(cell_in(world, here + params.spot_step[spot]))
            agent.nearest[thing] = min(agent.nearest[thing], spot)
    for landmark in range(len(params.landmark_thing)):
        _update_landmark(world, agent, landmark)
    market = _UNSEEN
    for kind in range(len(params.is_market)):
        market = min(market, agent.nearest[params.first_building + kind] if params.is_market[kind] else _UNSEEN)
    agent.near_market = market < spots_within(params.market_range)


@inline_rule
def read_notices(world: World, agent: AgentRecord) -> None:
    """Near a market it sees the stock and the till, and in sight of the site what that lacks. It remembers both."""
    state = world.state
    if len(state.stock) and agent.near_market:
        agent.market_seen_on, agent.till_seen = state.turn, state.till
        for shelf in range(len(state.stock)):
            agent.stock_seen[shelf] = state.stock[shelf]
    if len(agent.site_lacks) and state.site_x != UNKNOWN and distance(agent, state.site_x, state.site_y) <= agent.sight:
        note_what_the_site_lacks(world, agent)
