"""Actions and their outcomes as sentences."""

import json

from ..engine.data.kinds import ILLEGAL, OUTCOMES
from ..runtime.action import Action, Goods, Position
from ..runtime.history import Report
from .actions import amounts

# By verb: what the agent set out to do, and what it did.
_PHRASES = {
    "wait": ("wait", "waited", ""),
    "move": ("move", "moved", "{kind}"),
    "gather": ("gather", "gathered", "{gathered} at {place}"),
    "build": ("build", "built", "a {kind} at {place}"),
    "trade": ("trade", "traded", "{give} to agent {partner} for {take}"),
    "gift": ("give", "gave", "{give} to agent {partner}"),
    "offer": ("offer", "offered", "{give} to agent {partner} for {take}"),
    "communicate": ("send", "sent", "agent {partner} a {kind} message"),
    "store": ("store", "stored", "{give} at {place}"),
    "retrieve": ("retrieve", "retrieved", "{take} from {place}"),
    "house_rest": ("rest", "rested", "in the building at {place}"),
    "maintain": ("repair", "repaired", "the building at {place}"),
    "specialize": ("specialize", "specialized", "as {kind}"),
    "train": ("train", "trained", "with {mentor}"),
    "collaborate": ("collaborate", "collaborated", "with agent {partner}"),
    "rest": ("rest", "rested", ""),
    "plan": ("plan", "planned", "for tomorrow"),
    "scout": ("scout", "scouted", ""),
}


def outcome(report: Report) -> str:
    """How an action went, told to the agent who took it."""
    action = report.action
    if not report.success:
        verdict = "Illegal" if report.outcome == OUTCOMES[ILLEGAL] else "Refused"
        return f"{verdict}: you could not {intention(action)}, because {report.reason.sentence}."
    verb, moved = _verb(action), tuple(map(abs, report.moved))
    if verb == "trade" and not any(moved):
        verb = "offer"
    elif verb in ("store", "retrieve"):
        action = action._replace(give=moved, take=moved)
    said = f": {quoted(action.message)}" if verb == "communicate" and action.message else "."
    return f"You {_PHRASES[verb][1]}{_details(verb, action, listed(moved), f'agent {action.partner}')}{said}"


def intention(action: Action) -> str:
    """Such as "gather wood at [3, 4]"."""
    verb = _verb(action)
    return _PHRASES[verb][0] + _details(verb, action, action.kind, "a mentor")


def listed(units: Goods) -> str:
    """Such as "5 wood and 2 food"."""
    return " and ".join(f"{count} {resource}" for resource, count in amounts(units).items()) or "nothing"


def place(position: Position) -> str:
    return f"[{position[0]}, {position[1]}]"


def quoted(text: str) -> str:
    """Someone else's words as a JSON string on one line, so that they cannot pass for the game's own."""
    spelt = json.dumps(text, ensure_ascii=False)
    # "<" too, since servers read text such as <|im_end|> as the end of a chat message.
    return "".join(
        "\\u003c" if char == "<" else char if char.isprintable() else json.dumps(char)[1:-1] for char in spelt
    )


def _verb(action: Action) -> str:
    return "gift" if action.verb == "trade" and not any(action.take) else action.verb


def _details(verb: str, action: Action, gathered: str | None, mentor: str) -> str:
    details = _PHRASES[verb][2].format(
        kind=action.kind,
        place=place(action.position) if action.position is not None else "",
        partner=action.partner,
        give=listed(action.give),
        take=listed(action.take),
        gathered=gathered,
        mentor=mentor,
    )
    return f" {details}".rstrip()
