from ..abilities import can_reach, too_tired
from ..events import achieve
from ..grid import distance
from ..jit import inline_rule, rule
from ..kinds import HOME, SHARE_INFO, SHARED, SOCIAL, Verb
from ..landmarks import knows, learn
from ..reasons import Reason
from ..regard import MESSAGE, SMALL_TALK, credit
from ..state import Agent, Order, World


@inline_rule
def check_communicate(world: World, agent: Agent, listener: int, text_length: int) -> Reason:
    if too_tired(world.rules, agent, Verb.COMMUNICATE):
        return Reason.TIRED
    if text_length > world.rules.message_limit:
        return Reason.MESSAGE_TOO_LONG
    return Reason.OK if can_reach(world, agent, listener, world.rules.talk_range) else Reason.NO_PARTNER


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
