from ..compiling.jit import inline_rule
from ..data.reasons import Reason, fault_if, first_fault
from ..data.state import AgentRecord, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy, take_rest


@inline_rule
def _check_by_night(world: World, agent: AgentRecord, verb: Verb) -> Reason:
    return first_fault(fault_if(not world.state.night, Reason.NIGHT_ONLY), check_energy(world.params, agent, verb))


@inline_rule
def check_rest(world: World, agent: AgentRecord) -> Reason:
    return _check_by_night(world, agent, Verb.REST)


@inline_rule
def check_scout(world: World, agent: AgentRecord) -> Reason:
    return _check_by_night(world, agent, Verb.SCOUT)


@inline_rule
def check_plan(world: World, agent: AgentRecord) -> Reason:
    return check_energy(world.params, agent, Verb.PLAN)


@inline_rule
def rest(world: World, agent: AgentRecord) -> None:
    take_rest(world.params, agent, world.params.max_energy)


@inline_rule
def plan(agent: AgentRecord) -> None:
    agent.planned_tomorrow = True


@inline_rule
def scout(agent: AgentRecord) -> None:
    agent.scouting = True
