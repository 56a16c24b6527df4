from ..abilities import check_energy, take_rest
from ..jit import inline_rule
from ..kinds import Verb
from ..reasons import Reason, fault_if, first_fault
from ..state import Agent, World


@inline_rule
def _check_by_night(world: World, agent: Agent, verb: Verb) -> Reason:
    return first_fault(fault_if(not world.state.night, Reason.NIGHT_ONLY), check_energy(world.rules, agent, verb))


@inline_rule
def check_rest(world: World, agent: Agent) -> Reason:
    return _check_by_night(world, agent, Verb.REST)


@inline_rule
def check_scout(world: World, agent: Agent) -> Reason:
    return _check_by_night(world, agent, Verb.SCOUT)


@inline_rule
def check_plan(world: World, agent: Agent) -> Reason:
    return check_energy(world.rules, agent, Verb.PLAN)


@inline_rule
def rest(world: World, agent: Agent) -> None:
    take_rest(world.rules, agent, world.rules.max_energy)


@inline_rule
def plan(agent: Agent) -> None:
    agent.planned_tomorrow = True


@inline_rule
def scout(agent: Agent) -> None:
    agent.scouting = True
