"""What happened on recent turns, kept as arrays. Memories, logs and replays read it, and make text only when asked."""

from collections.abc import Mapping
from typing import NamedTuple

from ..engine.data.kinds import NOBODY, Event
from ..engine.data.shapes import VIEW_SIDE
from ..engine.data.state import Array
from ..engine.perception.layout import VIEW_CHANNELS
from .action import Position, Report
from .job import Job
from .orders import Codec


class Happening(NamedTuple):
    """One event; `Event` says what the fields mean for each."""

    event: Event
    seat: int
    other: int
    x: int
    y: int
    detail: int


class Record(NamedTuple):
    """One change to a world: a reset, a turn or, where the caller keeps the turns, one action or one upkeep."""

    turn: int  # the turn on which it began
    passed_time: bool
    events: Array  # int32 rows of `Happening`, in order
    orders: Array  # int32 rows of the engine's `Order`, by seat; a row is new where an ACTED event says so
    messages: Mapping[int, str]  # the text that each seat tried to send
    views: Array  # what each seat saw afterwards
    positions: Array  # where each seat stood afterwards
    codec: Codec  # for reading the orders
    jobs: Mapping[int, Job]  # those that were chosen on this turn

    def happenings(self, seat: int = NOBODY) -> list[Happening]:
        """Every event, or those that name the seat as either party."""
        events = self.events
        if seat != NOBODY:
            events = events[(events[:, 1] == seat) | (events[:, 2] == seat)]
        return [Happening(Event(event), *rest) for event, *rest in events.tolist()]

    def reports(self) -> dict[int, Report]:
        """The actions, by seat, in the order in which they were carried out."""
        return {seat: self.report(seat) for seat in self.events[self.events[:, 0] == Event.ACTED, 1].tolist()}

    def report(self, seat: int) -> Report:
        """The action of a seat that acted in this record."""
        return self.codec.report(self.orders[seat].tolist(), self.messages.get(seat, ""))

    def view(self, seat: int) -> Array:
        return as_channels(self.views[seat], VIEW_SIDE)

    def position(self, seat: int) -> Position:
        x, y = self.positions[seat].tolist()
        return x, y


def as_channels(packed: Array, side: int) -> Array:
    """Packed views, or one, as uint8 `[..., y, x, channel]`."""
    return packed.view("u1").reshape(*packed.shape[:-1], side, side, len(VIEW_CHANNELS))
