"""JSON actions: checking them, and turning them into `Action`s and back."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np

from ..engine.data.civics import TERMS
from ..engine.data.kinds import MESSAGE_TYPES, REQUEST_HELP
from ..engine.data.records import names_along
from ..engine.data.verbs import ACTION_TYPES, CIVIC_VERBS, VERBS, Verb
from ..engine.data.vocabulary import Vocabulary
from ..errors import unknown
from ..runtime.action import Action, action_of
from ..runtime.goods import bundle_type, by_name
from ..runtime.orders import targets_of, terms_of, verb_of
from ..runtime.percept import Percept
from ..scenarios.config import Config
from ..scenarios.table import in_order

Json = dict[str, Any]

REMARKS = ("reasoning", "note")  # text that may travel beside an action

# By verb: each of its JSON parameters, and the field of `Action` that holds it.
PARAMETERS = {name: verb.about.parameters for name, verb in VERBS.items()}
# The parameter that says which verb is meant, for the action types that have several.
SELECTORS = {"interact_building": "interaction_type", "profession": "action", "time_action": "action"}

CALL = MESSAGE_TYPES[REQUEST_HELP]  # the type of message that needs no listener, in an economy with calls

_DEFAULTS: dict[str, Json] = {
    "trade": {"offer": {}, "request": {}},
    "market": {"sell": {}, "buy": {}},
    "communicate": {"message": "", "type": "social"},
    "train": {"target_id": None},
    "pledge": {"stake": 0, "if_others_pledge": 0},
}
_DIGITS = 9
_VERSION_1 = Config()


class Grammar:
    """The names that JSON actions may use in one economy."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.goods, self.calls = vocabulary.goods, vocabulary.calls
        self.verbs_of = {
            kind: {_selected_as(verb): verb for verb in vocabulary.verbs_of(kind)} for kind in ACTION_TYPES
        }
        self.type_of = {name: kind for kind, verbs in self.verbs_of.items() for name in verbs} | {
            "message": "communicate"
        }
        self.choices = {  # by parameter
            name: tuple(vocabulary.kinds[verb])
            for verb in Verb
            for name, field in verb.about.parameters.items()
            if field == "kind"
        }


_grammar_of = cache(Grammar)


def grammar_of(config: Config | None) -> Grammar:
    """Without a config, that of rules version 1."""
    return _grammar_of((config or _VERSION_1).table.vocabulary)


def _selected_as(verb: str) -> str:
    return verb.removeprefix("house_")


def canonical(action: object, config: Config | None = None) -> Json:
    """A JSON action with its names and numbers in their one proper form. Raises `ValueError` if it is no action."""
    grammar, beside = grammar_of(config), fields_of("an action", action)
    if "action_type" not in beside:
        raise ValueError(f'an action needs "action_type": one of {", ".join(ACTION_TYPES)}')
    given = fields_of("parameters", beside.pop("parameters", {}))
    remarks = remarks_in(given | beside)
    action_type = _action_type(grammar, named := beside.pop("action_type"), given)

    names = _parameter_names(grammar, action_type)
    for name in beside.keys() & names:
        if given.setdefault(name, beside[name]) != beside[name]:
            raise ValueError(f'"{name}" is given twice, with different values')
    if (verb := plain_name(named)) in CIVIC_VERBS and _verb(grammar, action_type, given) != verb:
        raise ValueError(f"{verb} takes {{{', '.join(PARAMETERS[verb])}}}")
    parameters = _parameters(grammar, action_type, given)

    # Other keys beside the type are harmless, unless one could be a misspelling of a parameter that was left out.
    suspects = given | beside if parameters.keys() - given.keys() else given
    for name in suspects:
        if name not in (*names, *REMARKS):
            raise ValueError(unknown(f"parameter of {action_type}", _clipped(name), names))
    parameters = {name: value for name, value in parameters.items() if value is not None}
    return {"action_type": action_type, "parameters": parameters, **remarks}


def from_json(action: object, state: Percept | None = None) -> Action:
    """The `Action` that a JSON action means. `state` gives the economy, and a mentor for `train`."""
    config = state.config if state else None
    checked, grammar = canonical(action, config), grammar_of(config)
    parameters = checked["parameters"]
    verb = _verb(grammar, checked["action_type"], parameters)
    fields = {field: parameters[name] for name, field in PARAMETERS[verb].items() if name in parameters}
    if "position" in fields:
        fields["position"] = tuple(fields["position"])
    for side in fields.keys() & {"give", "take"}:
        fields[side] = bundle_type(grammar.goods)(in_order(fields[side], grammar.goods))
    if verb == "train" and not fields:
        fields["partner"] = _nearest_mentor(state)
    return action_of(verb, **fields)


