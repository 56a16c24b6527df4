"""The names by which a planner can be forbidden an action."""

from collections.abc import Iterable

from settlement_env import Action
from settlement_env.errors import unknown
from settlement_env.spaces import ACTION_TYPES, BUILDINGS, MESSAGE_TYPES, PROFESSIONS, RESOURCES, VERBS

_KINDS = {
    "gather": RESOURCES,
    "build": BUILDINGS,
    "trade": ("swap", "gift"),
    "communicate": MESSAGE_TYPES,
    "specialize": PROFESSIONS,
}
_BY_VERB = {verb: _KINDS.get(verb, (verb,)) for verb in VERBS if verb != "wait"}
_BY_TYPE = {
    name: tuple(label for verb in _BY_VERB if Action(verb).action_type == name for label in _BY_VERB[verb])
    for name in ACTION_TYPES
}
SUB_ACTIONS = tuple(label for labels in _BY_VERB.values() for label in labels)
_GROUPS = {label: (label,) for label in SUB_ACTIONS} | _BY_VERB | _BY_TYPE


def sub_actions_of(names: Iterable[str]) -> frozenset[str]:
    """Each name is an action type, a verb, or a verb's kind such as "well", "gift" or "farmer"."""
    for name in names:
        if name not in _GROUPS:
            raise ValueError(unknown("action to forbid", name, _GROUPS))
    return frozenset(label for name in names for label in _GROUPS[name])
