"""What an agent keeps in mind through a whole game, which is longer than its memories last."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..engine.data.kinds import NOBODY
from ..runtime.action import Action, Position, distance
from ..runtime.percept import NearbyBuilding, Percept
from ..scenarios.config import Config
from .memories import Memory, since
from .words import listed

_MOST_SAID, _MOST_CALLS, _MOST_EVENTS = 8, 3, 7


class Sighting(NamedTuple):
    building: NearbyBuilding
    turn: int


class Event(NamedTuple):
    first_turn: int
    last_turn: int  # later, if it happened on each of several turns
    text: str


class Words(NamedTuple):
    party: int  # the other one; all calls count as NOBODY's
    text: str
    called_from: str | None


class StandingOffer(NamedTuple):
    trade: Action  # from its maker's side
    last_turn: int  # on which it can be accepted


@dataclass
class Diary:
    """It holds only what the agent's states showed. `after` makes the next one, and leaves this as it is."""

    turn: int = -1
    previous: int = -1  # the turn on which it looked before this one
    news: tuple[Memory, ...] = ()  # since then
    met: dict[int, str | None] = field(default_factory=dict)  # each one's profession; the latest seen comes last
    owned: dict[Position, Sighting] = field(default_factory=dict)
    said: tuple[Words, ...] = ()
    events: tuple[Event, ...] = ()
    offers: dict[int, StandingOffer] = field(default_factory=dict)  # its own and those made to it, by their maker

    def after(self, state: Percept) -> "Diary":
        """The state keeps the result, so that `turn_prompt(state)` says all that its seat knows."""
        owned = {
            spot: sighting
            for spot, sighting in self.owned.items()
            if not state.alive or distance(spot, state.position) > state.sight
        } | {each.position: Sighting(each, state.turn) for each in state.buildings if each.owner == state.seat}
        seen = {other.seat: other.profession for other in state.agents}
        met = {seat: profession for seat, profession in self.met.items() if seat not in seen} | seen
        diary, news = replace(self, met=met, owned=owned, offers=dict(self.offers)), since(state, self.turn)
        if state.turn != self.turn:
            diary.turn, diary.previous, diary.news = state.turn, self.turn, tuple(news)
        for memory in news:
            diary._drop_lapsed_offers(state.seat, memory.record.turn)
            if memory.talked_with is not None:
                diary._add_words(Words(memory.talked_with, str(memory), memory.called_from))
            else:
                diary._add_event(memory.record.turn, diary._follow_trades(memory, state.config))
        diary._drop_lapsed_offers(state.seat, state.turn)
        vars(state)["_diary"] = diary
        return diary

    def _add_words(self, words: Words) -> None:
        """Room is made in the longest conversation, so that one agent's chatter does not bury another's promise."""
        said = [*self.said, words]
        lengths = Counter(each.party for each in said)
        if len(said) > _MOST_SAID or lengths[NOBODY] > _MOST_CALLS:
            talkative = NOBODY if lengths[NOBODY] > _MOST_CALLS else lengths.most_common(1)[0][0]
            said.remove(next(each for each in said if each.party == talkative))
        self.said = tuple(said)

    def _add_event(self, turn: int, text: str) -> None:
        if self.events and self.events[-1][1:] == (turn - 1, text):
            self.events = (*self.events[:-1], self.events[-1]._replace(last_turn=turn))
        else:
            self.events = (*self.events, Event(turn, turn, text))[-_MOST_EVENTS:]

    def _follow_trades(self, memory: Memory, config: Config) -> str:
        """The memory's text, which for a swap says whose will it was."""
        report, actor = memory.report, memory.actor
        if not (report and actor is not None and report.success):
            return memory.text
        trade = report.action
        if trade.verb != "trade" or trade.partner is None or not any(trade.take):
            return memory.text
        if not any(report.moved):
            self.offers[actor] = StandingOffer(trade, memory.record.turn + config.offer_turns)
            return memory.text
        self.offers.pop(trade.partner, None)
        if actor == memory.seat:
            return memory.text
        deed = "accepted your offer" if config.trade_consent else "forced a swap on you"
        return f"Agent {actor} {deed}: you gave {listed(trade.take)}, and got {listed(trade.give)}."

    def _drop_lapsed_offers(self, seat: int, turn: int) -> None:
        for maker in [maker for maker, offer in self.offers.items() if offer.last_turn < turn]:
            trade, last_turn = self.offers.pop(maker)
            if maker == seat:
                terms = f"{listed(trade.give)} for {listed(trade.take)}"
                self._add_event(last_turn, f"Agent {trade.partner} did not accept your offer of {terms}, which lapsed.")


def diary_of(state: Percept) -> Diary:
    """That of the seat that has followed the game to this state; if none has, what the state's memories hold."""
    return vars(state).get("_diary") or Diary().after(state)
