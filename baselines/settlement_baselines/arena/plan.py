"""What a run plays: who sits where, on which seeds."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from settlement_env import Config
from settlement_env.errors import unknown
from settlement_wrappers.llm import LLMSettings
from settlement_wrappers.llm.settings import OF_PLAY

from .entrants import ANCHORS, BACKGROUND, HUMAN, Entrant, background_of
from .identity import digest

MAX_SEEDS = 10_000
COPIES, VISITOR, MAJORITY, MIXED = SEATINGS = ("copies", "visitor", "majority", "mixed")
OVERALL = "overall"  # the mean over the seatings that the anchors play too
_SEATS_PER_STRANGER = 4  # beside a majority
_LONGEST_SLUG = 40


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Episode(NamedTuple):
    seating: str
    seed: int
    players: tuple[str, ...]  # by seat
    seats: dict[str, tuple[int, ...]]  # of each entrant that is scored; the rest are strangers'
    cast: dict[str, Entrant]  # what each of the players is

    @property
    def name(self) -> str:
        """Its files' stem."""
        who = "all" if self.seating == MIXED else slug(next(iter(self.seats)))
        return f"{who}-{self.seating}-{self.seed}"

    @property
    def models(self) -> list[str]:
        """The player of each seat that a language model has, a stranger's too."""
        return [name for name in self.players if self.cast[name].model]


