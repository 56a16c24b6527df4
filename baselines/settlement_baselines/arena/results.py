"""The stored format of a run's results: `results.json`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from settlement_env.errors import in_one_line

from ..stats import Estimate
from .plan import OVERALL, Plan, Stored

FORMAT, VERSION = "settlement-arena", 2
VERSIONS = range(1, VERSION + 1)  # each only adds fields to the last
OVERVIEW_FORMAT = f"{FORMAT}-overview"
RESULTS_FILE = "results.json"
_CURVE_STEPS = 24

Number = Annotated[float, AfterValidator(lambda number: round(number, 6) + 0.0)]  # adding clears a minus zero
Text = Annotated[str, AfterValidator(lambda text: plain(text))]
_LATER_COUNTS = dict.fromkeys(("failed_turns", "cached_tokens", "reasoning_tokens"), 0)
Counts = Annotated[dict[str, int], AfterValidator(lambda counts: counts | (_LATER_COUNTS | counts))]


def plain(text: str) -> str:
    """On one line, with what a terminal would obey spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in " ".join(text.split()))


def curve_turns(max_cycles: int) -> list[int]:
    """The turns after which a curve has its points."""
    return sorted({step * max_cycles // _CURVE_STEPS for step in range(_CURVE_STEPS + 1)})


class Setup(Stored):
    """How a language model was asked."""

    reply_format: str
    aids: tuple[str, ...]
    dropped: tuple[str, ...]  # parameters that its server rejected
    warnings: tuple[Text, ...] = ()  # signs that its server is badly set up
    prompt_version: int = 1
    served_models: tuple[Text, ...] = ()  # the names that its server answered under


class Entry(Stored):
    """One entrant's part in one episode. Measures, achievements and the curve are means over its seats."""

    seats: tuple[int, ...]
    measures: dict[str, Number]
    achievements: dict[str, Number]
    curve: list[float]  # prosperity over the episode
    turns: int  # that its agents were asked to play
    illegal_actions: int
    lost_turns: int  # to an error or the timeout
    first_fault: Text | None
    usage: Counts | None = None  # of a language model
    cost: Number | None = None  # of a class with prices of its own; the accounts hold that of `llm:` entrants
    setup: Setup | None = None


class Played(Stored):
    name: str
    seating: str
    seed: int
    players: tuple[str, ...]  # by seat
    prosperities: tuple[Number, ...] = ()  # by seat; earlier releases did not keep them
    returns: tuple[Number, ...] = ()  # the same for the sums of rewards
    fingerprints: dict[str, str]  # of each player's code or weights
    entries: dict[str, Entry]
    strangers: dict[str, Entry] = Field(default_factory=dict)  # only language models, and those that lost turns

    def parts_of(self, player: str) -> list[Entry]:
        return [side[player] for side in (self.entries, self.strangers) if player in side]


class Interval(Stored):
    """A mean over seeds, and its 95% bootstrap interval, which one seed cannot give."""

    mean: Number
    low: Number | None
    high: Number | None

    def __format__(self, spec: str) -> str:
        return format(Estimate(self.mean, self.low, self.high), spec)


class Standing(Stored):
    entrant: str
    seating: str
    seeds: int  # that all who are ranked in the seating finished
    score: Interval | None  # 0 is random's prosperity and 1 the planner's
    measures: dict[str, Interval]
    achievements: dict[str, Interval]  # shares of all its agents


class Difference(Stored):
    """`first` less `second`, on each seed that both finished. `first` is the one ahead."""

    first: str
    second: str
    seating: str
    measure: Literal["score", "prosperity"]
    seeds: int
    difference: Interval
    p_value: Number
    told_apart: bool
    seeds_needed: int | None  # a rough guess, where they are not told apart


class ModelUse(Setup):
    """A language model's totals over its finished episodes."""

    entrant: str
    calls: int
    invalid_replies: int
    forfeits: int
    failed_turns: int = 0
    outages: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    estimated_calls: int
    cost: Number | None  # at the prices that it was spent at; None without any


class Problem(Stored):
    """Why some episodes were not finished."""

    entrants: tuple[str, ...]  # more than one, in the mixed seating
    cause: Text
    episodes: int
    stopped: bool  # by a `StopRun`, and not by an error


class Results(Stored):
    format: str = FORMAT
    version: int = VERSION
    complete: bool
    plan: Plan
    standings: list[Standing]  # by seating, and best first
    members: list[Standing] = Field(default_factory=list)  # of groups, which stand in their place above
    differences: list[Difference]
    models: list[ModelUse]
    problems: list[Problem]
    notes: list[Text]  # what a reader should know before trusting the figures
    episodes: list[Played]

    def standing(self, entrant: str, seating: str = OVERALL) -> Standing:
        for standing in (*self.standings, *self.members):
            if (standing.entrant, standing.seating) == (entrant, seating):
                return standing
        raise ValueError(f"there is no result for {entrant!r} in the seating {seating!r}")

    def ranked(self, seating: str) -> list[Standing]:
        return [standing for standing in self.standings if standing.seating == seating]


class Overview(Stored):
    """A run of several scenarios. Its own standings are means over them all."""

    format: str = OVERVIEW_FORMAT
    version: int = VERSION
    complete: bool
    suite: str | None = None  # with its version, if the scenarios are one's trials
    standings: list[Standing]  # best first
    differences: list[Difference]
    models: list[ModelUse] = Field(default_factory=list)
    scenarios: dict[str, Results]

    @property
    def problems(self) -> list[Problem]:
        return [problem for results in self.scenarios.values() for problem in results.problems]

    def standing(self, entrant: str) -> Standing:
        for standing in self.standings:
            if standing.entrant == entrant:
                return standing
        raise ValueError(f"there is no result for {entrant!r} over all the scenarios")


def load_results(path: str | os.PathLike[str]) -> Any:
    """The `Results` or the `Overview` in a `results.json`, or in the folder that holds one."""
    file = Path(path, RESULTS_FILE) if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise ValueError(f"there are no arena results at {file}")
    try:
        stored = json.loads(file.read_bytes())
        kind, version = stored["format"], stored["version"]
    except (ValueError, KeyError, TypeError):
        kind = None
    if kind not in (FORMAT, OVERVIEW_FORMAT):
        raise ValueError(f"{file} is damaged, or is not the results of `settlement arena`")
    if version not in VERSIONS:
        raise ValueError(f"{file} has version {version!r}, and this Settlement reads up to {VERSION}")
    try:
        return (Results if kind == FORMAT else Overview).model_validate(stored)
    except ValidationError as error:
        raise ValueError(f"{file} is damaged: {in_one_line(error):.200}") from None
