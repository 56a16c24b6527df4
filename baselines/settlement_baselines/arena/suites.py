"""Fixed sets of short trials, each read from a file. A released one never changes, so its scores compare."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, ValidationError

from settlement_env import Agent, Scenario
from settlement_env.errors import in_one_line, unknown
from settlement_env.importing import imported
from settlement_env.scenarios.economy import NewName
from settlement_env.scenarios.fields import Strict, listed
from settlement_env.scenarios.files import BUILT_IN, TRIALS, extended, load_quietly, read_toml

from ..agents import PlannerAgent, TownPlanner
from ..agents.misled import MisledPlanner
from .entrants import ANCHORS, Entrant
from .lineup import Lineup, checked_anchors, checked_strangers, entered
from .plan import MAX_SEEDS

SUITES = {path.stem: path for path in sorted((Path(__file__).parents[1] / "suites").glob("*.toml"))}
# A name without a version stays with the first, so that a command always means the same.
_ALIASES = {name.removesuffix("-1"): name for name in SUITES if name.endswith("-1")}

_Texts = Annotated[tuple[str, ...], BeforeValidator(listed)]


class _TrialTable(Strict):
    scenario: str
    partners: _Texts = Field(min_length=1)
    draw: str | None = None


class _SuiteFile(Strict):
    format_version: Literal[1] = 1
    seeds: int = Field(ge=1, le=MAX_SEEDS)
    first_seed: int = Field(0, ge=0, lt=2**52)
    action_mode: Literal["turns", "jobs"] | None = None
    anchors: _Texts = ANCHORS
    measures: _Texts = ()
    players: dict[str, Any] = Field(default_factory=dict)
    trials: dict[NewName, _TrialTable] = Field(min_length=1)


@dataclass(frozen=True)
class Trial:
    """One scenario of a suite, in which the entrant has seat 0 and its partners have the rest."""

    scenario: Scenario
    partners: tuple[str, ...]  # from seat 1 on
    players: Mapping[str, Entrant]  # those that the suite defines, and its anchors and partners
    action_mode: str | None = None  # if its suite fixes one
    draw: Callable[[Scenario, int], Mapping[str, JsonValue]] | None = None  # a seed's changes to the scenario's file

    def scenario_for(self, seed: int) -> Scenario:
        """The scenario with the changes that the trial draws for this seed."""
        if not self.draw:
            return self.scenario
        try:
            drawn = extended(self.scenario, self.draw(self.scenario, seed))
        except Exception as error:
            raise ValueError(f"the draw of {self.scenario.name} fails on seed {seed}: {error}") from error
        usual, own = self.scenario.config, drawn.config
        if (own.num_agents, own.spaces) != (usual.num_agents, usual.spaces):
            raise ValueError(f"the draw of {self.scenario.name} changes its seats or its spaces on seed {seed}")
        return drawn

    def others(self) -> list[Agent]:
        """Its partners, made anew."""
        return [self.players[name].make(seat) for seat, name in enumerate(self.partners, 1)]


@dataclass(frozen=True)
class Suite:
    """Trials, with the seeds that they are played on and the anchors that scale their scores."""

    name: str  # with its version
    seeds: range
    trials: dict[str, Trial]
    anchors: tuple[str, str]
    action_mode: str | None  # if it fixes one
    measures: tuple[str, ...]

    def lineup(self, who: Lineup, name: str) -> Lineup:
        """The trials may differ in their spaces, so an entrant may have weights for each, as `ppo` has."""
        trial, entrants = self.trials[name], {}
        for label, entrant in who.entrants.items():
            if entrant.settings.get("retries"):
                raise ValueError(f"{label}: a suite asks a model once a turn, so leave retries out")
            if self.action_mode not in (None, entrant.settings.get("action_mode", self.action_mode)):
                raise ValueError(f"{label}: the suite {self.name} is played by {self.action_mode}")
            if label in trial.players and entrant == Entrant(player=label):
                entrant = trial.players[label]
            elif label in (*self.anchors, *trial.partners):
                raise ValueError(f"{label} is a player of the suite {self.name}; choose another label")
            entrants[label] = entrant.filled("{trial}", name)
        others = {label: trial.players[label] for label in (*self.anchors, *trial.partners)}
        return Lineup(entrants, trial.partners, self.anchors, others)


def load_suite(source: str | os.PathLike[str]) -> Suite:
    """A built-in suite by its name, or a suite file. Reading one imports the modules that it names."""
    name = os.fspath(source).strip().lower()
    if (name := _ALIASES.get(name, name)) in SUITES:
        return _built_in(name)
    if not (path := Path(source).expanduser()).is_file():
        is_a_name = not path.suffix and len(path.parts) <= 1
        raise ValueError(
            unknown("suite", source, [*_ALIASES, *SUITES]) if is_a_name else f"there is no suite file {path}"
        )
    if path.stem.lower() in (*SUITES, *_ALIASES):
        raise ValueError(f"{path} has the name of one of our suites, whose scores it would pass for; rename it")
    return _read(path)


def load_trial(source: str | Trial) -> Trial:
    """By its suite and its name, as in `society-1/trust` or `mine.toml/first`."""
    if isinstance(source, Trial):
        return source
    suite, _, name = str(source).strip().rpartition("/")
    if not suite:
        raise ValueError(f"a trial is named with its suite, as in society-1/trust, not {source!r:.60}")
    if name.lower() not in (trials := load_suite(suite).trials):
        raise ValueError(unknown("trial", name, trials))
    return trials[name.lower()]


@cache
def _built_in(name: str) -> Suite:
    return _read(SUITES[name])


def _read(path: Path) -> Suite:
    try:
        file = _SuiteFile.model_validate(read_toml(path))
        players = dict(entered(file.players, "players", loadable=False))
        anchors = checked_anchors(file.anchors, players)
        trials = {name: _trial(name, file, anchors, players, path.parent) for name in file.trials}
    except ValueError as error:
        raise ValueError(f"{path}: {in_one_line(error) if isinstance(error, ValidationError) else error}") from None
    seeds = range(file.first_seed, file.first_seed + file.seeds)
    return Suite(path.stem, seeds, trials, anchors, file.action_mode, file.measures)


def _trial(
    name: str, file: _SuiteFile, anchors: tuple[str, str], defined: Mapping[str, Entrant], folder: Path
) -> Trial:
    table = file.trials[name]
    try:
        is_ours = table.scenario.lower() in BUILT_IN | TRIALS
        source = table.scenario if is_ours else folder / table.scenario
        scenario = replace(load_quietly(source), name=name)  # a trial is not meant to be won
        partners = checked_strangers(table.partners, defined, "partners")
        if len(partners) != (others := scenario.config.num_agents - 1):
            raise ValueError(f"it has {len(partners)} partners, and its scenario has seats for {others}")
        players = {label: Entrant(player=label) for label in (*anchors, *partners)} | dict(defined)
        mode = file.action_mode or "turns"
        players = {label: each.filled("{trial}", name).playing_by(mode).loadable() for label, each in players.items()}
        return Trial(
            scenario, partners, players, file.action_mode, imported("draw", table.draw) if table.draw else None
        )
    except ValueError as error:
        raise ValueError(f"trials.{name}: {error}") from None


_ABLATED: dict[str, Callable[[int], Agent]] = {
    "thirst": partial(TownPlanner, without="provide"),
    "build": partial(PlannerAgent, without="build"),
    "bargain": partial(PlannerAgent, without="swap"),
    "restraint": partial(PlannerAgent, without="restraint"),
    "call": partial(TownPlanner, without="join"),
    "market": partial(TownPlanner, without="market"),
    "contribution": partial(TownPlanner, without="contribute"),
    "recipe": partial(MisledPlanner, scenario="standard-1/recipe"),
}


def ablated(seat: int, *, trial: str) -> Agent:
    """The planner, without the behaviour that a trial of `standard-1` asks about."""
    return _ABLATED[trial](seat)
