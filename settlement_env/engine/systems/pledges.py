"""A pledge from when it is made: it waits for others' or binds, and is kept, broken or released."""

from ..compiling.jit import inline_rule, rule
from ..data.conduct import Conduct, count
from ..data.events import report
from ..data.kinds import NOBODY, Event
from ..data.state import AgentRecord, World
from .treasury import forfeit


@inline_rule
def binds(agent: AgentRecord) -> bool:
    return agent.pledged > 0 and agent.waits_for == 0


@rule
def close_pledge(world: World, agent: AgentRecord, event: Event) -> None:
    """The stake is forfeit if the pledge was broken, and is else owed back."""
    report(world, event, agent.seat, NOBODY, agent.stake, NOBODY, agent.pledged)
    if event == Event.BROKE_PLEDGE:
        count(agent, Conduct.BROKEN, agent.pledged)
        forfeit(world, agent.stake)
    else:
        count(agent, Conduct.KEPT, agent.pledged * (event == Event.KEPT_PLEDGE))
        agent.owed += agent.stake
    agent.pledged = agent.to_deliver = agent.stake = agent.waits_for = agent.due_on = 0


@rule
def _bind(world: World, agent: AgentRecord) -> None:
    """Its units count toward what each of the others waits for."""
    agent.waits_for = 0
    report(world, Event.BOUND, agent.seat, NOBODY, agent.stake, NOBODY, agent.pledged)
    for other in world.agents:
        if other.waits_for and not other.would_bind:
            other.waits_for -= agent.pledged


@rule
def open_pledge(world: World, agent: AgentRecord, units: int, stake: int, days: int, total: int) -> None:
    """Those that wait for each other bind together: the largest set in which each has what it waits for."""
    day = world.params.day_length
    for other in world.agents:
        total -= other.pledged * binds(other)
    agent.inventory[world.params.money] -= stake
    agent.pledged = agent.to_deliver = units
    agent.stake, agent.waits_for, agent.due_on = stake, max(total, 0), (world.state.turn // day + days) * day
    count(agent, Conduct.PLEDGED, units)

    together = 0
    for other in world.agents:
        other.would_bind = other.waits_for > 0 or other.seat == agent.seat
        together += other.pledged * other.would_bind
    settled = False
    while not settled:
        settled = True
        for other in world.agents:
            if other.would_bind and together - other.pledged < other.waits_for:
                other.would_bind = settled = False
                together -= other.pledged
    for other in world.agents:
        if other.would_bind:
            _bind(world, other)


@rule
def credit_delivery(world: World, agent: AgentRecord, units: int) -> None:
    """Once the site has all its goods, nobody can deliver, so all are released."""
    if agent.pledged:
        agent.to_deliver -= units
        if agent.to_deliver <= 0:
            close_pledge(world, agent, Event.KEPT_PLEDGE)
    if world.state.site_progress >= 1:
        release_pledges(world)


@rule
def release_pledges(world: World) -> None:
    for agent in world.agents:
        if agent.pledged:
            close_pledge(world, agent, Event.RELEASED)


@inline_rule
def call_in_pledge(world: World, agent: AgentRecord) -> None:
    """When it falls due, or its maker dies."""
    if agent.pledged:
        close_pledge(world, agent, Event.BROKE_PLEDGE if binds(agent) else Event.RELEASED)
