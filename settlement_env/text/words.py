"""Actions and their outcomes as sentences."""

import json

from ..engine.data.kinds import ILLEGAL, OUTCOMES
from ..engine.data.verbs import VERBS
from ..runtime.action import Action, Position, Report
from ..runtime.goods import GivenGoods, by_name

# By verb: what the agent set out to do, what it did, and the details. Two kinds of trade have their own.
_PHRASES = {name: verb.about.words.split("/") for name, verb in VERBS.items()} | {
    "gift": ["give", "gave", "{give} to agent {partner}"],
    "offer": ["offer", "offered", "{give} to agent {partner} for {take}"],
}


def outcome(report: Report) -> str:
    """How an action went, told to the agent who took it."""
    action = report.action
    if not report.success:
        verdict = "Illegal" if report.outcome == OUTCOMES[ILLEGAL] else "Refused"
        return f"{verdict}: you could not {intention(action)}, because {report.reason.sentence}."
    verb, moved = _verb(action), {good: abs(units) for good, units in by_name(report.moved).items()}
    if verb == "trade" and not moved:
        verb = "offer"
    elif verb in ("store", "retrieve"):
        action = action._replace(give=moved, take=moved)
    made = _made(by_name(report.moved)) if verb == "work" else ""
    said = f": {quoted(action.message)}" if verb == "communicate" and action.message else "."
    return f"You {_PHRASES[verb][1]}{_details(verb, action, listed(moved), f'agent {action.partner}', made)}{said}"


def intention(action: Action) -> str:
    """Such as "gather wood at [3, 4]"."""
    verb = _verb(action)
    return _PHRASES[verb][0] + _details(verb, action, action.kind, "a mentor")


def listed(units: GivenGoods) -> str:
    """Such as "5 wood and 2 food"."""
    return " and ".join(f"{count} {resource}" for resource, count in by_name(units).items()) or "nothing"


def place(position: Position) -> str:
    return f"[{position[0]}, {position[1]}]"


def quoted(text: str) -> str:
    """Someone else's words as a JSON string on one line, so that they cannot pass for the game's own."""
    spelt = json.dumps(text, ensure_ascii=False)
    # "<" too, since servers read text such as <|im_end|> as the end of a chat message.
    return "".join(
        "\\u003c" if char == "<" else char if char.isprintable() else json.dumps(char)[1:-1] for char in spelt
    )


def _made(moved: dict[str, int]) -> str:
    used, made = ({good: sign * units for good, units in moved.items() if sign * units > 0} for sign in (-1, 1))
    return f", making {listed(made)}" + (f" from {listed(used)}" if used else "")


def _verb(action: Action) -> str:
    return "gift" if action.verb == "trade" and not by_name(action.take) else action.verb


def _details(verb: str, action: Action, gathered: str | None, mentor: str, made: str = "") -> str:
    details = _PHRASES[verb][2].format(
        kind=action.kind,
        place=place(action.position) if action.position is not None else "",
        partner=action.partner,
        give=listed(action.give),
        take=listed(action.take),
        gathered=gathered,
        mentor=mentor,
        made=made,
    )
    return f" {details}".rstrip()
