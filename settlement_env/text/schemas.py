"""What holds a model to the form of an action: a strict JSON schema, or tools."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..scenarios.config import Config
from .actions import CALL, PARAMETERS, SELECTORS, Grammar, Json, grammar_of
from .rules import verb_rule

_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}


class Command(NamedTuple):
    """An action type that is not the game's own."""

    parameters: tuple[str, ...]
    meaning: str


def menu_schema(names: Iterable[str]) -> Json:
    return _response_format(choice=_among(*names))


def action_schema(config: Config, commands: Mapping[str, Command]) -> Json:
    grammar = grammar_of(config)
    # A position is an object, since not every server can fix the length of an array.
    position, goods = _object(x=_WHOLE, y=_WHOLE), _object(**dict.fromkeys(grammar.goods, _WHOLE))
    actions = [
        _object(action_type=_among(name), parameters={"anyOf": shapes} if shapes[1:] else shapes[0])
        for name, shapes in _shapes(grammar, commands, position, goods)
    ]
    return _response_format(action={"anyOf": actions})


def tools(config: Config, commands: Mapping[str, Command]) -> list[Json]:
    """One for each action type and command. Strict ones would require every parameter of every verb."""
    grammar = grammar_of(config)
    position = {"type": "array", "items": _WHOLE, "description": "[x, y]"}
    goods = {"type": "object", "properties": dict.fromkeys(grammar.goods, _WHOLE)}  # Gemini refuses an object with none
    meanings = {name: command.meaning for name, command in commands.items()}
    for action_type, verbs in grammar.verbs_of.items():
        named = "{name}: {rule}" if action_type in SELECTORS else "{rule}"
        rules = (named.format(name=name, rule=verb_rule(verb, config)) for name, verb in verbs.items())
        meanings[action_type] = " ".join(rules)
    return [
        {"type": "function", "function": {"name": name, "description": meanings[name], "parameters": _merged(shapes)}}
        for name, shapes in _shapes(grammar, commands, position, goods)
    ]


def _merged(shapes: list[Json]) -> Json:
    fields: Json = {}
    for name, field in (each for shape in shapes for each in shape["properties"].items()):
        choices = [*fields.get(name, {}).get("enum", ()), *field.get("enum", ())]
        fields[name] = _among(*dict.fromkeys(choices)) if choices else field
    required = [name for name in fields if all(name in shape["properties"] for shape in shapes)]
    return {"type": "object", "properties": fields | {"note": _TEXT}, "required": required}


def _response_format(**decision: Json) -> Json:
    schema = _object(reasoning=_TEXT, **decision, note=_TEXT)
    return {"type": "json_schema", "json_schema": {"name": "turn", "strict": True, "schema": schema}}


def _object(**fields: Json) -> Json:
    """A strict schema requires every field, and allows no other."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _among(*names: str) -> Json:
    return {"type": "string", "enum": list(names)}


def _shapes(
    grammar: Grammar, commands: Mapping[str, Command], position: Json, goods: Json
) -> Iterator[tuple[str, list[Json]]]:
    """Each command and action type, and the sets of parameters that it may have."""
    fields = {"position": position, "partner": _WHOLE, "turns": _WHOLE, "give": goods, "take": goods, "message": _TEXT}
    for name, command in commands.items():
        yield name, [_object(**{key: fields[key] for key in command.parameters})]
    for action_type, verbs in grammar.verbs_of.items():
        shapes = [
            _object(
                **({SELECTORS[action_type]: _among(name)} if action_type in SELECTORS else {}),
                **{
                    key: _among(*grammar.choices[key]) if key in grammar.choices else fields[to]
                    for key, to in PARAMETERS[verb].items()
                },
            )
            for name, verb in verbs.items()
        ]
        if action_type == "communicate" and grammar.calls:
            shapes.append(_object(message=_TEXT, type=_among(CALL)))
        yield action_type, shapes
