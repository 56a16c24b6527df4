from ..abilities import check_energy, check_partner
from ..events import achieve
from ..grid import distance
from ..jit import inline_rule, rule
from ..kinds import HOME, SHARE_INFO, SHARED, SOCIAL, Verb
from ..landmarks import knows, learn
from ..reasons import Reason, fault_if, first_fault
from ..regard import MESSAGE, SMALL_TALK, credit
from ..state import Agent, Order, World


@inline_rule
def check_communicate(world: World, agent: Agent, listener: int, text_length: int) -> Reason:
    return first_fault(
        check_energy(world.rules, agent, Verb.COMMUNICATE),
        fault_if(text_length > world.rules.message_limit, Reason.MESSAGE_TOO_LONG),
        check_partner(world, agent, listener, world.rules.talk_range),
    )


@inline_rule
def _share_landmarks(world: World, agent: Agent, listener: Agent) -> None:
    for landmark in range(HOME):
        if not knows(agent, landmark):
            continue
        x, y = agent.landmark_x[landmark], agent.landmark_y[landmark]
        known_distance = distance(listener, listener.landmark_x[landmark], listener.landmark_y[landmark])
        if not knows(listener, landmark) or distance(listener, x, y) < known_distance:
            learn(world, listener, landmark, x, y)


@rule
def communicate(world: World, agent: Agent, order: Order) -> None:
    listener = world.agents[order.partner]
    credit(world, listener, agent, MESSAGE, world.rules.message_regard)
    if order.kind == SOCIAL:
        credit(world, listener, agent, SMALL_TALK, world.rules.social_regard)
    elif order.kind == SHARE_INFO:
        _share_landmarks(world, agent, listener)
        achieve(world, agent, SHARED)
