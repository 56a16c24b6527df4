"""What an agent saw, did and was told. The history holds everyone's turns, so this file decides what reaches whom."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..engine.data.kinds import NOBODY, NOTHING, UNSEEN, Event
from ..engine.data.shapes import NEIGHBOR_COUNT, VIEW_RADIUS
from ..runtime.action import Action, Position, Report
from ..runtime.goods import by_name
from ..runtime.history import Happening, Record
from ..runtime.percept import Call, Percept
from .actions import CALL, Json
from .view import ascii_view
from .words import asked_for, done_to_you, listed, outcome, place, said

OBSERVATION, INTERACTION, EVENT = "observation", "interaction", "event"
USED_UP = "You used up"  # at each dawn
_OF_A_PLEDGE = {
    Event.BOUND: "now binds",
    Event.KEPT_PLEDGE: "was kept",
    Event.BROKE_PLEDGE: "was broken, and any stake lost",
    Event.RELEASED: "ended with no loss",
}
_ROUTINE = ("move", "wait", "rest", "house_rest", "plan", "scout")

Fields = tuple[Any, ...]  # of a `Memory`, from its type on


@dataclass(frozen=True)
class Memory:
    seat: int
    record: Record
    type: str
    text: str
    routine: bool = False  # a step, a rest or a sighting: the present state says all that it did
    talked_with: int | None = None  # the other party to a message that had words; NOBODY for a call
    actor: int | None = None  # these two are for an action of its own, or one done to it
    report: Report | None = None
    called_from: str | None = None  # the kind of building, for a call that it heard

    def __str__(self) -> str:
        return f"Turn {self.record.turn}: {self.text}"

    def to_json(self) -> Json:
        position = self.record.position(self.seat)
        return {
            "turn": self.record.turn,
            "type": self.type,
            "text": self.text,
            "position": list(position),
            "local_view": ascii_view(self.record.view(self.seat), position, self.record.codec.vocabulary),
        }


def memories(state: Percept, count: int | None = None) -> list[Memory]:
    """The latest `count`, or all that the agent keeps, oldest first."""
    limit = state.config.memory_limit
    return list(islice(_newest_first(state), min(count or limit, limit)))[::-1]


def messages_received(state: Percept) -> list[Json]:
    """What it was told on the last turn, and so far on this one."""
    recent = (record for record in state._history if record.turn >= state.turn - 1)
    return [message for record in recent for message in _messages(state.seat, record)]


def call_json(call: Call) -> Json:
    return {"building": call.kind, "position": list(call.position), "hands": call.hands, "lacks": by_name(call.lacks)}


def outcome_for(seat: int, record: Record, report: Report) -> str:
    """The outcome of the seat's action, naming the great work that the record shows at its position."""
    action, names = report.action, record.codec.vocabulary
    if not (names.works and report.success and action.position):
        return outcome(report)
    target = action.kind or names.things[_seen_at(seat, record, action.position)[1]]
    return outcome(report, target if target in names.works else None)


def last_outcome(state: Percept) -> str:
    return outcome_for(state.seat, state._history[-1], state.last) if state.last else "You have not acted yet."


def since(state: Percept, turn: int) -> list[Memory]:
    """Those that it has gained since that turn began, oldest first, but for the routine ones."""
    records = (record for record in state._history if record.turn + record.passed_time > turn)
    gained = (Memory(state.seat, record, *fields) for record in records for fields in _remembered(state.seat, record))
    return [memory for memory in gained if not memory.routine]


def _done_to(seat: int, record: Record) -> list[tuple[int, Report]]:
    """Others' actions on the seat. One that failed may have come from anywhere, so it is not noticed."""
    actors = (each.seat for each in record.happenings(seat) if each.event == Event.ACTED and each.seat != seat)
    reports = ((actor, record.report(actor)) for actor in actors)
    return [
        (actor, report)
        for actor, report in reports
        if report.success and report.action.partner == seat and report.action.verb != "fine"
    ]