class Plan(Stored):
    """All of a command that can change its results. A folder belongs to one plan."""

    entrants: tuple[str, ...]
    described: dict[str, Entrant] = Field(default_factory=dict)  # those whose label does not say it all
    scenario: str
    config: dict[str, Any]
    drawing: str | None  # a digest of the drawn map
    seeds: int = Field(ge=1, le=MAX_SEEDS)
    first_seed: int = Field(ge=0, lt=2**53)
    seatings: tuple[str, ...]
    background: tuple[str, ...] = BACKGROUND
    timeout: float | None = Field(gt=0, le=86_400)
    llm: dict[str, Any] | None  # the settings that change how a model plays, and the prompt's version
    suite: str | None = None  # of which it is a trial, with its version
    action_mode: str = "turns"  # of the players that can play either way
    versions: dict[str, int] = Field(default_factory=dict)  # of each scripted player

    @field_validator("llm")
    @classmethod
    def _with_defaults(cls, llm: dict[str, Any] | None) -> dict[str, Any] | None:
        return llm and LLMSettings().model_dump(include=set(OF_PLAY)) | llm

    def version_of(self, name: str) -> int:
        return self.versions.get(name, 1)

    @property
    def rules(self) -> dict[str, Any]:
        """Its config, as this release would store it."""
        return Config.model_validate(self.config).model_dump(mode="json")

    def entrant(self, name: str) -> Entrant:
        """What a label, an anchor or a stranger stands for. A suite's anchors and strangers are always the same."""
        entrant = self.described.get(name) or Entrant(player=name)
        return entrant if self.suite and name in (*ANCHORS, *self.background) else entrant.playing_by(self.action_mode)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The members of each."""
        groups: dict[str, list[str]] = {}
        for name in self.entrants:
            if group := self.entrant(name).group:
                groups.setdefault(group, []).append(name)
        return groups

    def members(self, name: str) -> list[str]:
        """A group's members, or else the one entrant."""
        return self.groups.get(name, [name])

    def ranked_as(self, names: Sequence[str]) -> tuple[str, ...]:
        """With each group in place of its members."""
        return tuple(dict.fromkeys(self.entrant(name).group or name for name in names))

    @cached_property
    def rivals(self) -> tuple[str, ...]:
        """Those that are ranked."""
        return self.ranked_as(self.contenders)

    @property
    def contenders(self) -> tuple[str, ...]:
        """The entrants, and the anchors, which are played whether entered or not."""
        return tuple(dict.fromkeys((*self.entrants, *(reversed(ANCHORS) if self.anchored_seatings else ()))))

    @property
    def needs_a_file(self) -> bool:
        """Whether names on a command line are too little to say who plays."""
        if self.suite:  # which names the strangers, and the weights of `ppo`
            return self.described not in ({}, {"ppo": Entrant(player=f"ppo:{self.suite}/{self.scenario}")})
        return bool(self.described) or self.background != background_of(Config.model_validate(self.config))

    @property
    def over_time(self) -> bool:
        """Whether a result is the mean prosperity over the episode, and not the final one."""
        return bool(self.config.get("economy", {}).get("score", {}).get("over_time"))

    @property
    def anchored_seatings(self) -> tuple[str, ...]:
        return tuple(seating for seating in self.seatings if seating != MIXED)

    @cached_property
    def episodes(self) -> list[Episode]:
        """Seed by seed, so that a run that is cut short still has whole seeds to compare."""
        return [
            self._episode(seating, seed, group)
            for seed in range(self.first_seed, self.first_seed + self.seeds)
            for seating in self.seatings
            for group in ([self.entrants] if seating == MIXED else [(name,) for name in self.contenders])
        ]

    def strangers(self, seating: str) -> list[str]:
        founders = self.config["num_agents"]
        count = {VISITOR: founders - 1, MAJORITY: max(1, founders // _SEATS_PER_STRANGER)}.get(seating, 0)
        return list(islice(cycle(self.background), count))

    def _episode(self, seating: str, seed: int, group: tuple[str, ...]) -> Episode:
        founders, strangers = self.config["num_agents"], self.strangers(seating)
        # The deal starts one entrant later on each seed, so that seats left over go to each in turn.
        dealt = [group[(place + seed) % len(group)] for place in range(founders - len(strangers))]
        shift = 0 if seating == MIXED or self.suite else seed
        places = [(seat - shift) % founders for seat in range(founders)]
        players = tuple((dealt + strangers)[place] for place in places)
        scored = [seat for seat, place in enumerate(places) if place < len(dealt)]
        seats = {name: tuple(seat for seat in scored if players[seat] == name) for name in group}
        return Episode(seating, seed, players, seats, {name: self.cast[name] for name in sorted(set(players))})

    @cached_property
    def cast(self) -> dict[str, Entrant]:
        """Everyone who may be seated."""
        return {name: self.entrant(name) for name in (*self.contenders, *self.background)}


def differing(
    one: Mapping[str, Any], other: Mapping[str, Any], ordered: bool = False
) -> Iterator[tuple[str, str, str]]:
    """The name of each field that differs, however deep, and its two values.

    In an economy the order counts too, since it gives the ids and the ages.
    """
    for name in {**one, **other}:
        first, second = one.get(name), other.get(name)
        if isinstance(first, dict) and isinstance(second, dict):
            moved = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
            if ordered and moved and first.keys() == second.keys():
                ours, theirs = zip(*moved, strict=True)
                yield f"the order of {name}", json.dumps(ours), json.dumps(theirs)
            yield from differing(first, second, ordered or name == "economy")
        elif first != second:
            yield name, json.dumps(first), json.dumps(second)


def other_versions(one: Plan, other: Plan) -> Iterator[tuple[str, int, int]]:
    """Each player that both have, in two versions."""
    for name in (name for name in one.cast if name in other.cast):
        ours, theirs = one.version_of(name), other.version_of(name)
        if ours != theirs and one.entrant(name).player == other.entrant(name).player:
            yield name, ours, theirs


def checked_seatings(given: str | Sequence[str] | None, entrants: Sequence[str], founders: int) -> tuple[str, ...]:
    """Those asked for or, by default, all that the scenario has room for. `entrants` holds each one's player."""
    obstacles = {
        VISITOR: founders < 2 and "at least 2 agents",
        MAJORITY: founders < 3 and "at least 3 agents",
        MIXED: not 2 <= len(entrants) <= founders and "at least 2 entrants, and a seat for each",
    }
    if given is None:
        asked = [seating for seating in SEATINGS if not obstacles.get(seating)]
    else:
        asked = (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()
    for seating in asked or [""]:
        if seating not in SEATINGS:
            raise ValueError(unknown("seating", seating, SEATINGS))
        if obstacle := obstacles.get(seating):
            raise ValueError(f"the seating {seating} needs {obstacle}")
    if HUMAN in entrants and founders > 1 and set(asked) != {VISITOR}:
        raise ValueError(f"{HUMAN} can take only one seat, so set the seatings to {VISITOR}")
    return tuple(seating for seating in SEATINGS if seating in asked)


def slug(name: str) -> str:
    """Safe as part of a file's name or a link, and different for different names."""
    if name.isascii() and name.isalpha() and name.islower():
        return name
    words = "_".join(re.findall("[a-z0-9]+", name.lower()))[-_LONGEST_SLUG:]
    return f"{words}_{digest([name.encode()])[:6]}"
