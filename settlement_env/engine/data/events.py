"""Reporting what happens. Memories, logs and replays are made from these reports."""

from ..compiling.jit import inline_rule, rule
from .kinds import NOBODY, Event
from .state import AgentRecord, Array, State, World

# An agent's turn can bring its action, notices, achievements and discoveries, but never this many.
EVENTS_PER_AGENT = 32


@rule
def _append(state: State, events: Array, event: Event, seat: int, other: int, x: int, y: int, detail: int) -> None:
    record = events[state.event_count]
    record.event = event
    record.seat = seat
    record.other = other
    record.x = x
    record.y = y
    record.detail = detail
    state.event_count += 1


@inline_rule
def report(world: World, event: Event, seat: int, other: int, x: int, y: int, detail: int) -> None:
    if len(world.events):
        _append(world.state, world.events, event, seat, other, x, y, detail)


@inline_rule
def notify(world: World, agent: AgentRecord, event: Event, detail: int) -> None:
    report(world, event, agent.seat, NOBODY, agent.x, agent.y, detail)


@inline_rule
def achieve(world: World, agent: AgentRecord, achievement: int) -> None:
    if not agent.achievements & 1 << achievement:
        agent.achievements |= 1 << achievement
        notify(world, agent, Event.ACHIEVED, achievement)
