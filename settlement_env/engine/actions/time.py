from ..abilities import take_rest, too_tired
from ..jit import inline_rule
from ..kinds import Verb
from ..reasons import Reason
from ..state import Agent, World


@inline_rule
def _check_by_night(world: World, agent: Agent, verb: Verb) -> Reason:
    if not world.state.night:
        return Reason.NIGHT_ONLY
    return Reason.TIRED if too_tired(world.rules, agent, verb) else Reason.OK


@inline_rule
def check_rest(world: World, agent: Agent) -> Reason:
    return _check_by_night(world, agent, Verb.REST)


@inline_rule
def check_scout(world: World, agent: Agent) -> Reason:
    return _check_by_night(world, agent, Verb.SCOUT)


@inline_rule
def check_plan(world: World, agent: Agent) -> Reason:
    return Reason.TIRED if too_tired(world.rules, agent, Verb.PLAN) else Reason.OK


@inline_rule
def rest(world: World, agent: Agent) -> None:
    take_rest(world.rules, agent, world.rules.max_energy)


@inline_rule
def plan(agent: Agent) -> None:
    agent.planned_tomorrow = True


@inline_rule
def scout(agent: Agent) -> None:
    agent.scouting = True
