"""What the values of the Dict space's keys mean. Each action type has one key for its verb and its target."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..engine.data.shapes import AROUND_X, AROUND_Y
from ..engine.data.verbs import CIVIC_VERBS, VERBS, Aim
from ..engine.data.vocabulary import Vocabulary
from ..runtime.action import Action, Position

KEYS = {  # by action type
    "move": "move",
    "gather": "gather",
    "build": "build_at",
    "trade": "trade_with",
    "communicate": "talk_to",
    "interact_building": "interact",
    "profession": "profession",
    "time_action": "time_action",
}
KIND_KEYS = {"build": "building_type", "communicate": "message_type"}  # the verbs whose kind has a key of its own
SHARES_VALUES = {"market": "trade"}  # a trade whose cell holds a building is with the market


class Meaning(NamedTuple):
    verb: str
    kind: str | None  # None where it has none, or where a key or the deposit on the cell gives it
    offset: Position | None  # from the agent to a cell; None where the value is a whole action
    entry: int | None = None  # for the institutions, whose values are their entries of the flat menu


@cache
def meanings_of(vocabulary: Vocabulary) -> dict[str, list[Meaning]]:
    """By action type: what each value of its key means."""
    return {
        action_type: [each for verb in vocabulary.verbs_of(action_type) for each in _meanings(verb, vocabulary)]
        for action_type in KEYS
    }


def _meanings(name: str, vocabulary: Vocabulary) -> Iterator[Meaning]:
    if name in SHARES_VALUES:
        return
    if name in CIVIC_VERBS:
        entries = enumerate(vocabulary.menu.values())
        yield from (Meaning(name, None, None, number) for number, entry in entries if entry.verb == VERBS[name])
        return
    aim, radius = VERBS[name].about.target
    kinds = () if name in KIND_KEYS or aim == Aim.DEPOSIT else vocabulary.kinds[VERBS[name]]
    for kind in kinds or [None]:
        yield from [Meaning(name, kind, offset) for offset in _offsets(radius)] or [Meaning(name, kind, None)]


def _offsets(radius: int) -> list[Position]:
    """Adjacent cells go clockwise from north. A larger square goes row by row, and includes the agent's own cell."""
    if radius == 1:
        return list(zip(AROUND_X, AROUND_Y, strict=True))
    side = range(-radius, radius + 1) if radius else ()
    return [(dx, dy) for dy in side for dx in side]


def value_of(action: Action, offset: Position, meanings: Sequence[Meaning]) -> int:
    """The value of its type's key that means the action. Raises `ValueError` if its target is too far."""
    verb = SHARES_VALUES.get(action.verb, action.verb)
    for value, meaning in enumerate(meanings):
        if meaning.verb == verb and meaning.kind in (None, action.kind) and meaning.offset in (None, offset):
            return value
    raise ValueError
