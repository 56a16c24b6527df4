"""JSON actions: checking them, and turning them into `Action`s and back."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..engine.data.kinds import ACTION_TYPES, BUILDINGS, DIRECTIONS, MESSAGE_TYPES, PROFESSIONS, RESOURCES, VERBS
from ..errors import unknown
from ..runtime.action import NO_GOODS, Action, Goods, goods, to_order
from ..runtime.percept import Percept

Json = dict[str, Any]

REMARKS = ("reasoning", "note")  # text that may travel beside an action

# By verb: each of its JSON parameters, and the field of `Action` that holds it.
PARAMETERS: dict[str, dict[str, str]] = {verb: {} for verb in VERBS} | {
    "move": {"direction": "kind"},
    "gather": {"position": "position", "resource_type": "kind"},
    "build": {"building_type": "kind", "position": "position"},
    "trade": {"with_id": "partner", "offer": "give", "request": "take"},
    "communicate": {"to_id": "partner", "message": "message", "type": "kind"},
    "store": {"building_position": "position", "resources": "give"},
    "retrieve": {"building_position": "position", "resources": "take"},
    "house_rest": {"building_position": "position"},
    "maintain": {"building_position": "position"},
    "specialize": {"profession": "kind"},
    "train": {"target_id": "partner"},
    "collaborate": {"target_id": "partner"},
}
CHOICES = {
    "direction": DIRECTIONS,
    "resource_type": RESOURCES,
    "building_type": BUILDINGS,
    "type": MESSAGE_TYPES,
    "profession": PROFESSIONS,
}
# The parameter that says which verb is meant, for the action types that have several.
SELECTORS = {"interact_building": "interaction_type", "profession": "action", "time_action": "action"}
VERBS_OF = {
    action_type: {VERBS[verb].removeprefix("house_"): VERBS[verb] for verb in verbs}
    for action_type, verbs in ACTION_TYPES.items()
}

_DEFAULTS: dict[str, Json] = {
    "trade": {"offer": {}, "request": {}},
    "communicate": {"message": "", "type": "social"},
    "train": {"target_id": None},
}
_TYPE_OF = {name: action_type for action_type, verbs in VERBS_OF.items() for name in verbs} | {"message": "communicate"}
_DIGITS = 9


def canonical(action: object) -> Json:
    """A JSON action with its names and numbers in their one proper form. Raises `ValueError` if it is no action."""
    beside = fields_of("an action", action)
    if "action_type" not in beside:
        raise ValueError(f'an action needs "action_type": one of {", ".join(ACTION_TYPES)}')
    given = fields_of("parameters", beside.pop("parameters", {}))
    remarks = remarks_in(given | beside)
    action_type = _action_type(beside.pop("action_type"), given)

    names = _parameter_names(action_type)
    for name in beside.keys() & names:
        if given.setdefault(name, beside[name]) != beside[name]:
            raise ValueError(f'"{name}" is given twice, with different values')
    parameters = _parameters(action_type, given)

    # Other keys beside the type are harmless, unless one could be a misspelling of a parameter that was left out.
    suspects = given | beside if parameters.keys() - given.keys() else given
    for name in suspects:
        if name not in (*names, *REMARKS):
            raise ValueError(unknown(f"parameter of {action_type}", _clipped(name), names))
    parameters = {name: value for name, value in parameters.items() if value is not None}
    return {"action_type": action_type, "parameters": parameters, **remarks}


def from_json(action: object, state: Percept | None = None) -> Action:
    """The `Action` that a JSON action means. `state` finds the mentor for a `train` that names none."""
    checked = canonical(action)
    parameters = checked["parameters"]
    verb = _verb(checked["action_type"], parameters)
    fields = {
        field: _FROM_JSON.get(field, lambda value: value)(parameters[name])
        for name, field in PARAMETERS[verb].items()
        if name in parameters
    }
    if verb == "train" and not fields:
        fields["partner"] = _nearest_mentor(state)
    return Action(verb, **fields)


def to_json(action: Action) -> Json:
    """An `Action` as `{"action_type", "parameters"}`."""
    to_order(action)
    action_type = action.action_type
    parameters: Json = {}
    if action_type in SELECTORS:
        parameters[SELECTORS[action_type]] = next(k for k, verb in VERBS_OF[action_type].items() if verb == action.verb)
    for name, field in PARAMETERS[action.verb].items():
        parameters[name] = _TO_JSON.get(field, str)(getattr(action, field))
    return {"action_type": action_type, "parameters": parameters}


def by_type(actions: Iterable[Action]) -> dict[str, list[Json]]:
    """Actions as `{action_type: [parameters, ...]}`."""
    grouped: dict[str, list[Json]] = {}
    for action in map(to_json, actions):
        grouped.setdefault(action["action_type"], []).append(action["parameters"])
    return grouped


def amounts(units: Goods) -> dict[str, int]:
    """`(0, 5, 0, 0)` is `{"stone": 5}`."""
    return {resource: int(count) for resource, count in zip(RESOURCES, units, strict=True) if count}


def plain_name(name: object) -> str:
    """A name without its letter case, and with underscores between its words."""
    return "_".join(str(name).lower().replace("-", " ").split())


def fields_of(what: str, value: object) -> Json:
    """An object's fields under their plain names. A null is the same as no field."""
    if not isinstance(value, Mapping):
        raise ValueError(f"{what} must be a JSON object, not {value!r:.60}")
    fields = {plain_name(name): field for name, field in value.items()}
    if len(fields) < len(value):
        raise ValueError(f"a key is given twice in {what}")
    return {name: field for name, field in fields.items() if field is not None}


