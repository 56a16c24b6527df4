"""What holds a model to the form of an action: a strict JSON schema, or tools."""

from collections.abc import Iterable, Iterator

from settlement_env.text.actions import CALL, PARAMETERS, SELECTORS, Grammar, Json

from . import errands

_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}


def menu_schema(names: Iterable[str]) -> Json:
    return _response_format(choice=_among(*names))


def action_schema(grammar: Grammar, aids: Iterable[str]) -> Json:
    # A position is an object, since not every server can fix the length of an array.
    position, goods = _object(x=_WHOLE, y=_WHOLE), _object(**dict.fromkeys(grammar.goods, _WHOLE))
    actions = [
        _object(action_type=_among(name), parameters={"anyOf": shapes} if shapes[1:] else shapes[0])
        for name, shapes in _shapes(grammar, aids, position, goods)
    ]
    return _response_format(action={"anyOf": actions})


def tools(grammar: Grammar, aids: Iterable[str]) -> list[Json]:
    """One for each action type and errand. Strict ones would require every parameter of every verb."""
    position, goods = {"type": "array", "items": _WHOLE}, {"type": "object", "additionalProperties": _WHOLE}
    return [
        {"type": "function", "function": {"name": name, "description": "", "parameters": _merged(shapes)}}
        for name, shapes in _shapes(grammar, aids, position, goods)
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


def _shapes(grammar: Grammar, aids: Iterable[str], position: Json, goods: Json) -> Iterator[tuple[str, list[Json]]]:
    """Each errand and action type, and the sets of parameters that it may have."""
    fields = {"position": position, "partner": _WHOLE, "turns": _WHOLE, "give": goods, "take": goods, "message": _TEXT}
    for name in aids:
        yield name, [_object(**{key: fields[key] for key in errands.PARAMETERS[name]})]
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
