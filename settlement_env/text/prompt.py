"""The prompt: a rulebook and a turn, each made of named sections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ..errors import unknown
from ..runtime.percept import Percept
from ..scenarios.config import Config
from . import civics, job_rules, job_turn, rules, turn
from .formats import how_to_reply
from .turn import Turn

PROMPT_VERSION = 3  # stored with results; raise it when a release changes what a model is sent

Source = TypeVar("Source")
Section = Callable[[Source], str | Iterable[str] | None] | str | None  # its text or its lines, or what makes them


@dataclass(frozen=True)
class Sections:
    """By title: those of the rulebook, written from the `Config`, and those of a turn, written from a `Turn`."""

    rules: Mapping[str, Section[Config]] = field(default_factory=dict)
    turn: Mapping[str, Section[Turn]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for title, section in (*self.rules.items(), *self.turn.items()):
            if not (callable(section) or isinstance(section, str | None)):
                raise ValueError(f"the section {title!r} must be text, a function or None, not {section!r:.60}")

    def changed(self, changes: "Sections") -> "Sections":
        """A known title is replaced in its place, or dropped by None. A new one comes last."""
        for what, ours, theirs in (("rulebook", self.rules, changes.rules), ("turn", self.turn, changes.turn)):
            for title in (title for title, section in theirs.items() if section is None and title not in ours):
                raise ValueError(unknown(f"section of the {what}", title, ours))
        return Sections({**self.rules, **changes.rules}, {**self.turn, **changes.turn})

    def rulebook(self, config: Config, readers: Sequence[int] | None = None) -> str:
        # What differs between episodes comes last, so that a server can cache the rest.
        return _written({**self.rules, "Who reads words": _who_reads(readers, config.num_agents)}, config)

    def turn_prompt(self, now: Turn) -> str:
        if not now.state.alive:
            return f"# State\nYou have died of thirst, agent {now.state.seat}."
        if now.by_jobs and not now.state.deciding:
            ended = now.state.turn >= now.state.config.max_cycles
            return f"# State\nTurn {now.state.turn}. {'The game is over' if ended else 'You have nothing to decide'}."
        return _written(self.turn, now)


_CIVICS = {"Ledger": civics.ledger, "Pledges": civics.pledges, "Treasury": civics.treasury, "Board": civics.board}

SECTIONS = Sections(
    rules={
        "Goal": rules.goal,
        "World": rules.world,
        "Needs": rules.needs,
        "Actions": rules.actions,
        "Buildings": rules.buildings,
        "Comforts": rules.comforts,
        "Great works": rules.great_works,
        "Market": rules.market,
        "Institutions": civics.rules,
        "Trading": rules.trading,
        "Talking": rules.talking,
        "Professions": rules.professions,
        "Regard": rules.regard,
        "Recipes": rules.recipes,
        "Reading a turn": rules.reading,
        "Reply": how_to_reply("plain"),
    },
    turn={
        "State": turn.status,
        "Deadlines": turn.deadlines,
        "Your work": turn.profession,
        "Enjoyment": turn.enjoyment,
        "Great work": turn.great_work,
        **_CIVICS,
        "Prices": turn.prices,
        "Call": turn.call,
        "More rules": turn.more_rules,
        "View": turn.view,
        "Agents in sight": turn.agents,
        "Offers to you": turn.offers,
        "Your buildings": turn.own_buildings,
        "Other buildings in sight": turn.other_buildings,
        "Nearest deposits in sight": turn.deposits,
        "Landmarks": turn.landmarks,
        "Valid actions": turn.valid_actions,
        "Memories": turn.memories,
        "Conversation": turn.conversation,
        "Last outcome": turn.outcome,
        "Your note": turn.note,
    },
)

JOB_SECTIONS = Sections(
    rules={
        "Goal": rules.goal,
        "World": job_rules.world,
        "Needs": job_rules.needs,
        "Jobs": job_rules.jobs,
        "Buildings": rules.buildings,
        "Comforts": rules.comforts,
        "Great works": job_rules.great_works,
        "Market": rules.market,
        "Institutions": civics.rules,
        "Acts beside a job": civics.replying,
        "Trading": job_rules.trading,
        "Talking": job_rules.talking,
        "Professions": rules.professions,
        "Regard": rules.regard,
        "Recipes": rules.recipes,
        "Reading a turn": job_rules.reading,
        "Reply": how_to_reply("plain", by_jobs=True),
    },
    turn={
        "State": job_turn.status,
        "Deadlines": job_turn.deadlines,
        "Your work": turn.profession,
        "Enjoyment": turn.enjoyment,
        "Great work": turn.great_work,
        **_CIVICS,
        "Prices": turn.prices,
        "Call": turn.call,
        "More rules": job_turn.more_rules,
        "Others": job_turn.others,
        "Offers to you": job_turn.offers,
        "Jobs": job_turn.rows,
        "News": job_turn.news,
        "Conversation": turn.conversation,
        "Last outcome": job_turn.outcome,
        "Your note": turn.note,
    },
)


def rulebook(config: Config, reply: str | None = None, *, readers: Sequence[int] | None = None) -> str:
    """The system prompt. `reply` replaces the section on how to reply, and `readers` are the seats that read words."""
    if reply is None:
        return SECTIONS.rulebook(config, readers)
    return f"{SECTIONS.changed(Sections({'Reply': None})).rulebook(config, readers)}\n\n{reply}".rstrip()


def turn_prompt(state: Percept, *, menu: bool = False) -> str:
    """One turn in words. With `menu`, actions are listed by name."""
    return SECTIONS.turn_prompt(Turn(state, menu=menu))


def _written(sections: Mapping[str, Section[Source]], source: Source) -> str:
    """A section with nothing to say is left out."""
    texts = {}
    for title, section in sections.items():
        lines = section(source) if callable(section) else section
        texts[title] = lines if isinstance(lines, str) else "\n".join(lines or ())
    return "\n\n".join(f"# {title}\n{text}" for title, text in texts.items() if text)


def _who_reads(readers: Sequence[int] | None, founders: int) -> str:
    if not readers or founders == 1:
        return ""
    if len(readers) == founders:
        return "Every founder reads your words."
    who = f"Only agents {', '.join(map(str, readers))}" if len(readers) > 1 else "Only you"
    return f"{who} read words. The others are programs."
