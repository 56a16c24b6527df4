"""The game as JSON and words: actions, replies, states, memories and the rulebook. docs/text.md describes them."""

from .actions import from_json, to_json
from .loop import agent_state, to_action
from .prompt import JOB_SECTIONS, PROMPT_VERSION, SECTIONS, Sections, rulebook, turn_prompt
from .replies import parse_reply
from .turn import Turn

__all__ = [
    "JOB_SECTIONS",
    "PROMPT_VERSION",
    "SECTIONS",
    "Sections",
    "Turn",
    "agent_state",
    "from_json",
    "parse_reply",
    "rulebook",
    "to_action",
    "to_json",
    "turn_prompt",
]
