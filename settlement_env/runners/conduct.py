"""How each agent treats the others and what they share, counted from the events of an episode."""

from collections import Counter

from ..engine.data.kinds import Event
from ..engine.data.reasons import Reason
from ..engine.data.verbs import Verb
from ..runtime.action import Position, Report
from ..runtime.world import LiveWorld

CONDUCT = (
    *("gave", "got", "delivered", "calls_heard", "calls_answered"),
    *("offers_received", "offers_accepted", "deposits_emptied"),
)
_COUNTED = (Verb.TRADE, Verb.STORE, Verb.WORK)


class Conduct:
    """`tallies` holds each seat's counts. A call or an offer that is repeated while it stands counts once."""

    def __init__(self, world: LiveWorld) -> None:
        self._world = world
        self.tallies = [Counter[str]() for _ in range(world.config.num_agents)]
        self._calls: dict[tuple[int, Position], tuple[int, bool]] = {}  # by hearer and place: its end, and if answered
        self._offers: dict[int, tuple[int, object]] = {}  # by maker: its end, and its terms

    def count(self) -> None:
        """After each turn."""
        world, record = self._world, self._world.history[-1]
        verbs = world.core.orders["verb"].tolist()
        for event, seat, other, x, y, _ in record.events.tolist():
            if event == Event.ACTED and verbs[seat] in _COUNTED:
                self._acted(seat, record.report(seat))
            elif event == Event.EXHAUSTED:
                self.tallies[seat]["deposits_emptied"] += 1
            elif event == Event.CALLED:
                ends, answered = self._calls.get((other, (x, y)), (-1, False))
                is_new = ends < world.turn
                self.tallies[other]["calls_heard"] += is_new
                self._calls[other, (x, y)] = world.turn + world.config.table.calls.turns, answered and not is_new
            elif event == Event.OFFERED:
                ends, terms = self._offers.get(seat, (-1, None))
                offer = record.report(seat).action
                self.tallies[other]["offers_received"] += ends < world.turn or terms != offer
                self._offers[seat] = world.turn + world.config.offer_turns, offer

    def _acted(self, seat: int, report: Report) -> None:
        world, action, own = self._world, report.action, self.tallies[seat]
        lost, gained = (sum(max(sign * units, 0) for units in report.moved) for sign in (-1, 1))
        if action.partner is not None and report.success:
            own.update(gave=lost, got=gained)
            self.tallies[action.partner].update(gave=gained, got=lost)
            if gained and action.partner in self._offers:
                del self._offers[action.partner]
                own["offers_accepted"] += 1
        elif action.position and (report.success or report.reason == Reason.SHORT_OF_HANDS):
            x, y = action.position
            building = world.config.spaces.THINGS[world.cells[y, x, 1]]
            if action.verb == "store" and building in world.config.table.great_works:
                own["delivered"] += lost
            ends, answered = self._calls.get((seat, action.position), (-1, True))
            if ends >= world.turn and not answered:
                own["calls_answered"] += 1
                self._calls[seat, action.position] = ends, True
