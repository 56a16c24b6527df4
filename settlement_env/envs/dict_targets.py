"""What the values of the Dict space's keys mean. Each action type has one key that gives its verb and its target."""

from collections.abc import Sequence
from typing import NamedTuple

from ..engine.data.kinds import ACTION_TYPES, DIRECTIONS, PROFESSIONS, VERBS
from ..engine.data.shapes import AROUND_X, AROUND_Y, NEAR_RADIUS, VIEW_RADIUS
from ..runtime.action import Action, Position


class Target(NamedTuple):
    verb: str
    kind: str | None = None
    offset: Position | None = None  # from the agent to a cell; None where the target is a whole action


def _square(radius: int) -> list[Position]:
    """In the order of `cell_number`."""
    return [(dx, dy) for dy in range(-radius, radius + 1) for dx in range(-radius, radius + 1)]


def _verbs(action_type: str) -> list[str]:
    return [VERBS[verb] for verb in ACTION_TYPES[action_type]]


def _at(offsets: Sequence[Position], *verbs: str) -> list[Target]:
    return [Target(verb, offset=offset) for verb in verbs for offset in offsets]


_AROUND, _NEAR = list(zip(AROUND_X, AROUND_Y, strict=True)), _square(NEAR_RADIUS)

# By action type: its key, and the target of each of that key's values.
TARGETS = {
    "move": ("move", [Target("move", direction) for direction in DIRECTIONS]),
    "gather": ("gather", _at(_AROUND, "gather")),
    "build": ("build_at", _at(_NEAR, "build")),
    "trade": ("trade_with", _at(_NEAR, "trade")),
    "communicate": ("talk_to", _at(_square(VIEW_RADIUS), "communicate")),
    "interact_building": ("interact", _at(_AROUND, *_verbs("interact_building"))),
    "profession": (
        "profession",
        [Target("specialize", job) for job in PROFESSIONS] + _at(_NEAR, "train", "collaborate"),
    ),
    "time_action": ("time_action", [Target(verb) for verb in _verbs("time_action")]),
}
KIND_KEYS = {"build": "building_type", "communicate": "message_type"}  # by verb


def value_of(action: Action, offset: Position) -> int:
    """The value of its type's key that means the action. Raises `ValueError` if its target is too far."""
    _, targets = TARGETS[action.action_type]
    for value, target in enumerate(targets):
        if target.verb == action.verb and target.kind in (None, action.kind) and target.offset in (None, offset):
            return value
    raise ValueError
