"""An action as a small readable value, and its translation to and from the engine's orders."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from ..engine.data.kinds import ACTION_TYPES, KINDS, NOBODY, RESOURCE_COUNT, RESOURCES, VERBS, Verb
from ..errors import unknown

Position = tuple[int, int]
Goods = tuple[int, ...]  # units of wood, stone, food and water

NO_GOODS: Goods = (0,) * RESOURCE_COUNT
_LARGEST = 2**30

VERB_CODES = {name: code for code, name in enumerate(VERBS)}
_TYPES = {VERBS[verb]: action_type for action_type, verbs in ACTION_TYPES.items() for verb in verbs}
_KINDS = tuple(KINDS.get(verb) for verb in Verb)
_AT_A_PLACE = {Verb.GATHER, Verb.BUILD, *ACTION_TYPES["interact_building"]}
WITH_A_PARTNER = {Verb.TRADE, Verb.COMMUNICATE, Verb.TRAIN, Verb.COLLABORATE}


class Action(NamedTuple):
    """One agent's choice for one turn. Each verb uses only some of the fields; docs/api.md lists them."""

    verb: str = "wait"
    kind: str | None = None  # a direction, resource, building type, message type or profession
    position: Position | None = None
    partner: int | None = None  # a seat
    give: Goods = NO_GOODS  # offered in a trade, or stored
    take: Goods = NO_GOODS  # requested in a trade, or retrieved
    message: str = ""

    @property
    def action_type(self) -> str:
        """Which of the eight action types the verb belongs to."""
        return _TYPES[self.verb]

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self._asdict().items() if value != self._field_defaults[name]]
        return f"Action({', '.join(given)})"


WAIT = Action()


def goods(**units: int) -> Goods:
    """`goods(stone=5)` is `(0, 5, 0, 0)`."""
    for name in units:
        if name not in RESOURCES:
            raise ValueError(unknown("resource", name, RESOURCES))
    return tuple(units.get(name, 0) for name in RESOURCES)


def to_order(action: Action) -> list[int]:
    """The leading fields of the engine's `Order`. Raises `ValueError` for a malformed action, legal or not."""
    if not isinstance(action, Action):
        raise ValueError(f"expected an Action, not {action!r:.80}")
    verb = VERB_CODES.get(action.verb) if isinstance(action.verb, str) else None
    if verb is None:
        raise ValueError(unknown("verb", action.verb, VERBS))
    kinds = _KINDS[verb]
    if kinds and action.kind not in kinds:
        raise ValueError(unknown(f"kind of {action.verb}", action.kind, kinds))
    if not isinstance(action.message, str):
        raise ValueError(f"a message is text, not {action.message!r:.80}")
    return [
        verb,
        kinds.index(action.kind) if kinds else 0,
        *(_numbers("position", action.position, 2, -_LARGEST) if verb in _AT_A_PLACE else (0, 0)),
        *(_numbers("partner", (action.partner,), 1, NOBODY) if verb in WITH_A_PARTNER else (NOBODY,)),
        *(action.give if action.give is NO_GOODS else _numbers("give", action.give, RESOURCE_COUNT, 0)),
        *(action.take if action.take is NO_GOODS else _numbers("take", action.take, RESOURCE_COUNT, 0)),
        len(action.message),
    ]


def from_order(order: Sequence[int], message: str = "") -> Action:
    verb, kind, x, y, partner = order[:5]
    kinds = _KINDS[verb]
    return Action(
        VERBS[verb],
        kinds[kind] if kinds else None,
        (x, y) if verb in _AT_A_PLACE else None,
        partner if verb in WITH_A_PARTNER else None,
        tuple(order[5:9]),
        tuple(order[9:13]),
        message,
    )


def _numbers(field: str, values: object, count: int, least: int) -> list[int]:
    try:
        numbers = list(map(operator.index, values))  # type: ignore[call-overload]
    except TypeError:
        numbers = []
    if len(numbers) != count or min(numbers) < least or max(numbers) > _LARGEST:
        raise ValueError(f"{field} must be {count} whole number(s) from {least} to {_LARGEST}, not {values!r:.80}")
    return numbers
