"""Finding the one action in a model's reply. Slips of form are forgiven; nothing is ever guessed."""

import json
import re
from collections.abc import Callable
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
    return read_reply(text, check=partial(canonical, config=config)).value


def read_reply(text: str, key: str = "action_type", check: Callable[[Json], Json] = canonical) -> Reading:
    """The reply's one object that has `key`, as `check` returns it."""
    if not isinstance(text, str):
        raise ValueError(f"a reply is text, not {text!r:.60}")
    if len(text) > REPLY_LIMIT or len(text.encode(errors="replace")) > REPLY_LIMIT:
        raise ValueError(f"the reply is over the limit of {REPLY_LIMIT / 1e6:g} MB")
    objects, reasoned = _scan(text, key)
    sources = {text[found.start : found.end]: found for found in objects}
    if not sources:
        raise ValueError(f'the reply has no JSON object with "{key}"')
    if len(sources) > _MOST_OBJECTS:
        raise ValueError(f"the reply has {len(sources)} actions; give exactly one")

    loaded = [_load(source, found, key) for source, found in sources.items()]
    answers = [reading for reading in loaded if not re.fullmatch(r"<[^>]*>", str(reading.value.get(key)))] or loaded
    values = [check(reading.value) for reading in answers]
    if any(_without_remarks(value) != _without_remarks(values[0]) for value in values):
        raise ValueError("the reply has several different actions; give exactly one")
    repairs = {
        "dropped reasoning": reasoned,
        "dropped surrounding text": text.strip() not in sources,
        "normalised the action": values[-1] != answers[-1].value,
    }
    return Reading(values[-1], (*answers[-1].repairs, *(repair for repair, made in repairs.items() if made)))


def _without_remarks(value: Json) -> Json:
    return {name: part for name, part in value.items() if name not in REMARKS}


def _scan(text: str, key: str) -> tuple[list[_Object], bool]:
    """In one pass: the outermost whole objects that have `key` after all reasoning, and whether there was any."""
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
            bare.append(" " * (token.lastgroup == "word" and previous.isalnum()) + word)
        if string:
            at, word = string.end(), string[0]
        elif word == "{":
            unclosed.append(_Object(token.start()))
            if len(unclosed) > _DEEPEST:
                raise ValueError(_TOO_DEEP)
        elif word == ":":
            _note_key(unclosed[-1], plain_name(previous.strip("\"'“”")), key)
        elif word == "}":
            _close(unclosed, found, at)
        previous = word

    if thinking:
        raise ValueError("the reply ends inside its reasoning; finish it, then give the action")
    if any(each.wanted for each in unclosed):
        raise ValueError("the reply's JSON object is cut off; close every brace")
    return found, reasoned


def _note_key(current: _Object, name: str, key: str) -> None:
    if name in current.keys:
        current.repeated = name
    current.keys.add(name)
    current.last_key = name
    current.wanted |= name == key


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


def _load(source: str, found: _Object, key: str) -> Reading:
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
    if key not in fields and isinstance(fields.get("action"), dict):
        inner = fields_of("the action", fields.pop("action"))
        fields = {name: fields[name] for name in REMARKS if name in fields} | inner
    return Reading(fields, repairs)
