"""What follows the rules in a system prompt: how to read a turn and how to reply, in each version of the prompt."""

from collections.abc import Sequence

from settlement_env import Config
from settlement_env.text.view import legend

from . import errands

NOTE_LIMIT = 400  # characters
_NOTE = f"A note is private, up to {NOTE_LIMIT} characters, and shown to you each turn until you write another."
_MOVE = '"action_type": "move", "parameters": {"direction": "north"}'

# Small models copy whatever stands in for their own words, so the examples hold only a real action.
_THINK = 'Reply with one JSON object. Think in "reasoning", then give'
_REPLIES = {
    "plain": f'{_THINK} the action and any "note". A move is {{{_MOVE}}}.',
    "schema": f'{_THINK} the "action" and any "note". A move is {{{_MOVE}}}.',
    "menu": f'{_THINK} as "choice" one name from Valid actions, and any "note".',
    "tools": "Call exactly one tool. Each is an action_type, and takes its parameters and a note.",
}


def second_version(config: Config, reply_format: str, aids: Sequence[str]) -> str:
    turn = [
        "# Each turn",
        legend(config.table.vocabulary),
        "A building's [x,y] is followed by its stock, as last seen."
        + " Other targets and amounts than those listed are valid too." * (reply_format != "menu"),
    ]
    sections = [turn, _errands(aids), ["# Reply", _REPLIES[reply_format], _NOTE]]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _errands(aids: Sequence[str]) -> list[str]:
    if not aids:
        return []
    lines = [
        "# Errands",
        "These action_types last several turns. They stop, and say why, if someone speaks to you, makes an offer or "
        "calls, or if you run out of water or energy.",
        *(f"- {name} {{{', '.join(errands.PARAMETERS[name])}}}: {errands.MEANINGS[name]}." for name in aids),
    ]
    further = "Any action on a place that is out of reach walks there first. At night an errand rests when it must."
    return lines + [further] * (len(aids) > 1)


def company(readers: Sequence[int] | None, founders: int) -> str:
    """Which seats read the words of a message; None if that is not known."""
    scripts = "programs that notice only a message's type"
    if readers is None:
        return f"Some founders may be {scripts}."
    if len(readers) == founders:
        return "Every founder reads your words."
    who = f"Only agents {', '.join(map(str, readers))}" if len(readers) > 1 else "Only you"
    return f"{who} read words. The others are {scripts}."
