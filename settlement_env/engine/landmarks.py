"""The places that an agent remembers."""

from .events import report
from .jit import inline_rule
from .kinds import NOBODY, Event
from .state import UNKNOWN, Agent, World


@inline_rule
def knows(agent: Agent, landmark: int) -> bool:
    return bool(agent.landmark_x[landmark] != UNKNOWN)


@inline_rule
def learn(world: World, agent: Agent, landmark: int, x: int, y: int) -> None:
    if not knows(agent, landmark):
        report(world, Event.DISCOVERED, agent.seat, NOBODY, x, y, landmark)
    agent.landmark_x[landmark] = x
    agent.landmark_y[landmark] = y
    agent.surveyed_from = UNKNOWN  # hearsay is checked against what is in sight


@inline_rule
def forget(agent: Agent, landmark: int) -> None:
    agent.landmark_x[landmark] = UNKNOWN
    agent.landmark_y[landmark] = UNKNOWN
