"""Actions and their outcomes as sentences."""

import json
from collections.abc import Sequence

from ..engine.data.kinds import ILLEGAL, OUTCOMES
from ..engine.data.reasons import Reason
from ..engine.data.verbs import VERBS
from ..runtime.action import Action, Position, Report
from ..runtime.goods import GivenGoods, by_name

# By verb: what the agent set out to do, what it did, and the details. Some uses of a verb have their own.
_PHRASES = {name: verb.about.words.split("/") for name, verb in VERBS.items()} | {
    "gift": ["give", "gave", "{give} to agent {partner}"],
    "offer": ["offer", "offered", "{give} to agent {partner} for {take}"],
    "sale": ["sell", "sold", "{give}{price} at the market at {place}"],
    "purchase": ["buy", "bought", "{take}{price} at the market at {place}"],
    "call": ["call", "called", "for help"],
}
AT_A_GREAT_WORK = {
    "build": "You laid out the site of the {work} at {place}.",
    "store": "You delivered {moved} to the {work} at {place}.",
    "work": "You helped finish the {work} at {place}.",
}


def outcome(report: Report, great_work: str | None = None) -> str:
    """How an action went, told to the agent who took it. `great_work` is the one at its position, if any."""
    action = report.action
    if not report.success:
        verdict = "Illegal" if report.outcome == OUTCOMES[ILLEGAL] else "Refused"
        return f"{verdict}: you could not {intention(action)}, because {because(action, report.reason)}."
    changes = by_name(report.moved)
    verb, moved = _verb(action), {good: abs(units) for good, units in changes.items()}
    if verb == "store":  # a delivery may bring money too
        moved = {good: -units for good, units in changes.items() if units < 0}
    if great_work and verb in AT_A_GREAT_WORK and action.position:
        return AT_A_GREAT_WORK[verb].format(work=great_work, moved=listed(moved), place=place(action.position))
    lost, gained = ({good: moved[good] for good in moved if sign * changes[good] > 0} for sign in (-1, 1))
    if verb == "trade" and not moved:
        verb = "offer"
    elif verb in ("store", "retrieve"):
        action = action._replace(give=moved, take=moved)
    elif action.verb == "market":
        action = action._replace(give=lost, take=gained)
    made = (f", making {listed(gained)}" if moved else "") + (f" from {listed(lost)}" if lost else "")
    price = gained if verb == "sale" else lost
    details = _details(verb, action, listed(moved), f"agent {action.partner}", made, price)
    return f"You {_PHRASES[verb][1]}{details}{said(action)}"


def intention(action: Action, price: GivenGoods = ()) -> str:
    """Such as "gather wood at [3, 4]". `price` is the money in a sale or a purchase, if that is known."""
    verb = _verb(action)
    return _PHRASES[verb][0] + _details(verb, action, action.kind, "a mentor", "", price)


def because(action: Action, reason: Reason) -> str:
    """The reason's sentence. To the engine, a call from the wrong place is a message that lacks a partner."""
    if action.is_a_call and reason == Reason.NO_PARTNER:
        return "there is no site or workshop beside you to call for"
    return reason.sentence


def done_to_you(action: Action) -> str:
    """Such as "trained with you", for the action's partner."""
    details = _details(action.verb, action, action.kind, "you", "", ())
    return _PHRASES[action.verb][1] + details.replace(f"agent {action.partner}", "you")


def said(action: Action) -> str:
    """The end of a sentence about an action: any words that it sent."""
    return f": {quoted(action.message)}" if action.verb in ("communicate", "post") and action.message else "."


def asked_for(hands: int, goods: GivenGoods) -> str:
    """What a call asks for, such as "2 hands and 5 wood"."""
    crew = [counted(hands, "hand")] if hands else []
    return " and ".join([*crew, listed(goods)] if by_name(goods) else crew) or "help"


def listed(units: GivenGoods) -> str:
    """Such as "5 wood and 2 food"."""
    return " and ".join(f"{count} {resource}" for resource, count in by_name(units).items()) or "nothing"


def itemised(units: GivenGoods) -> str:
    """Such as "5 wood, 2 food"."""
    return listed(units).replace(" and ", ", ")


def joined(parts: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def every(turns: int) -> str:
    return "every turn" if turns == 1 else f"every {turns} turns"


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
    if action.verb == "market" and not (by_name(action.give) and by_name(action.take)):
        return "purchase" if by_name(action.take) else "sale"
    if action.verb == "trade" and not by_name(action.take):
        return "gift"
    return "call" if action.is_a_call else action.verb


def _terms(action: Action) -> str:
    amount, stake, days, total = action.terms
    if action.verb != "pledge":
        return f", paying {amount}" if action.verb == "fine" else f"for a levy of {amount}%"
    condition = f", if others pledge {total}" if total else ""
    return f"{counted(amount, 'unit')} within {counted(days, 'dawn')}, staking {stake}{condition}"


def _details(verb: str, action: Action, gathered: str | None, mentor: str, made: str, price: GivenGoods) -> str:
    details = _PHRASES[verb][2].format(
        kind=action.kind,
        place=place(action.position) if action.position is not None else "",
        partner=action.partner,
        give=listed(action.give),
        take=listed(action.take),
        gathered=gathered,
        mentor=mentor,
        made=made,
        terms=_terms(action),
        price=f" for {listed(price)}" if price else "",
    )
    return f" {details}".rstrip()
