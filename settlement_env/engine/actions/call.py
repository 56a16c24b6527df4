"""A call: a `request_help` beside a site or a workshop, which needs no partner and reaches everyone in earshot."""

from ..compiling.jit import inline_rule, rule
from ..data.events import achieve, report
from ..data.grid import cell_at, cell_on_spot, distance, is_building, seat_on, thing_of
from ..data.kinds import CALLED_OUT, NOBODY, REQUEST_HELP, Event
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y, NO_SPOT, SPOT_X, SPOT_Y
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import is_qualified
from ..systems.ages import is_great_work, is_site, note_what_the_site_lacks
from ..systems.knowledge import call_of, learn_of_building
from .interact import building_at, kind_at


@inline_rule
def is_a_call(agent: AgentRecord, order: Order) -> bool:
    asks_everyone = order.verb == Verb.COMMUNICATE and order.kind == REQUEST_HELP and order.partner == NOBODY
    return len(agent.call_lacks) > 0 and asks_everyone


@inline_rule
def _urgency(world: World, agent: AgentRecord, kind: int) -> int:
    """A site comes first, then the workshop of the caller's profession with the largest crew. 0 for no call."""
    if is_great_work(world, kind):
        return (AROUND_COUNT + 2) * is_site(world, kind)
    crew = int(world.recipes.crew[kind])
    return crew and 1 + crew * is_qualified(world.recipes, agent, kind)


@rule
def _most_urgent_spot(world: World, agent: AgentRecord) -> int:
    found, most = NO_SPOT, 0
    for spot in range(1, AROUND_COUNT + 1):
        cell = cell_on_spot(world, agent, spot)
        if is_building(world.params, cell):
            urgency = _urgency(world, agent, thing_of(cell) - world.params.first_building)
            if urgency > most:
                found, most = spot, urgency
    return found


@inline_rule
def spot_to_call_for(world: World, agent: AgentRecord) -> int:
    """The adjacent building that the agent's call would be about, or NO_SPOT."""
    return _most_urgent_spot(world, agent) if len(agent.call_lacks) else NO_SPOT


@inline_rule
def _hands_lacking(world: World, agent: AgentRecord, x: int, y: int) -> int:
    """Its crew, less those whom the caller sees beside it and who may work there."""
    kind = kind_at(world, x, y)
    lacking = int(world.recipes.crew[kind])
    for turn in range(AROUND_COUNT):
        seat = seat_on(world.params, cell_at(world, x + AROUND_X[turn], y + AROUND_Y[turn]))
        if seat != NOBODY and distance(agent, x + AROUND_X[turn], y + AROUND_Y[turn]) <= agent.sight:
            lacking -= is_qualified(world.recipes, world.agents[seat], kind)
    return max(lacking, 0)


@inline_rule
def _goods_lacking(world: World, agent: AgentRecord, x: int, y: int, good: int) -> int:
    """What a site still needs, or what the caller lacks for a turn of work."""
    recipes, kind = world.recipes, kind_at(world, x, y)
    if is_site(world, kind):
        return int(recipes.capacity[kind, good] - world.buildings[building_at(world, x, y)].stock[good])
    return max(int(recipes.takes[kind, good] - agent.inventory[good]), 0)


@inline_rule
def _hear(world: World, listener: AgentRecord, caller: AgentRecord, x: int, y: int, hands: int) -> None:
    recipes, kind = world.recipes, kind_at(world, x, y)
    report(world, Event.CALLED, caller.seat, listener.seat, x, y, kind)
    learn_of_building(world, listener, kind, x, y)
    if is_site(world, kind):
        note_what_the_site_lacks(world, listener)

    # An agent keeps one call. One for another profession does not displace one that it could answer.
    could_answer = listener.called_by != NOBODY and is_qualified(recipes, listener, listener.call_kind)
    if could_answer and not is_qualified(recipes, listener, kind):
        return
    listener.called_by, listener.called_on = caller.seat, world.state.turn
    listener.call_kind, listener.call_hands = kind, hands
    listener.landmark_x[call_of(listener)], listener.landmark_y[call_of(listener)] = x, y
    for good in range(len(listener.call_lacks)):
        listener.call_lacks[good] = _goods_lacking(world, caller, x, y, good)


@rule
def call(world: World, agent: AgentRecord, spot: int) -> None:
    x, y = agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]
    hands = _hands_lacking(world, agent, x, y)
    report(world, Event.LACKED, agent.seat, NOBODY, hands, NOBODY, NOBODY)
    for good in range(len(agent.call_lacks)):
        lacking = _goods_lacking(world, agent, x, y, good)
        if lacking:
            report(world, Event.LACKED, agent.seat, NOBODY, lacking, NOBODY, good)
    for other in world.agents:
        if other.alive and 0 < distance(agent, other.x, other.y) <= world.params.call_range:
            _hear(world, other, agent, x, y, hands)
    achieve(world, agent, CALLED_OUT)
