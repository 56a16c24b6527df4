"""Comforts are used up each dawn. An agent's enjoyment of each is its term of the wealth pillar."""

from ..compiling.jit import inline_rule, rule
from ..data.events import achieve, report
from ..data.kinds import ENJOYED, NOBODY, Event
from ..data.parameters import Parameters
from ..data.state import AgentRecord, World


@inline_rule
def use_comforts(world: World, agent: AgentRecord) -> None:
    params = world.params
    for place in range(len(params.comforts)):
        good, appetite = int(params.comforts[place]), int(params.appetite[place])
        used = min(int(agent.inventory[good]), appetite)
        agent.inventory[good] -= used
        agent.wealth[good] += (used / appetite - agent.wealth[good]) / params.enjoyment_days
        if used:
            report(world, Event.ENJOYED, agent.seat, NOBODY, used, NOBODY, good)
            achieve(world, agent, ENJOYED + good)


@inline_rule
def enjoyment(params: Parameters, agent: AgentRecord) -> float:
    """The mean over the comforts. The dead enjoy nothing."""
    total = 0.0
    for place in range(len(params.comforts)):
        total += agent.wealth[params.comforts[place]]
    return total / max(len(params.comforts), 1) if agent.alive else 0.0


@rule
def weigh_the_poorest(world: World) -> None:
    """Call when anyone's enjoyment has changed. Counts ranks, since a rule has no memory to sort in."""
    total = 0.0
    for agent in world.agents:
        own, poorer = enjoyment(world.params, agent), 0
        for other in world.agents:
            theirs = enjoyment(world.params, other)
            poorer += theirs < own or (theirs == own and other.seat < agent.seat)
        if poorer < world.params.poorest_count:
            total += own
    world.state.poorest_wealth = total / world.params.poorest_count
