"""The other agents, as a planner last saw them."""

from collections.abc import Iterable

from settlement_env import AgentState
from settlement_env.action import Goods
from settlement_env.percept import NearbyAgent

from ..navigation import distance


class Acquaintances:
    def __init__(self) -> None:
        self.last_seen: dict[int, tuple[NearbyAgent, int]] = {}  # with the turn
        self.goods: dict[int, Goods] = {}
        self.calls: dict[int, tuple[str, int]] = {}  # who asked it over, by what kind of message, and when
        self.alone_since = 0
        self.today: set[tuple[int | None, str]] = set()  # what it has done for whom since dawn

    def look(self, state: AgentState) -> None:
        if state.hour == state.config.dawn_hour:
            self.today.clear()
        for other in state.agents:
            self.last_seen[other.seat] = other, state.turn
            self.alone_since = state.turn
            if other.inventory:
                self.goods[other.seat] = other.inventory
            if other.said in ("request_help", "propose_trade"):
                self.calls[other.seat] = other.said, state.turn

    def count(self, seat: int | None, deeds: Iterable[str]) -> None:
        self.today.update((seat, deed) for deed in deeds)

    def out_of_sight(self, state: AgentState) -> list[tuple[NearbyAgent, int]]:
        """Those whom it might find where it left them, and how many turns ago that was."""
        absent = []
        for other, turn in list(self.last_seen.values()):
            if turn == state.turn:
                continue
            if distance(state.position, other.position) < state.sight - 1:
                del self.last_seen[other.seat]
            else:
                absent.append((other, state.turn - turn))
        return absent
