"""What holds a model to the form of an action: a strict JSON schema, or tools."""

from collections.abc import Iterable, Iterator

from ..engine.data.civics import TERMS
from ..jobs.menu import Kind
from ..runtime.job import job_codec_of
from ..scenarios.config import Config
from .actions import CALL, PARAMETERS, SELECTORS, Grammar, Json, grammar_of
from .job_rules import details_of, kinds_that_matter
from .jobs import TOOL
from .rules import verb_rule
from .scope import Scope

_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}


def menu_schema(names: Iterable[str]) -> Json:
    return _response_format(choice=_among(*names))


def action_schema(config: Config) -> Json:
    grammar = grammar_of(config)
    position, goods = _strict_forms(grammar)
    actions = [
        _object(action_type=_among(name), parameters={"anyOf": shapes} if shapes[1:] else shapes[0])
        for name, shapes in _shapes(grammar, position, goods)
    ]
    return _response_format(action={"anyOf": actions})


def tools(config: Config) -> list[Json]:
    """One for each action type. Strict ones would require every parameter of every verb."""
    grammar = grammar_of(config)
    position, goods = _loose_forms(grammar)
    meanings = {}
    for action_type, verbs in grammar.verbs_of.items():
        named = "{name}: {rule}" if action_type in SELECTORS else "{rule}"
        rules = (named.format(name=name, rule=verb_rule(verb, config)) for name, verb in verbs.items())
        meanings[action_type] = " ".join(rules)
    return [
        {"type": "function", "function": {"name": name, "description": meanings[name], "parameters": _merged(shapes)}}
        for name, shapes in _shapes(grammar, position, goods)
    ]


def job_schema(config: Config) -> Json:
    """Jobs that take the same details share a shape. A detail that is left to the job is null."""
    fields, groups = _job_details(*_strict_forms(grammar_of(config))), dict[tuple[str, ...], list[str]]()
    fields |= (acts := _acts(config))
    for name, kind in _jobs(config).items():
        groups.setdefault((*details_of(kind), "message", "listener", *acts), []).append(name)
    shapes = [
        _object(job=_among(*names), **{name: {"anyOf": [{"type": "null"}, fields[name]]} for name in details})
        for details, names in groups.items()
    ]
    return _response_format(action={"anyOf": shapes})


def job_tools(config: Config) -> list[Json]:
    fields = {"job": _among(*_jobs(config)), **_job_details(*_loose_forms(grammar_of(config))), "note": _TEXT}
    fields |= {
        name: {key: each for key, each in act.items() if key != "additionalProperties"}
        for name, act in _acts(config).items()
    }
    parameters = {"type": "object", "properties": fields, "required": ["job"]}
    about = "Take up a job. Give only the details that the rules list for it."
    return [{"type": "function", "function": {"name": TOOL, "description": about, "parameters": parameters}}]


def _jobs(config: Config) -> dict[str, Kind]:
    entries, explained = job_codec_of(config.table.vocabulary).entries, kinds_that_matter(config)
    return {name: entry.kind for name, entry in entries.items() if entry.kind in explained}


def _acts(config: Config) -> Json:
    """Those that may go beside a job."""
    plain = {"post": _TEXT, "vote": _WHOLE}
    return {
        verb: plain.get(verb) or _object(**dict.fromkeys(PARAMETERS[verb], _WHOLE))
        for verb in Scope(config).civic_verbs
    }


def _job_details(position: Json, goods: Json) -> Json:
    numbers = {"amount": _WHOLE, "position": position, "partner": _WHOLE, "price_limit": {"type": "number"}}
    return numbers | {"give": goods, "take": goods, "message": _TEXT, "listener": _WHOLE}


def _strict_forms(grammar: Grammar) -> tuple[Json, Json]:
    """Of a position and of goods. The first is an object, since not every server can fix the length of an array."""
    return _object(x=_WHOLE, y=_WHOLE), _object(**dict.fromkeys(grammar.goods, _WHOLE))


def _loose_forms(grammar: Grammar) -> tuple[Json, Json]:
    goods = {"type": "object", "properties": dict.fromkeys(grammar.goods, _WHOLE)}  # Gemini refuses an object with none
    return {"type": "array", "items": _WHOLE, "description": "[x, y]"}, goods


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


def _shapes(grammar: Grammar, position: Json, goods: Json) -> Iterator[tuple[str, list[Json]]]:
    """Each action type, and the sets of parameters that it may have."""
    fields = {"position": position, "partner": _WHOLE, "give": goods, "take": goods, "message": _TEXT}
    fields |= dict.fromkeys(TERMS, _WHOLE)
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
