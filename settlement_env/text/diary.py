"""What an agent keeps in mind through a whole game, which is longer than its memories last."""

from collections import Counter, deque
from typing import NamedTuple

from ..runtime.action import Position
from ..runtime.percept import NearbyBuilding, Percept
from .lines import shortened
from .memories import since

_MOST_SAID, _MOST_EVENTS = 6, 7


class Sighting(NamedTuple):
    building: NearbyBuilding
    turn: int


class Diary:
    """Give it the agent's state on every turn. It holds only what those showed."""

    def __init__(self) -> None:
        self.owned: dict[Position, Sighting] = {}
        self.said: list[tuple[int, str]] = []  # the other party, and the memory
        self.events = deque[tuple[int, int, str]](maxlen=_MOST_EVENTS)  # its first and last turn, and its text
        self._turn = -1

    def read(self, state: Percept) -> None:
        for memory in since(state, self._turn):
            if memory.talked_with is not None:
                self._add_words(memory.talked_with, str(memory))
            elif not memory.routine:
                self._add_event(memory.record.turn, shortened(memory.text))
        self._turn, (x, y) = state.turn, state.position
        self.owned = {
            spot: sighting
            for spot, sighting in self.owned.items()
            if not state.alive or max(abs(spot[0] - x), abs(spot[1] - y)) > state.sight
        } | {each.position: Sighting(each, state.turn) for each in state.buildings if each.owner == state.seat}

    def _add_words(self, other: int, text: str) -> None:
        """Room is made in the longest conversation, so that one agent's chatter does not bury another's promise."""
        self.said.append((other, text))
        if len(self.said) > _MOST_SAID:
            ((talkative, _),) = Counter(party for party, _ in self.said).most_common(1)
            self.said.remove(next(each for each in self.said if each[0] == talkative))

    def _add_event(self, turn: int, text: str) -> None:
        is_a_repeat = self.events and self.events[-1][1:] == (turn - 1, text)
        self.events.append((self.events.pop()[0] if is_a_repeat else turn, turn, text))
