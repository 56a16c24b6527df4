"""The places that an agent remembers."""

from ..compiling.jit import inline_rule
from ..data.events import report
from ..data.kinds import NOBODY, Event
from ..data.state import UNKNOWN, AgentRecord, World


@inline_rule
def home_of(agent: AgentRecord) -> int:
    """Home is the last landmark. It is neither seen nor told."""
    return len(agent.landmark_x) - 1


@inline_rule
def call_of(agent: AgentRecord) -> int:
    """The place of the call that it has heard, in a table with calls."""
    return home_of(agent) - 1


@inline_rule
def knows(agent: AgentRecord, landmark: int) -> bool:
    return bool(agent.landmark_x[landmark] != UNKNOWN)


@inline_rule
def learn(world: World, agent: AgentRecord, landmark: int, x: int, y: int) -> None:
    if not knows(agent, landmark):
        report(world, Event.DISCOVERED, agent.seat, NOBODY, x, y, landmark)
    agent.landmark_x[landmark] = x
    agent.landmark_y[landmark] = y
    agent.surveyed_from = UNKNOWN  # hearsay is checked against what is in sight


@inline_rule
def learn_of_building(world: World, agent: AgentRecord, kind: int, x: int, y: int) -> None:
    """If buildings of that kind are landmarks."""
    for landmark in range(len(world.params.landmark_thing)):
        if world.params.landmark_thing[landmark] == world.params.first_building + kind:
            learn(world, agent, landmark, x, y)


@inline_rule
def forget(agent: AgentRecord, landmark: int) -> None:
    agent.landmark_x[landmark] = UNKNOWN
    agent.landmark_y[landmark] = UNKNOWN


@inline_rule
def forget_an_old_call(world: World, agent: AgentRecord) -> None:
    if len(agent.call_lacks) and world.state.turn > agent.called_on + world.params.call_turns:
        agent.called_by = NOBODY
        forget(agent, call_of(agent))
