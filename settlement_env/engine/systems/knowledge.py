"""The places that an agent remembers."""

from ..compiling.jit import inline_rule
from ..data.events import report
from ..data.kinds import NOBODY, Event
from ..data.state import UNKNOWN, AgentRecord, World


@inline_rule
def home_of(agent: AgentRecord) -> int:
    """Home is the last landmark, and the only one that is neither seen nor told."""
    return len(agent.landmark_x) - 1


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
def forget(agent: AgentRecord, landmark: int) -> None:
    agent.landmark_x[landmark] = UNKNOWN
    agent.landmark_y[landmark] = UNKNOWN
