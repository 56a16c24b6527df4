from ..compiling.jit import inline_rule, rule
from ..data.events import achieve
from ..data.grid import distance
from ..data.kinds import NOBODY, REQUEST_HELP, SHARE_INFO, SHARED, SOCIAL
from ..data.reasons import Reason, fault_if, first_fault
from ..data.shapes import NO_SPOT
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy, check_partner
from ..systems.knowledge import knows, learn
from ..systems.regard import MESSAGE, SMALL_TALK, credit
from .call import call, spot_to_call_for


@inline_rule
def check_communicate(world: World, agent: AgentRecord, kind: int, listener: int, text_length: int) -> Reason:
    needs_no_listener = listener == NOBODY and kind == REQUEST_HELP and spot_to_call_for(world, agent) != NO_SPOT
    return first_fault(
        check_energy(world.params, agent, Verb.COMMUNICATE),
        fault_if(text_length > world.params.message_limit, Reason.MESSAGE_TOO_LONG),
        Reason.OK if needs_no_listener else check_partner(world, agent, listener, world.params.talk_range),
    )


@inline_rule
def _share_landmarks(world: World, agent: AgentRecord, listener: AgentRecord) -> None:
    for landmark in range(len(world.params.landmark_thing)):
        if not knows(agent, landmark):
            continue
        x, y = agent.landmark_x[landmark], agent.landmark_y[landmark]
        known_distance = distance(listener, listener.landmark_x[landmark], listener.landmark_y[landmark])
        if not knows(listener, landmark) or distance(listener, x, y) < known_distance:
            learn(world, listener, landmark, x, y)


@rule
def communicate(world: World, agent: AgentRecord, order: Order) -> None:
    spot = spot_to_call_for(world, agent) if order.kind == REQUEST_HELP else NO_SPOT
    if len(agent.call_lacks) and spot != NO_SPOT:
        call(world, agent, spot)
    if order.partner == NOBODY:
        return
    listener = world.agents[order.partner]
    credit(world, listener, agent, MESSAGE, world.params.message_regard)
    if order.kind == SOCIAL:
        credit(world, listener, agent, SMALL_TALK, world.params.social_regard)
    elif order.kind == SHARE_INFO:
        _share_landmarks(world, agent, listener)
        achieve(world, agent, SHARED)
