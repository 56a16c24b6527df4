"""The other agents, as a planner last saw them."""

from collections import defaultdict
from collections.abc import Iterable

from settlement_env import Action, AgentState, Config, Goods, NearbyAgent
from settlement_env.rules import distance

from ..version_1 import STONE, WOOD

CALLS = ("request_help", "propose_trade")
_CALL_LASTS = 8  # turns


def surplus_in(inventory: Goods, config: Config) -> int | None:
    """Wood or stone, if there is far more of it than of the other."""
    lead = inventory[WOOD] - inventory[STONE]
    return None if abs(lead) < 3 * config.trade_lot else WOOD if lead > 0 else STONE


class Acquaintances:
    def __init__(self) -> None:
        self.last_seen: dict[int, tuple[NearbyAgent, int]] = {}  # with the turn
        self.surplus: dict[int, int] = {}  # wood or stone: whichever each had far more of, when last it had
        self.calls: dict[int, tuple[str, int]] = {}  # who asked it over, by what kind of message, and when
        self.called: dict[int, int] = {}  # when it last asked each of them over
        self.told: defaultdict[int, set[str]] = defaultdict(set)  # the landmarks that each is sure to know of
        self.alone_since = 0
        self.today: set[tuple[int | None, str]] = set()  # what it has done for whom since dawn
        self._landmarks: set[str] = set()

    def look(self, state: AgentState, action: Action) -> None:
        if action.partner is not None and state.last and state.last.success:
            if action.kind == "share_info":
                self.told[action.partner] |= self._landmarks
            elif action.kind in CALLS:
                self.called[action.partner] = state.turn
        heard, self._landmarks = state.landmarks.keys() - self._landmarks, set(state.landmarks)
        if state.hour == state.config.dawn_hour:
            self.today.clear()
        for other in state.agents:
            self.last_seen[other.seat] = other, state.turn
            self.alone_since = state.turn
            if other.inventory and (material := surplus_in(other.inventory, state.config)) is not None:
                self.surplus[other.seat] = material
            if other.said == "share_info":
                self.told[other.seat] |= heard
            elif other.said in CALLS:
                self.calls[other.seat] = other.said, state.turn

    def callers(self, state: AgentState) -> dict[int, str]:
        """Those who have just asked it over, and by what kind of message."""
        return {seat: kind for seat, (kind, turn) in self.calls.items() if state.turn - turn <= _CALL_LASTS}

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