def _messages(seat: int, record: Record) -> list[Json]:
    received: dict[int, Json] = {
        sender: {"from_id": sender, "type": report.action.kind, "message": report.action.message}
        for sender, report in _done_to(seat, record)
        if report.action.verb == "communicate"
    }
    for happening in record.happenings(seat):
        if happening.event == Event.CALLED and happening.other == seat:
            call, cry = _call(record, happening)
            heard = {"from_id": call.caller, "type": CALL, "message": cry.message}
            received.setdefault(call.caller, heard)["call"] = call_json(call)
    return list(received.values())


def _call(record: Record, heard: Happening) -> tuple[Call, Action]:
    """The call, and the action that made it. Words that were meant for one listener do not carry to the rest."""
    codec, action = record.codec, record.report(heard.seat).action
    lacked = {each.detail: each.x for each in record.happenings(heard.seat) if each.event == Event.LACKED}
    lacks = codec.bundle(lacked.get(good, 0) for good in range(len(codec.no_goods)))
    building = codec.vocabulary.buildings[heard.detail]
    call = Call(heard.seat, record.turn, building, (heard.x, heard.y), lacked[NOBODY], lacks)
    return call, action if action.is_a_call else action._replace(message="")


def _newest_first(state: Percept) -> Iterator[Memory]:
    history, seat = state._history, state.seat
    for index in reversed(range(len(history))):
        record = history[index]
        found = list(_remembered(seat, record))
        is_reset = record.turn == 0 and not record.passed_time and index == 0
        if index or is_reset:
            found += _sightings(seat, record, history[index - 1] if index else None)
        yield from (Memory(seat, record, *memory) for memory in reversed(found))


def _remembered(seat: int, record: Record) -> Iterator[Fields]:
    done_to_me = dict(_done_to(seat, record))
    actors = record.events[:, 0] == Event.ACTED
    # Others' actions are most of the events in a crowded world, so they are dropped as an array.
    concerning = record.events[~actors | np.isin(record.events[:, 1], [seat, *done_to_me])]
    for happening in record._replace(events=concerning).happenings():
        if happening.event != Event.ACTED:
            if memory := _notice(seat, record, happening):
                yield memory
        elif happening.seat == seat:
            report = record.report(seat)
            alone = report.action.partner is None and not report.action.is_a_call
            text, routine = outcome_for(seat, record, report), report.action.verb in _ROUTINE
            listener = NOBODY if report.action.is_a_call else report.action.partner
            yield EVENT if alone else INTERACTION, text, routine, listener if _has_words(report) else None, seat, report
        else:
            other, report = happening.seat, done_to_me[happening.seat]
            text = f"Agent {other} {_what_they_did(report)}"
            yield INTERACTION, text, False, other if _has_words(report) else None, other, report
    names = record.codec.vocabulary
    own = record.happenings(seat) if names.comforts else ()
    if used := {names.goods[each.detail]: each.x for each in own if each.event == Event.ENJOYED}:
        yield EVENT, f"{USED_UP} {listed(used)}."


def _has_words(report: Report) -> bool:
    return report.success and report.action.verb == "communicate" and bool(report.action.message)


def _what_they_did(report: Report) -> str:
    action = report.action
    if action.verb == "communicate":
        return f"sent you a {action.kind} message{said(action)}"
    if action.verb != "trade":
        return f"{done_to_you(action)}."
    if not any(action.take):
        return f"gave you {listed(action.give)}."
    return f"{'traded' if any(report.moved) else 'offered'} you {listed(action.give)} for {listed(action.take)}."


