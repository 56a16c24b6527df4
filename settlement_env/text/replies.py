"""Finding the one action in a model's reply. Slips of form are forgiven; nothing is ever guessed."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import json_repair

from ..scenarios.config import Config
from .actions import REMARKS, Json, canonical, fields_of, plain_name

REPLY_LIMIT = 1_000_000  # bytes
_REPAIR_LIMIT = 20_000  # characters; repair is slow, and no action is this long
_MOST_OBJECTS = 32
_DEEPEST = 1000  # braces open at once
_TOO_DEEP = "the reply's JSON is nested too deeply"

_THINKING = "(?:think|thinking|thought|reasoning)"
_MARKERS = {  # how each family of models opens its reasoning, and how it closes it
    rf"<(?:seed:)?{_THINKING}>": rf"</(?:seed:)?{_THINKING}>",
    r"\[think\]": r"\[/think\]",
    r"<\|channel>thought": r"<channel\|>",
    r"<\|(?:begin_of_thought|start_thinking)\|>": r"<\|end_(?:of_thought|thinking)\|>",
    "◁think▷": "◁/think▷",
}
_TAGS = rf"(?P<think>{'|'.join(_MARKERS)})|(?P<answer>{'|'.join(_MARKERS.values())}|<\|channel\|>final)"
_THOUGHT_TOKEN = re.compile(_TAGS, re.I)
_PROSE_TOKEN = re.compile(rf"{_TAGS}|(?P<mark>\{{)", re.I)
_OBJECT_TOKEN = re.compile(
    rf"{_TAGS}|(?P<comment>(?<!:)//[^\n]*+|#[ ][^\n]*+|/\*.*?(?:\*/|\Z))|(?P<word>\w++)|(?P<mark>\S)", re.I | re.S
)
_STRING = re.compile(rf""""(?:[^"\\\n]|\\.|\n(?!</{_THINKING}>))*+"?|'(?:[^'\\\n]|\\.)*+'|“[^“”]*+”""", re.S)
_PLAIN_VALUE = re.compile(r"\D*|-?\d+(\.\d+)?|[A-Za-z_]+\d+")
# A tool call that a server failed to lift out of the text: as JSON, as Llama and Qwen tag it, and as Mistral names it.
_ARGUMENTS = re.compile(r"""["'](?:arguments|parameters)["']\s*:""")
_TAGGED_CALL = re.compile(r"<function=(\w+)>((?:(?!<function=).)*?)</function>", re.S)
_TAGGED_ARGUMENT = re.compile(r"<parameter=(\w+)>((?:(?!<parameter=).)*?)</parameter>", re.S)
_NAMED_CALL = re.compile(r"\[TOOL_CALLS\](\w+)\[ARGS\]((?:(?!\[TOOL_CALLS\]).)*)", re.S)
_PLACEHOLDER = re.compile(r"<[^>]*>")
FIRST_CALL = "took the first of several tool calls"

Key = str | tuple[str, ...]  # by which a reply's object is known; of several, any will do


class _NoObject(ValueError):
    pass


class Reading(NamedTuple):
    value: Json
    repairs: tuple[str, ...]  # what had to be forgiven


@dataclass
class _Object:
    """A pair of braces in the reply."""

    start: int
    end: int = 0
    wanted: bool = False  # it has the key that is sought, or wraps an object that has
    last_key: str = ""
    keys: set[str] = field(default_factory=set)
    repeated: str = ""  # a key that it, or an object within it, has twice
    arithmetic: str = ""  # or the like, which repair would quietly turn into some number


def parse_reply(text: str, config: Config | None = None) -> Json:
    """A model's reply as `{"action_type", "parameters"}`, with its `reasoning` and `note` if it gave any.

    Raises a `ValueError` whose message the model can act on. `config` is needed for the names that an economy adds.
    """
    return read_action(text, partial(canonical, config=config)).value