def remarks_in(fields: Json) -> dict[str, str]:
    return {name: _text(name, fields[name]) for name in REMARKS if isinstance(fields.get(name), str)}


def one_of(what: str, value: object, *, choices: Iterable[str]) -> str:
    if plain_name(value) not in choices:
        raise ValueError(unknown(what, _clipped(value), choices))
    return plain_name(value)


def as_position(what: str, value: Any) -> list[int]:
    if isinstance(value, Mapping) and value.keys() == {"x", "y"}:
        value = value["x"], value["y"]
    elif isinstance(value, str):
        value = value.strip("[]() ").split(",")
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"{what} must be [x, y], not {value!r:.60}")
    return [_whole(f"each number in {what}", number, signed=True) for number in value]


def _action_type(named: object, given: Json) -> str:
    """A sub-action, such as "wait", may stand for its type."""
    name = plain_name(named)
    action_type = one_of("action_type", _TYPE_OF.get(name, named), choices=ACTION_TYPES)
    if name != action_type and action_type in SELECTORS:
        selector = SELECTORS[action_type]
        if plain_name(given.setdefault(selector, name)) != name:
            raise ValueError(f'action_type says "{name}", but "{selector}" says otherwise')
    return action_type


def _parameter_names(action_type: str) -> list[str]:
    selector = [SELECTORS[action_type]] if action_type in SELECTORS else []
    return [*selector, *dict.fromkeys(name for verb in VERBS_OF[action_type].values() for name in PARAMETERS[verb])]


def _verb(action_type: str, parameters: Json) -> str:
    return VERBS_OF[action_type][parameters[SELECTORS[action_type]]] if action_type in SELECTORS else action_type


def _parameters(action_type: str, given: Json) -> Json:
    parameters: Json = {}
    if selector := SELECTORS.get(action_type):
        if selector not in given:
            raise ValueError(f'{action_type} needs the parameter "{selector}": {", ".join(VERBS_OF[action_type])}')
        parameters[selector] = one_of(selector, given[selector], choices=VERBS_OF[action_type])
    verb = _verb(action_type, parameters)
    for name, field in PARAMETERS[verb].items():
        if name in given:
            read = partial(one_of, choices=CHOICES[name]) if name in CHOICES else _READERS[field]
            parameters[name] = read(name, given[name])
        elif name in _DEFAULTS.get(verb, ()):
            default = _DEFAULTS[verb][name]
            parameters[name] = dict(default) if isinstance(default, dict) else default
        else:
            raise ValueError(f'{action_type} needs the parameter "{name}"')
    return parameters


def _whole(what: str, value: Any, *, signed: bool = False) -> int:
    if isinstance(value, str) and re.fullmatch(rf"[+-]?[0-9]{{1,{_DIGITS}}}(\.0*)?", value.strip()):
        value = int(float(value))
    is_whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0
    if not is_whole or abs(value) >= 10**_DIGITS or (value < 0 and not signed):
        kind = "a whole number" if signed else "a whole number, 0 or more,"
        raise ValueError(f"{what} must be {kind} of at most {_DIGITS} digits, not {value!r:.60}")
    return int(value)


def _seat(what: str, value: object) -> int:
    return _whole(what, re.sub(r"(?i)^\s*agent[ _]?", "", value) if isinstance(value, str) else value)


def _amounts(what: str, value: object) -> dict[str, int]:
    units = {
        one_of("resource", resource, choices=RESOURCES): _whole(f"the amount of {resource} in {what}", amount)
        for resource, amount in fields_of(what, value).items()
    }
    return {resource: amount for resource, amount in units.items() if amount}


def _text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{what} must be text, not {value!r:.60}")
    # JSON can spell half of a surrogate pair, which no file or server would take.
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _clipped(value: object) -> str:
    return str(value)[:60]


def _nearest_mentor(state: Percept | None) -> int:
    """With none in sight, the agent itself: the engine then says why it cannot train."""
    if state is None:
        raise ValueError('train needs the parameter "target_id", or the state in which to find a mentor')
    return next((other.seat for other in state.agents if other.profession == state.profession), state.seat)


def _goods(units: Json) -> Goods:
    return goods(**units) if units else NO_GOODS


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "position": as_position,
    "partner": _seat,
    "give": _amounts,
    "take": _amounts,
    "message": _text,
}
_FROM_JSON: dict[str, Callable[[Any], Any]] = {"position": tuple, "give": _goods, "take": _goods}
_TO_JSON: dict[str, Callable[[Any], Any]] = {
    "position": lambda position: list(map(int, position)),
    "partner": int,
    "give": amounts,
    "take": amounts,
}
