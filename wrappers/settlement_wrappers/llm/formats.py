"""The reply formats: what the model is told to write, the schema that holds it to that, and reading what it wrote."""

from functools import partial
from typing import NamedTuple

from settlement_env import Action, AgentState, Config, Position
from settlement_env.text import from_json, rulebook, turn_prompt
from settlement_env.text.actions import (
    CALL,
    PARAMETERS,
    SELECTORS,
    Grammar,
    Json,
    as_position,
    canonical,
    fields_of,
    grammar_of,
    one_of,
    plain_name,
    remarks_in,
)
from settlement_env.text.prompt import legal_menu
from settlement_env.text.replies import Reading, read_reply
from settlement_env.text.words import quoted

from .settings import ReplyFormat

NOTE_LIMIT = 400  # characters

_EXAMPLES = {
    "plain": '"action_type": "move", "parameters": {"direction": "north"}',
    "schema": '"action": {"action_type": "move", "parameters": {"direction": "north"}}',
    "menu": '"choice": "the name of one valid action"',
}
_GO_TO = (
    "You may also use the action_type go_to {position}: you then walk to or beside it, a move a turn, until you "
    "arrive or something happens."
)


class Decision(NamedTuple):
    action: Action | None  # None for a go_to
    destination: Position | None
    said: Json  # the reply's object, in canonical form
    repairs: tuple[str, ...]

    @property
    def note(self) -> str | None:
        """The new private note. An empty one keeps the old, since a strict schema makes the model write one."""
        return self.said.get("note", "").strip()[:NOTE_LIMIT] or None


class Format(NamedTuple):
    name: ReplyFormat
    go_to: bool = False

    def system_prompt(self, config: Config) -> str:
        lines = [
            "# Reply",
            "Reply with exactly one JSON object:",
            f'{{"reasoning": "brief", {_EXAMPLES[self.name]}, "note": ""}}',
            f"A note is private, up to {NOTE_LIMIT} characters, and shown to you each turn until you write another.",
            *[_GO_TO] * self.go_to,
        ]
        return rulebook(config, "\n".join(lines))

    def prompt(self, state: AgentState, note: str, remark: str = "") -> str:
        """`remark` adds to the last outcome what the engine does not know of it."""
        turn = f"{turn_prompt(state, menu=self.name == 'menu')} {remark}".rstrip()
        return f"{turn}\n\n# Your note\n{quoted(note)}" if note else turn

    def response_format(self, state: AgentState) -> Json | None:
        if self.name == "plain":
            return None
        if self.name == "menu":
            decision = {"choice": _among(*legal_menu(state))}
        else:
            decision = {"action": {"anyOf": _action_schemas(grammar_of(state.config), self.go_to)}}
        schema = _object(reasoning=_TEXT, **decision, note=_TEXT)
        return {"type": "json_schema", "json_schema": {"name": "turn", "strict": True, "schema": schema}}

    def read(self, reply: str, state: AgentState) -> Decision:
        """Raises a `ValueError` that the model can act on."""
        if self.name == "menu":
            return _read_choice(reply, legal_menu(state))
        check = partial(_canonical_or_go_to if self.go_to else canonical, config=state.config)
        said, repairs = read_reply(reply, check=check)
        if said["action_type"] == "go_to":
            return Decision(None, tuple(said["parameters"]["position"]), said, repairs)
        return Decision(from_json(said, state), None, said, repairs)


def why_it_waited(error: str) -> str:
    """A remark for the prompt after a turn lost to a bad reply."""
    return f"That was because your reply could not be used: {error}."


def _canonical_or_go_to(action: Json, config: Config) -> Json:
    if plain_name(action.get("action_type")) != "go_to":
        return canonical(action, config)
    given = action | fields_of("parameters", action.get("parameters", {}))
    position = as_position("position", given.get("position"))
    return {"action_type": "go_to", "parameters": {"position": position}, **remarks_in(given)}


def _read_choice(reply: str, menu: dict[str, Action]) -> Decision:
    def chosen(fields: Json) -> Json:
        try:
            return {"choice": one_of("choice", fields.get("choice"), choices=menu), **remarks_in(fields)}
        except ValueError:
            raise ValueError(f"{fields.get('choice')!r:.60} is not valid now; choose from {', '.join(menu)}") from None

    bare = plain_name(reply.strip("`\"'*. \r\n")) if isinstance(reply, str) and len(reply) < 100 else ""
    said, repairs = (
        Reading({"choice": bare}, ("took a bare name",)) if bare in menu else read_reply(reply, "choice", chosen)
    )
    return Decision(menu[said["choice"]], None, said, repairs)


def _object(**fields: Json) -> Json:
    """A strict schema requires every field, and allows no other."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _among(*names: str) -> Json:
    return {"type": "string", "enum": list(names)}


_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}
# A position is an object, since not every server can fix the length of an array.
_POSITION = _object(x=_WHOLE, y=_WHOLE)


def _action_schemas(grammar: Grammar, go_to: bool) -> list[Json]:
    goods = _object(**dict.fromkeys(grammar.goods, _WHOLE))
    fields = {"position": _POSITION, "partner": _WHOLE, "give": goods, "take": goods, "message": _TEXT}
    schemas = [_object(action_type=_among("go_to"), parameters=_object(position=_POSITION))] * go_to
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
        schemas.append(
            _object(action_type=_among(action_type), parameters={"anyOf": shapes} if shapes[1:] else shapes[0])
        )
    return schemas