def _notice(seat: int, record: Record, happening: Happening) -> Fields | None:
    event, subject, other, x, y, detail = happening
    mine, where, names = subject == seat, place((x, y)), record.codec.vocabulary
    match event:
        case Event.FILLED_UP if mine:
            return EVENT, f"You can carry no more {names.goods[detail]}."
        case Event.GREW_HUNGRY if mine:
            return EVENT, "You grew hungry."
        case Event.DIED if mine:
            return EVENT, "You died of thirst."
        case Event.DISCOVERED if mine:
            return OBSERVATION, f"You learned where to find {names.landmarks[detail]}: {where}.", True
        case Event.PROMOTED if mine:
            return EVENT, f"Your work raised you to level {detail}."
        case Event.CALLED if other == seat:
            call, cry = _call(record, happening)
            asked = asked_for(call.hands, call.lacks)
            text = f"Agent {subject} called from the {call.kind} at {where} for {asked}{said(cry)}"
            return INTERACTION, text, False, NOBODY if cry.message else None, None, None, call.kind
        case Event.FINED if seat in (subject, other):
            return (
                INTERACTION,
                f"Your fine took {detail} from agent {other}." if mine else f"Agent {subject} fined you {detail}.",
            )
        case Event.TAXED if mine:
            return EVENT, f"The levy took {detail} of your money.", True
        case Event.REWARDED if mine:
            return EVENT, f"Your delivery earned a bounty of {detail}."
        case Event.TRANSFERRED if mine:
            return EVENT, f"The treasury {'gave you' if x > 0 else 'took'} {abs(x)} {names.goods[detail]}."
        case Event.BOUND | Event.KEPT_PLEDGE | Event.BROKE_PLEDGE | Event.RELEASED:
            routine = not mine and event in (Event.BOUND, Event.RELEASED)
            whose = "Your" if mine else f"Agent {subject}'s"
            return EVENT if mine else OBSERVATION, f"{whose} pledge of {detail} {_OF_A_PLEDGE[event]}.", routine
        case Event.FINISHED:  # all know the age, but not where its great work stands
            work = names.buildings[detail]
            at = f" at {where}" if _sees(seat, record, (x, y)) else ""
            return OBSERVATION, f"The {work}{at} was finished, and age {names.works.index(work) + 2} began."
        case Event.EXHAUSTED if mine or _sees(seat, record, (x, y)):
            emptied = f"The {names.goods[detail]} deposit at {where} was emptied for good."
            return EVENT if mine else OBSERVATION, emptied
        case Event.ALLIED | Event.ESTRANGED if seat in (subject, other):
            partner = other if mine else subject
            if _sees(seat, record, record.position(partner)):
                news = "became allies" if event == Event.ALLIED else "are allies no more"
                return INTERACTION, f"You and agent {partner} {news}."
        case Event.REPAIRED if mine and _sees(seat, record, (x, y)) and _sees(seat, record, record.position(other)):
            return INTERACTION, f"Agent {other} repaired your {names.buildings[detail]} at {where}."
        case Event.DIED if _sees(seat, record, (x, y)):
            return OBSERVATION, f"Agent {subject} died at {where}."
        case Event.COLLAPSED if _sees(seat, record, (x, y)):
            return OBSERVATION, f"{'Your' if mine else 'The'} {names.buildings[detail]} at {where} collapsed."
        case Event.SPROUTED if _sees(seat, record, (x, y)):
            return OBSERVATION, f"A {names.goods[detail]} deposit appeared at {where}.", True
    return None


def _sees(seat: int, record: Record, position: Position) -> bool:
    """Judged by the view that the engine gave the agent, so that sight is worked out in one place."""
    return _seen_at(seat, record, position)[0] != UNSEEN


def _seen_at(seat: int, record: Record, position: Position) -> list[int]:
    """The terrain and the thing."""
    x, y = record.position(seat)
    dx, dy = position[0] - x, position[1] - y
    if max(abs(dx), abs(dy)) > VIEW_RADIUS:
        return [UNSEEN, NOTHING]
    return record.view(seat)[VIEW_RADIUS + dy, VIEW_RADIUS + dx, :2].tolist()


def _in_view(seat: int, record: Record) -> list[int]:
    """The living others that the seat saw, nearest first. The dead keep their last position, but have no view."""
    distances = np.abs(record.positions - record.positions[seat]).max(axis=1)
    near = sorted(np.flatnonzero(distances <= VIEW_RADIUS).tolist(), key=distances.__getitem__)
    return [
        other
        for other in near
        if other != seat and record.views[other].any() and _sees(seat, record, record.position(other))
    ]


def _sightings(seat: int, record: Record, before: Record | None) -> list[Fields]:
    known = _in_view(seat, before) if before else []
    new = [other for other in _in_view(seat, record) if other not in known][:NEIGHBOR_COUNT]
    seen = ", ".join(f"agent {other} at {place(record.position(other))}" for other in new)
    return [(OBSERVATION, f"You saw {seen}.", True)] if new else []
