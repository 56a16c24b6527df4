"""An action as a small readable value."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..engine.data.kinds import DONE, MESSAGE_TYPES, OUTCOMES, REQUEST_HELP
from ..engine.data.reasons import Reason
from ..engine.data.verbs import VERBS
from .goods import NO_GOODS, Goods, by_name

Position = tuple[int, int]


def distance(here: Position, there: Position) -> int:
    """As sight and every range count it: a diagonal neighbour is at 1."""
    return max(abs(here[0] - there[0]), abs(here[1] - there[1]))


class Terms(NamedTuple):
    """The numbers of a pledge, a fine or a vote. They are its action's `kind`."""

    amount: int = 0  # the units of a pledge, the money paid for a fine, or the rate of a vote
    stake: int = 0  # these three are a pledge's
    days: int = 0
    total: int = 0  # the units that others must pledge before it binds


class Action(NamedTuple):
    """One agent's choice for one turn. Each verb uses only some of the fields; docs/agents.md lists them."""

    verb: str = "wait"
    kind: Any = None  # the name of a direction, good, building type, message type or profession; or `Terms`
    position: Position | None = None
    partner: int | None = None  # a seat
    give: Any = NO_GOODS  # `Goods`, or a dict by name: offered in a trade, sold, or stored
    take: Any = NO_GOODS  # the same: taken in a trade, bought, or retrieved
    message: str = ""

    @property
    def terms(self) -> Terms:
        """Zeros, unless it is a pledge, a fine or a vote."""
        return self.kind if isinstance(self.kind, Terms) else Terms()

    def field(self, name: str) -> Any:
        """One of its own, or of its terms."""
        return getattr(self.terms if name in Terms._fields else self, name)

    @property
    def action_type(self) -> str:
        """Which of the eight action types the verb belongs to."""
        return VERBS[self.verb].about.action_type

    @property
    def is_a_call(self) -> bool:
        """Whether it asks for help from nobody in particular."""
        return self.partner is None and self.verb == "communicate" and self.kind == MESSAGE_TYPES[REQUEST_HELP]

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self._asdict().items() if value != self._field_defaults[name]]
        return f"Action({', '.join(given)})"


WAIT = Action()


def action_of(verb: str, **fields: Any) -> Action:
    """The reverse of `Action.field`."""
    terms = {name: fields.pop(name) for name in Terms._fields if name in fields}
    action = Action(verb, **fields)
    return action._replace(kind=Terms(**terms)) if terms else action


def nearest_on_menu(action: Action, menu: Iterable[Action]) -> Action:
    """The entry that does that kind of thing, wherever and with whomever, with most of its goods; else waiting."""
    wanted = by_name(action.give), by_name(action.take)

    def shared(entry: Action) -> float:
        """The action's units of the entry's goods; negative if one of them gives, or takes, and the other does not."""
        sides = zip(wanted, (by_name(entry.give), by_name(entry.take)), strict=True)
        return sum(sum(ours.get(good, 0) for good in its) or -math.inf for ours, its in sides if ours or its)

    alike = (entry for entry in menu if (entry.verb, entry.kind) == (action.verb, action.kind))
    return max((entry for entry in alike if shared(entry) >= 0), key=shared, default=WAIT)


class Report(NamedTuple):
    """An action, and how it went."""

    action: Action
    outcome: str  # done, refused or illegal
    reason: Reason  # its `sentence` is for people
    moved: Goods  # the change in the actor's inventory

    @property
    def success(self) -> bool:
        return self.outcome == OUTCOMES[DONE]
