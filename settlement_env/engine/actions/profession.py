from ..compiling.jit import inline_rule, rule
from ..data.events import achieve
from ..data.kinds import COLLABORATED, NO_PROFESSION, SPECIALIZED, TRAINED
from ..data.reasons import Reason, fault_if, first_fault
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy, check_partner, seat_or_own, update_skills
from ..systems.regard import COLLABORATION, credit


@inline_rule
def check_specialize(world: World, agent: AgentRecord, profession: int) -> Reason:
    return first_fault(
        check_energy(world.params, agent, Verb.SPECIALIZE),
        fault_if(agent.specialized_today, Reason.ONCE_A_DAY),
        fault_if(agent.profession == profession, Reason.ALREADY_HELD),
        fault_if(world.state.turn < agent.may_change_on, Reason.TOO_SOON),
    )


@inline_rule
def _check_colleague(world: World, agent: AgentRecord, verb: Verb, colleague: int) -> Reason:
    return first_fault(
        check_energy(world.params, agent, verb),
        fault_if(agent.profession == NO_PROFESSION, Reason.NO_PROFESSION),
        check_partner(world, agent, colleague, world.params.profession_range),
    )


@inline_rule
def check_train(world: World, agent: AgentRecord, mentor: int) -> Reason:
    theirs = world.agents[seat_or_own(world, agent, mentor)].profession
    return first_fault(
        fault_if(world.params.dealt_count > 0, Reason.LEARNED_BY_WORK),
        fault_if(agent.trained_today, Reason.ONCE_A_DAY),
        fault_if(agent.level == world.params.max_level, Reason.TOP_LEVEL),
        _check_colleague(world, agent, Verb.TRAIN, mentor),
        fault_if(theirs != agent.profession, Reason.NOT_A_MENTOR),
    )


@inline_rule
def check_collaborate(world: World, agent: AgentRecord, partner: int) -> Reason:
    theirs = world.agents[seat_or_own(world, agent, partner)].profession
    return first_fault(
        _check_colleague(world, agent, Verb.COLLABORATE, partner),
        fault_if((theirs == NO_PROFESSION) | (theirs == agent.profession), Reason.NOT_A_COMPLEMENT),
    )


@inline_rule
def take_up(world: World, agent: AgentRecord, profession: int) -> None:
    agent.profession = profession
    agent.level = 1
    agent.practice = 0
    agent.may_change_on = world.state.turn + world.params.change_turns
    update_skills(world.params, agent)


@inline_rule
def specialize(world: World, agent: AgentRecord, order: Order) -> None:
    take_up(world, agent, order.kind)
    agent.specialized_today = True
    achieve(world, agent, SPECIALIZED)


@inline_rule
def train(world: World, agent: AgentRecord) -> None:
    agent.level += 1
    agent.trained_today = True
    update_skills(world.params, agent)
    achieve(world, agent, TRAINED)


@rule
def _borrow_skill(world: World, agent: AgentRecord, lender: AgentRecord) -> None:
    agent.borrowed_profession = lender.profession
    agent.borrowed_level = lender.level
    agent.borrowed_until = world.state.turn + world.params.collaboration_turns
    update_skills(world.params, agent)
    credit(world, agent, lender, COLLABORATION, world.params.collaboration_regard)
    achieve(world, agent, COLLABORATED)


@inline_rule
def collaborate(world: World, agent: AgentRecord, order: Order) -> None:
    partner = world.agents[order.partner]
    _borrow_skill(world, agent, partner)
    _borrow_skill(world, partner, agent)
