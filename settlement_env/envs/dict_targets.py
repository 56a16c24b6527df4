"""What the values of the Dict space's keys mean. Each action type has one key for its verb and its target."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ..engine.data.shapes import AROUND_X, AROUND_Y, NEAR_RADIUS, VIEW_RADIUS
from ..engine.data.verbs import VERBS
from ..engine.data.vocabulary import Vocabulary
from ..runtime.action import Action, Position


class Target(NamedTuple):
    verb: str
    kind: str | None = None
    offset: Position | None = None  # from the agent to a cell; None where the target is a whole action


def _square(radius: int) -> list[Position]:
    """In the order of `cell_number`."""
    return [(dx, dy) for dy in range(-radius, radius + 1) for dx in range(-radius, radius + 1)]


_AROUND, _NEAR = list(zip(AROUND_X, AROUND_Y, strict=True)), _square(NEAR_RADIUS)


# By action type: its key, and the cells that its verbs can reach.
_KEYS = {
    "move": ("move", []),
    "gather": ("gather", _AROUND),
    "build": ("build_at", _NEAR),
    "trade": ("trade_with", _NEAR),
    "communicate": ("talk_to", _square(VIEW_RADIUS)),
    "interact_building": ("interact", _AROUND),
    "profession": ("profession", _NEAR),
    "time_action": ("time_action", []),
}
KIND_KEYS = {"build": "building_type", "communicate": "message_type"}  # by verb


@cache
def targets_by_type(vocabulary: Vocabulary) -> dict[str, tuple[str, list[Target]]]:
    """By action type: its key, and what each of that key's values means."""
    return {
        action_type: (
            key,
            [each for verb in _verbs_of(action_type, vocabulary) for each in _of(verb, reach, vocabulary)],
        )
        for action_type, (key, reach) in _KEYS.items()
    }


def _verbs_of(action_type: str, vocabulary: Vocabulary) -> list[str]:
    """A trade whose cell holds a building is with the market, so that verb needs no values of its own."""
    return [verb for verb in vocabulary.verbs_of(action_type) if verb != "market"]


def _of(name: str, reach: Sequence[Position], vocabulary: Vocabulary) -> list[Target]:
    verb = VERBS[name]
    if verb.uses("position") or verb.uses("partner"):
        return [Target(name, offset=offset) for offset in reach]
    return [Target(name, kind) for kind in vocabulary.kinds[verb]] or [Target(name)]


def value_of(action: Action, offset: Position, targets: Sequence[Target]) -> int:
    """The value of its type's key that means the action. Raises `ValueError` if its target is too far."""
    verb = "trade" if action.verb == "market" else action.verb
    for value, target in enumerate(targets):
        if target.verb == verb and target.kind in (None, action.kind) and target.offset in (None, offset):
            return value
    raise ValueError
