"""The sections of a prompt that differ in play by jobs. They hold no map, and the news comes as a digest."""

from collections import Counter

from ..jobs.menu import Ending, Kind
from ..runtime.goods import Goods, by_name
from ..runtime.job import Job, JobReport, job_codec_of
from ..runtime.percept import Percept
from . import job_rules, turn
from .memories import last_outcome
from .rules import Lines
from .turn import Turn
from .words import counted, itemised, joined, listed, place

_MOST_NEWS, _MOST_KNOWN, _MOST_LOADS = 6, 12, 2
_SOCIAL = ("trade", "train", "collaborate")


def status(now: Turn) -> Lines:
    state = now.state
    yield f"Turn {state.turn}, {state.config.max_cycles - state.turn} left."
    yield f"You are agent {state.seat} at {place(state.position)}: {turn.calling(state)}."
    yield f"You carry {itemised(state.inventory)}."
    if "hungry" in state.effects:
        yield "You are hungry."
    yield turn.prosperity(now)


def deadlines(now: Turn) -> Lines:
    state = now.state
    if not by_name(state.inventory).get("water"):
        yield from turn.thirst(now)
    if state.config.table.comforts:
        yield from turn.next_dawn(now)
    yield from turn.lapses(now)


def more_rules(now: Turn) -> Lines:
    return turn.further_rules(now, job_rules.GREAT_WORKS)


def others(now: Turn) -> Lines:
    """Those whom it saw at its decisions."""
    state, callings = now.state, dict[str, list[int]]()
    for seat, profession in sorted(list(now.diary.met.items())[-_MOST_KNOWN:]):
        callings.setdefault(profession or "no profession", []).append(seat)
    if callings:
        yield f"When last seen: {'; '.join(f'{_seats(seats)}, {name}' for name, seats in callings.items())}."
    if state.agents:
        yield f"In sight: {_seats(sorted(other.seat for other in state.agents[:_MOST_KNOWN]))}."
    for other in [other for other in state.agents if other.inventory is not None][:_MOST_LOADS]:
        yield f"Agent {other.seat} carries {itemised(other.inventory or ())}."


def offers(now: Turn) -> Lines:
    state = now.state
    standing = [(maker, offer) for maker, offer in now.diary.offers.items() if maker != state.seat]
    for maker, (trade, last_turn) in standing[-_MOST_KNOWN:] if "decline" in state.jobs else ():
        terms = f"{listed(trade.give)} for your {listed(trade.take)}"
        yield f"Agent {maker} offers you {terms}. It lapses after turn {last_turn}."


def rows(now: Turn) -> Lines:
    """A line for each kind of job."""
    state, lines = now.state, dict[Kind, list[str]]()
    entries, explained = job_codec_of(state.config.table.vocabulary).entries, job_rules.kinds_that_matter(state.config)
    for name in state.jobs:
        kind = entries[name].kind
        if kind in explained and (kind != Kind.BUILD or now.explains(name.removeprefix("build_"))):
            lines.setdefault(kind, []).append(row_in_words(state, name))
    yield from map("; ".join, lines.values())


def row_in_words(state: Percept, name: str) -> str:
    row, kind = state.jobs[name], job_codec_of(state.config.table.vocabulary).entries[name].kind
    if kind == Kind.SPECIALIZE:
        return name
    facts = {
        f"needs {counted(row.hands, 'more hand')}": row.hands,
        f"{row.known} known": kind == Kind.BUILD and row.known,
        f"{row.owned} yours": kind == Kind.BUILD and row.owned,
        f"{row.known} in want": kind == Kind.GIVE and row.known,
        f"{row.known} to greet": kind == Kind.GREET,
        "must search": kind in (Kind.FETCH, Kind.DELIVER, Kind.FINISH) and not row.known,
        "price guessed": kind in (Kind.BUY, Kind.SELL) and not row.known,
        f"{row.wear}% worn": row.wear,
        f"failed {counted(row.failed, 'time')}": row.failed,
    }
    told = ", ".join(fact for fact, holds in facts.items() if holds)
    return " ".join(filter(None, [f"{name} {row.turns}t", _changes(row.goods), told and f"({told})"]))


def news(now: Turn) -> Lines:
    """What others did and what befell it. Its own footwork is left out, and words and calls have their sections."""
    greeters, events = set[int](), Counter[str]()
    for memory in now.news:
        action, is_own = memory.report and memory.report.action, memory.actor == memory.seat
        if memory.routine or memory.called_from or memory.talked_with is not None:
            continue
        if action and action.kind == "social" and memory.actor is not None and not is_own:
            greeters.add(memory.actor)
        elif not (action and is_own) or (action.verb in _SOCIAL and not now.by_hand):
            events[memory.text] += 1
    yield from (text if times == 1 else f"{text} ({times} times)" for text, times in list(events.items())[-_MOST_NEWS:])
    if greeters:
        yield f"Greeted by {_seats(sorted(greeters)[:_MOST_KNOWN])}."


def outcome(now: Turn) -> Lines:
    state, report = now.state, now.state.last_job
    told = job_outcome(report, state.turn) if report and not now.by_hand else last_outcome(state)
    yield " ".join([told, *now.remarks])


def job_outcome(report: JobReport, turn: int) -> str:
    name, why = _named(report.job), report.ending.sentence
    if not report.possible:
        return f"{name} was impossible, and cost a turn: {why}."
    how = {Ending.DONE: "was done", Ending.NONE: "went on"}.get(report.ending, "stopped")
    how = "was interrupted" if report.interrupted else how
    cause = "" if report.ending in (Ending.DONE, Ending.NONE) else f": {why}"
    moved = f" It brought {_changes(report.moved)}." if any(report.moved) else ""
    unspoken = " Your message found no listener." if report.unspoken else ""
    return f"{name} {how} after {counted(turn - report.began_on, 'turn')}{cause}.{moved}{unspoken}"


def _named(job: Job) -> str:
    return job.name if job.partner is None else f"{job.name} with agent {job.partner}"


def _changes(goods: Goods) -> str:
    gains_first = sorted(by_name(goods).items(), key=lambda change: change[1] < 0)
    return " ".join(f"{units:+} {good}" for good, units in gains_first)


def _seats(seats: list[int]) -> str:
    return f"{'agents' if seats[1:] else 'agent'} {joined(list(map(str, seats)))}"
