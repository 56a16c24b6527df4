"""What the institutions do by themselves: as an episode begins, at dawn, at a death and after each turn."""

from ..compiling.jit import inline_rule, rule
from ..data.civics import BOARD, LEDGER, LINE_SCALE, ON_THE_LEDGER
from ..data.state import AgentRecord, World
from .pledges import call_in_pledge, release_pledges
from .prosperity import saturate
from .treasury import collect_the_levy, count_the_votes, in_force, pay_what_is_owed

_ON_THE_LEDGER = tuple(map(int, ON_THE_LEDGER))


@rule
def found_institutions(world: World) -> None:
    state, params = world.state, world.params
    state.levy, state.dawned = params.levy, False
    for good in range(len(state.treasury)):
        state.treasury[good] = params.treasury * (good == params.money)
    for agent in world.agents:
        agent.pledged = agent.to_deliver = agent.stake = agent.waits_for = agent.due_on = 0
        agent.owed = agent.posted_today = 0
        agent.vote, agent.would_bind = params.levy, False


@rule
def open_the_day(world: World) -> None:
    """At dawn."""
    for agent in world.agents:
        agent.posted_today = 0
        if agent.due_on <= world.state.turn:
            call_in_pledge(world, agent)
    collect_the_levy(world)
    world.state.dawned = True


@rule
def settle_the_estate(world: World, agent: AgentRecord) -> None:
    """What was held for the dead is lost with what they carried."""
    call_in_pledge(world, agent)
    agent.owed = agent.posted_today = 0
    count_the_votes(world)


@inline_rule
def _write_line(world: World, agent: AgentRecord) -> None:
    """In the order of LINE_FIELDS. Open pledges are public even with no ledger."""
    line, params, shown = agent.line, world.params, in_force(world, LEDGER)
    line[0] = agent.alive
    for field in range(len(_ON_THE_LEDGER)):
        line[1 + field] = saturate(agent.has_done[_ON_THE_LEDGER[field]] * shown, LINE_SCALE)
    rest = 1 + len(_ON_THE_LEDGER)
    line[rest] = saturate(agent.to_deliver, LINE_SCALE)
    line[rest + 1] = saturate(agent.stake, LINE_SCALE)
    line[rest + 2] = saturate(agent.waits_for, LINE_SCALE)
    line[rest + 3] = max(agent.due_on - world.state.turn, 0) / (params.pledge_days * params.day_length)
    line[rest + 4] = in_force(world, BOARD) and agent.posted_today > 0


@rule
def close_the_books(world: World) -> None:
    """After each turn. Each agent's line is worked out once, for all who read it."""
    if world.state.over:
        release_pledges(world)
    for agent in world.agents:
        pay_what_is_owed(world, agent)
        _write_line(world, agent)
