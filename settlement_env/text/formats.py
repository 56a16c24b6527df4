"""The reply formats: what the model is told to write, and reading what it wrote."""

from collections.abc import Collection
from typing import Literal

from .actions import Json, one_of, plain_name, remarks_in
from .replies import Reading, read_reply

ReplyFormat = Literal["plain", "schema", "tools", "menu"]
NOTE_LIMIT = 400  # characters

# Small models copy whatever stands in for their own words, so the examples hold only a real action.
_MOVE = '{"action_type": "move", "parameters": {"direction": "north"}}'
_THINK = 'Reply with one JSON object. Think in "reasoning", then give'
_REPLIES = {
    "plain": f'{_THINK} the action and any "note". A move is {_MOVE}.',
    "schema": f'{_THINK} the "action" and any "note". A move is {_MOVE}.',
    "menu": f'{_THINK} as "choice" one name from Valid actions, and any "note".',
    "tools": "Call exactly one tool. Each is an action_type, and takes its parameters and a note.",
}
_JOB_REPLIES = {
    "plain": f'{_THINK} the "job", any details, and any "note". The shortest is {{"job": "explore"}}.',
    "schema": f'{_THINK} as "action" the "job", with null for each detail that you leave to it, and any "note".',
    "menu": f'{_THINK} as "choice" one name from Jobs, and any "note". You can give no details or message.',
    "tools": "Call the tool exactly once, with the job, any details, and any note.",
}
_DETAILS = 'An amount is a whole number, a partner or a listener is an agent\'s number, and goods are like {"wood": 5}.'
_EXAMPLES = "Valid actions gives examples that are legal now. Other targets and amounts that the rules allow are too."
_NOTE = (
    "You are not shown your earlier replies, so keep your plans in the note. It is private, holds up to "
    f"{NOTE_LIMIT} characters, and is shown to you each turn until you write another."
)


def how_to_reply(reply_format: ReplyFormat, *, by_jobs: bool = False) -> str:
    if by_jobs:
        return "\n".join([_JOB_REPLIES[reply_format], *([] if reply_format == "menu" else [_DETAILS]), _NOTE])
    return "\n".join([*([] if reply_format == "menu" else [_EXAMPLES]), _REPLIES[reply_format], _NOTE])


def how_to_retry(reply_format: ReplyFormat, error: str) -> str:
    form = "tool call" if reply_format == "tools" else "JSON object"
    return f"That reply cannot be used: {error}. Reply again, with one {form}."


def read_choice(reply: str, menu: Collection[str]) -> Reading:
    """Raises a `ValueError` that the model can act on."""

    def chosen(fields: Json) -> Json:
        try:
            return {"choice": one_of("choice", fields.get("choice"), choices=menu), **remarks_in(fields)}
        except ValueError:
            raise ValueError(f"{fields.get('choice')!r:.60} is not valid now; choose from {', '.join(menu)}") from None

    bare = plain_name(reply.strip("`\"'*. \r\n")) if isinstance(reply, str) and len(reply) < 100 else ""
    return Reading({"choice": bare}, ("took a bare name",)) if bare in menu else read_reply(reply, "choice", chosen)