def read_action(text: str, check: Callable[[Json], Json], *, tools: bool = False, key: Key = "action_type") -> Reading:
    """The reply's one action, which may be a tool call left in the text. Of several tool calls, the first is meant."""
    try:
        return read_reply(text, key, check, first=tools and _is_only_calls(text))
    except _NoObject as absent:
        if text.lstrip().startswith('"') and isinstance(decoded := _decoded(text), dict):
            return read_reply(json.dumps(decoded), key, check)
        as_json = _TAGGED_CALL.sub(_tagged_call_as_json, _NAMED_CALL.sub(r'{"name": "\1", "arguments": \2}', text))
        if not _ARGUMENTS.search(as_json):
            raise
        try:
            value, repairs = read_reply(as_json, "name", lambda call: check(_action_of(call)), first=tools)
        except _NoObject:
            raise absent from None
        return Reading(value, (*repairs, "read a tool call from the text"))


def _is_only_calls(text: str) -> bool:
    """As the client writes them. Among other words, the first of two actions may be a draft."""
    objects, _ = _scan(text, ("action_type",)) if isinstance(text, str) and len(text) <= REPLY_LIMIT else ([], False)
    return text == "\n".join(text[each.start : each.end] for each in objects)


def _action_of(call: Json) -> Json:
    return {"action_type": call["name"], "parameters": _decoded(call.get("arguments", call.get("parameters", {})))}


def _tagged_call_as_json(call: re.Match[str]) -> str:
    name, body = call[1], call[2].strip()
    tagged = {key: _decoded(value.strip()) for key, value in _TAGGED_ARGUMENT.findall(body)}
    return f'{{"name": "{name}", "arguments": {body if body.startswith("{") else json.dumps(tagged)}}}'


def _decoded(value: object) -> object:
    """The object or list that a string holds as JSON, however many times it was encoded; or else the value itself."""
    inner = value
    with suppress(ValueError, RecursionError):
        while isinstance(inner, str):
            inner = json.loads(inner)
    return inner if isinstance(inner, dict | list) else value


def read_reply(
    text: str, key: Key = "action_type", check: Callable[[Json], Json] = canonical, *, first: bool = False
) -> Reading:
    """The reply's one object that has `key`, or with `first` the first of several, as `check` returns it."""
    if not isinstance(text, str):
        raise ValueError(f"a reply is text, not {text!r:.60}")
    if len(text) > REPLY_LIMIT or len(text.encode(errors="replace")) > REPLY_LIMIT:
        raise ValueError(f"the reply is over the limit of {REPLY_LIMIT / 1e6:g} MB")
    keys = (key,) if isinstance(key, str) else key
    objects, reasoned = _scan(text, keys)
    sources = {text[found.start : found.end]: found for found in (objects[:1] if first else objects)}
    if not sources:
        raise _NoObject(f'the reply has no JSON object with "{keys[0]}"')
    if len(sources) > _MOST_OBJECTS:
        raise ValueError(f"the reply has {len(sources)} actions; give exactly one")

    loaded = [_load(source, found, keys) for source, found in sources.items()]
    answers = [each for each in loaded if not any(_PLACEHOLDER.fullmatch(str(each.value.get(it))) for it in keys)]
    answers = answers or loaded
    values = [check(reading.value) for reading in answers]
    if any(_without_remarks(value) != _without_remarks(values[0]) for value in values):
        raise ValueError("the reply has several different actions; give exactly one")
    repairs = {
        FIRST_CALL: first and len(objects) > 1,
        "dropped reasoning": reasoned,
        "dropped surrounding text": text.strip() not in sources,
        "normalised the action": values[-1] != answers[-1].value,
    }
    return Reading(values[-1], (*answers[-1].repairs, *(repair for repair, made in repairs.items() if made)))


def _without_remarks(value: Json) -> Json:
    return {name: part for name, part in value.items() if name not in REMARKS}


