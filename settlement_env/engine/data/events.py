"""Reporting what happens. Memories, logs and replays are made from these reports."""

from ..compiling.jit import inline_rule, rule
from .kinds import BITS_IN_A_WORD, NOBODY, Event
from .state import AgentRecord, Array, State, World
from .vocabulary import Vocabulary


def events_per_agent(vocabulary: Vocabulary, founders: int) -> int:
    """More than a turn can bring: its action, notices and deeds, each good and landmark, alliances, a call."""
    own = 24 + len(vocabulary.goods) + 2 * len(vocabulary.comforts) + 2 * len(vocabulary.landmarks)
    own += (8 + len(vocabulary.goods)) * vocabulary.institutions
    return own + founders // 2 + founders * vocabulary.calls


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
    bit = int(world.params.achievement_bit[achievement])
    word, mask = int(bit >= BITS_IN_A_WORD), 1 << bit % BITS_IN_A_WORD
    if not agent.achievements[word] & mask:
        agent.achievements[word] |= mask
        notify(world, agent, Event.ACHIEVED, bit)