def to_json(action: Action) -> Json:
    """An `Action` as `{"action_type", "parameters"}`. The names of goods and buildings are not checked."""
    verb = verb_of(action, VERBS)
    targets_of(action, verb)
    terms_of(action, verb)
    kinds = verb.about.kinds
    if kinds and not (isinstance(action.kind, str) and (isinstance(kinds, str) or action.kind in kinds)):
        raise ValueError(
            unknown(f"kind of {action.verb}", action.kind, names_along(kinds, _VERSION_1.table.vocabulary))
        )
    action_type = action.action_type
    parameters: Json = {SELECTORS[action_type]: _selected_as(action.verb)} if action_type in SELECTORS else {}
    for name, field in PARAMETERS[action.verb].items():
        if not (field == "partner" and action.is_a_call):
            parameters[name] = _TO_JSON.get(field, str)(action.field(field))
    return {"action_type": action_type, "parameters": parameters}


def by_type(actions: Iterable[Action]) -> dict[str, list[Json]]:
    """Actions as `{action_type: [parameters, ...]}`."""
    grouped: dict[str, list[Json]] = {}
    for action in map(to_json, actions):
        grouped.setdefault(action["action_type"], []).append(action["parameters"])
    return grouped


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
    return {name: as_text(name, fields[name]) for name in REMARKS if isinstance(fields.get(name), str)}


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
    return [as_whole(f"each number in {what}", number, signed=True) for number in value]


def _action_type(grammar: Grammar, named: object, given: Json) -> str:
    """A sub-action, such as "wait", may stand for its type."""
    name = plain_name(named)
    action_type = one_of("action_type", grammar.type_of.get(name, named), choices=ACTION_TYPES)
    if name != action_type and action_type in SELECTORS:
        selector = SELECTORS[action_type]
        if plain_name(given.setdefault(selector, name)) != name:
            raise ValueError(f'action_type says "{name}", but "{selector}" says otherwise')
    return action_type


def _parameter_names(grammar: Grammar, action_type: str) -> list[str]:
    selector = [SELECTORS[action_type]] if action_type in SELECTORS else []
    return [
        *selector,
        *dict.fromkeys(name for verb in grammar.verbs_of[action_type].values() for name in PARAMETERS[verb]),
    ]


def _verb(grammar: Grammar, action_type: str, parameters: Json) -> str:
    """Where a type has several verbs and no selector, the names of the parameters tell them apart."""
    verbs = grammar.verbs_of[action_type]
    if action_type in SELECTORS:
        return verbs[parameters[SELECTORS[action_type]]]
    meant = [verb for verb in verbs if parameters.keys() & PARAMETERS[verb]]
    if meant[1:]:
        shapes = " or ".join(f"{{{', '.join(PARAMETERS[verb])}}}" for verb in meant)
        raise ValueError(f"{action_type} takes {shapes}, not a mix of them")
    return meant[0] if meant else action_type


def _parameters(grammar: Grammar, action_type: str, given: Json) -> Json:
    parameters: Json = {}
    if selector := SELECTORS.get(action_type):
        if selector not in given:
            raise ValueError(
                f'{action_type} needs the parameter "{selector}": {", ".join(grammar.verbs_of[action_type])}'
            )
        parameters[selector] = one_of(selector, given[selector], choices=grammar.verbs_of[action_type])
    verb = _verb(grammar, action_type, given | parameters)
    is_a_call = grammar.calls and plain_name(given.get("type")) == CALL
    for name, field in PARAMETERS[verb].items():
        if name in given:
            parameters[name] = _value(grammar, name, field, given[name])
        elif name in _DEFAULTS.get(verb, ()):
            default = _DEFAULTS[verb][name]
            parameters[name] = dict(default) if isinstance(default, dict) else default
        elif not (is_a_call and name == "to_id"):
            raise ValueError(f'{action_type} needs the parameter "{name}"')
    return parameters


def _value(grammar: Grammar, name: str, field: str, value: Any) -> Any:
    if field == "kind":
        return one_of(name, value, choices=grammar.choices[name])
    if field in ("give", "take"):
        return as_amounts(name, value, grammar.goods)
    return {"position": as_position, "partner": as_seat, "message": as_text}.get(field, as_whole)(name, value)


def as_whole(what: str, value: Any, *, signed: bool = False) -> int:
    if isinstance(value, str) and re.fullmatch(rf"[+-]?[0-9]{{1,{_DIGITS}}}(\.0*)?", value.strip()):
        value = int(float(value))
    is_whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0
    if not is_whole or abs(value) >= 10**_DIGITS or (value < 0 and not signed):
        kind = "a whole number" if signed else "a whole number, 0 or more,"
        raise ValueError(f"{what} must be {kind} of at most {_DIGITS} digits, not {value!r:.60}")
    return int(value)


def as_seat(what: str, value: object) -> int:
    return as_whole(what, re.sub(r"(?i)^\s*agent[ _]?", "", value) if isinstance(value, str) else value)


def as_amounts(what: str, value: object, goods: Iterable[str]) -> dict[str, int]:
    units = {
        one_of("resource", resource, choices=goods): as_whole(f"the amount of {resource} in {what}", amount)
        for resource, amount in fields_of(what, value).items()
    }
    return {resource: amount for resource, amount in units.items() if amount}


def as_text(what: str, value: object) -> str:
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


_TO_JSON: dict[str, Callable[[Any], Any]] = {
    "position": lambda position: list(map(int, position)),
    "partner": int,
    "give": by_name,
    "take": by_name,
    **dict.fromkeys(TERMS, int),
}
