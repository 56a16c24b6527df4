"""The names of every channel, id, field and flat action, in order. They belong to the rules version."""

from .engine.data.kinds import (
    ACHIEVEMENTS,
    BUILDINGS,
    DIRECTIONS,
    MESSAGE_TYPES,
    OUTCOMES,
    OWNERS,
    PILLARS,
    PROFESSIONS,
    RESOURCES,
    TERRAINS,
    THINGS,
)
from .engine.data.kinds import ACTION_TYPES as _VERBS_BY_TYPE
from .engine.data.reasons import Reason as _Reason
from .engine.perception.arrays import NEIGHBOR_FIELDS, STATUS_FIELDS, VIEW_CHANNELS
from .engine.perception.menu import MENU_NAMES as FLAT_ACTIONS

ACTION_TYPES = tuple(_VERBS_BY_TYPE)
REASONS = tuple(reason.sentence for reason in _Reason)
STATE_FIELDS = ("alive", "x", "y", *RESOURCES, *STATUS_FIELDS)
INFO_KEYS = (
    *PILLARS,
    "prosperity",
    "settlement_prosperity",
    "alive",
    "outcome",
    "reason",
    "achievements",
    "won",
    "seed",
)

__all__ = [
    "ACHIEVEMENTS",
    "ACTION_TYPES",
    "BUILDINGS",
    "DIRECTIONS",
    "FLAT_ACTIONS",
    "INFO_KEYS",
    "MESSAGE_TYPES",
    "NEIGHBOR_FIELDS",
    "OUTCOMES",
    "OWNERS",
    "PILLARS",
    "PROFESSIONS",
    "REASONS",
    "RESOURCES",
    "STATE_FIELDS",
    "STATUS_FIELDS",
    "TERRAINS",
    "THINGS",
    "VIEW_CHANNELS",
]
