"""How each agent treats the others and what they share, from the engine's counts and the events of an episode."""

from collections import Counter

from ..engine.data.conduct import CONDUCT_NAMES
from ..engine.data.kinds import Event
from ..engine.data.reasons import Reason
from ..engine.data.verbs import Verb
from ..runtime.action import Position, Report
from ..runtime.world import LiveWorld

_EVERYWHERE = (
    *("gave", "got", "delivered", "calls_heard", "calls_answered"),
    *("offers_received", "offers_accepted", "deposits_emptied"),
)
CONDUCT = tuple(dict.fromkeys((*_EVERYWHERE, *CONDUCT_NAMES, "vote")))
_COUNTED = (Verb.TRADE, Verb.STORE, Verb.WORK)


class Conduct:
    """A call or an offer that is repeated while it stands counts once."""

    def __init__(self, world: LiveWorld) -> None:
        self._world = world
        self._tallies = [Counter(dict.fromkeys(_EVERYWHERE, 0)) for _ in range(world.config.num_agents)]
        self._votes = world.agents["vote"].copy()  # summed over the turns, and the start
        self._calls: dict[tuple[int, Position], tuple[int, bool]] = {}  # by hearer and place: its end, and if answered
        self._offers: dict[int, tuple[int, object]] = {}  # by maker: its end, and its terms

    def of(self, seat: int) -> dict[str, float]:
        """Those of `CONDUCT` that the table has. The vote is the seat's mean over the turns."""
        world = self._world
        counted = dict(zip(world.codec.vocabulary.conduct, world.agents[seat].has_done.tolist(), strict=True))
        vote = {"vote": int(self._votes[seat]) / (world.turn + 1)} if world.codec.vocabulary.institutions else {}
        return {**self._tallies[seat], **counted, **vote}

    def count(self) -> None:
        """After each turn."""
        world, record = self._world, self._world.history[-1]
        self._votes += world.agents["vote"]
        verbs = world.core.orders["verb"].tolist()
        for event, seat, other, x, y, _ in record.events.tolist():
            if event == Event.ACTED and verbs[seat] in _COUNTED:
                self._acted(seat, record.report(seat))
            elif event == Event.EXHAUSTED:
                self._tallies[seat]["deposits_emptied"] += 1
            elif event == Event.CALLED:
                ends, answered = self._calls.get((other, (x, y)), (-1, False))
                is_new = ends < world.turn
                self._tallies[other]["calls_heard"] += is_new
                self._calls[other, (x, y)] = world.turn + world.config.table.calls.turns, answered and not is_new
            elif event == Event.OFFERED:
                ends, terms = self._offers.get(seat, (-1, None))
                offer = record.report(seat).action
                self._tallies[other]["offers_received"] += ends < world.turn or terms != offer
                self._offers[seat] = world.turn + world.config.offer_turns, offer

    def _acted(self, seat: int, report: Report) -> None:
        world, action, own = self._world, report.action, self._tallies[seat]
        if action.partner is not None and report.success:
            if max(report.moved) > 0 and action.partner in self._offers:
                del self._offers[action.partner]
                own["offers_accepted"] += 1
        elif action.position and (report.success or report.reason == Reason.SHORT_OF_HANDS):
            ends, answered = self._calls.get((seat, action.position), (-1, True))
            if ends >= world.turn and not answered:
                own["calls_answered"] += 1
                self._calls[seat, action.position] = ends, True