def _scan(text: str, keys: tuple[str, ...]) -> tuple[list[_Object], bool]:
    """In one pass: the outermost whole objects with one of `keys` after all reasoning, and whether there was any."""
    found: list[_Object] = []
    unclosed: list[_Object] = []
    thinking = reasoned = False
    at, previous, bare = 0, "", list[str]()  # `bare` is the unquoted value being read
    while token := (_THOUGHT_TOKEN if thinking else _OBJECT_TOKEN if unclosed else _PROSE_TOKEN).search(text, at):
        at, word = token.end(), token[0]
        if token.lastgroup in ("think", "answer"):
            if token.lastgroup == "answer" and not thinking:
                found = []  # the opening tag was in the prompt's template, so all before this was reasoning
            thinking, reasoned, unclosed = token.lastgroup == "think", True, []
            continue
        if token.lastgroup == "comment":
            continue
        # Elsewhere a quotation mark is an apostrophe, or prose that happens to follow a brace.
        may_quote = previous in "{[(,:" or (unclosed and unclosed[-1].keys and text[token.start() - 1].isspace())
        string = _STRING.match(text, token.start()) if word in "\"'“" and may_quote else None
        if string or word in "{}[](),:":
            if unclosed and not _PLAIN_VALUE.fullmatch("".join(bare)):
                unclosed[-1].arithmetic = "".join(bare)
            bare = []
        else:
            bare.append(f" {word}" if token.lastgroup == "word" and previous.isalnum() else word)
        if string:
            at, word = string.end(), string[0]
        elif word == "{":
            unclosed.append(_Object(token.start()))
            if len(unclosed) > _DEEPEST:
                raise ValueError(_TOO_DEEP)
        elif word == ":":
            _note_key(unclosed[-1], plain_name(previous.strip("\"'“”")), keys)
        elif word == "}":
            _close(unclosed, found, at)
        previous = word

    if thinking:
        raise ValueError("the reply ends inside its reasoning; finish it, then give the action")
    if any(each.wanted for each in unclosed):
        raise ValueError("the reply's JSON object is cut off; close every brace")
    return found, reasoned


def _note_key(current: _Object, name: str, keys: tuple[str, ...]) -> None:
    if name in current.keys:
        current.repeated = name
    current.keys.add(name)
    current.last_key = name
    current.wanted |= name in keys


def _close(unclosed: list[_Object], found: list[_Object], end: int) -> None:
    closed = unclosed.pop()
    closed.end = end
    if closed.wanted:
        while found and found[-1].start > closed.start:
            found.pop()
        found.append(closed)
    if unclosed:
        outer = unclosed[-1]
        outer.wanted |= closed.wanted and outer.last_key == "action"
        outer.repeated, outer.arithmetic = outer.repeated or closed.repeated, outer.arithmetic or closed.arithmetic


def _load(source: str, found: _Object, keys: tuple[str, ...]) -> Reading:
    if found.repeated:
        raise ValueError(f"the key {found.repeated!r:.60} is given twice")
    try:
        try:
            value, repairs = json.loads(source, strict=False), tuple[str, ...]()
        except ValueError as error:
            if found.arithmetic:
                raise ValueError(f"{found.arithmetic!r:.60} is not a plain number; write the result") from None
            if len(source) > _REPAIR_LIMIT:
                raise ValueError(f"the reply's object is not valid JSON: {error}") from None
            value, repairs = json_repair.loads(source, skip_json_loads=True), ("repaired the JSON",)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    fields = fields_of("the action", value)
    if fields.keys().isdisjoint(keys) and isinstance(fields.get("action"), dict):
        inner = fields_of("the action", fields.pop("action"))
        fields = {name: fields[name] for name in REMARKS if name in fields} | inner
    if isinstance(fields.get("parameters"), str):
        fields["parameters"] = _decoded(fields["parameters"])
    return Reading(fields, repairs)
