from ..abilities import can_reach, too_tired
from ..events import achieve
from ..jit import inline_rule, rule
from ..kinds import COLLABORATED, NO_PROFESSION, SPECIALIZED, TRAINED, Verb
from ..reasons import Reason
from ..regard import COLLABORATION, credit
from ..state import Agent, Order, World


@inline_rule
def check_specialize(world: World, agent: Agent, profession: int) -> Reason:
    if too_tired(world.rules, agent, Verb.SPECIALIZE):
        return Reason.TIRED
    if agent.specialized_today:
        return Reason.ONCE_A_DAY
    return Reason.ALREADY_HELD if agent.profession == profession else Reason.OK


@inline_rule
def _check_colleague(world: World, agent: Agent, verb: Verb, colleague: int) -> Reason:
    if too_tired(world.rules, agent, verb):
        return Reason.TIRED
    if agent.profession == NO_PROFESSION:
        return Reason.NO_PROFESSION
    return Reason.OK if can_reach(world, agent, colleague, world.rules.profession_range) else Reason.NO_PARTNER


@inline_rule
def check_train(world: World, agent: Agent, mentor: int) -> Reason:
    if agent.trained_today:
        return Reason.ONCE_A_DAY
    if agent.level == world.rules.max_level:
        return Reason.TOP_LEVEL
    reason = _check_colleague(world, agent, Verb.TRAIN, mentor)
    if reason == Reason.OK and world.agents[mentor].profession != agent.profession:
        return Reason.NOT_A_MENTOR
    return reason


@inline_rule
def check_collaborate(world: World, agent: Agent, partner: int) -> Reason:
    reason = _check_colleague(world, agent, Verb.COLLABORATE, partner)
    if reason != Reason.OK:
        return reason
    theirs = world.agents[partner].profession
    return Reason.NOT_A_COMPLEMENT if theirs == NO_PROFESSION or theirs == agent.profession else Reason.OK


@inline_rule
def specialize(world: World, agent: Agent, order: Order) -> None:
    agent.profession = order.kind
    agent.level = 1
    agent.specialized_today = True
    achieve(world, agent, SPECIALIZED)


@inline_rule
def train(world: World, agent: Agent) -> None:
    agent.level += 1
    agent.trained_today = True
    achieve(world, agent, TRAINED)


@rule
def _borrow_skill(world: World, agent: Agent, lender: Agent) -> None:
    agent.borrowed_profession = lender.profession
    agent.borrowed_level = lender.level
    agent.borrowed_until = world.state.turn + world.rules.collaboration_turns
    credit(world, agent, lender, COLLABORATION, world.rules.collaboration_regard)
    achieve(world, agent, COLLABORATED)


@inline_rule
def collaborate(world: World, agent: Agent, order: Order) -> None:
    partner = world.agents[order.partner]
    _borrow_skill(world, agent, partner)
    _borrow_skill(world, partner, agent)
