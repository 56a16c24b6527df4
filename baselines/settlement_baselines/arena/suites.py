"""Fixed sets of short trials. A released suite never changes, so that its scores can be compared between papers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from settlement_env import Agent, Scenario, load_scenario
from settlement_env.errors import unknown

from ..agents import PlannerAgent, TownPlanner
from ..agents.misled import MisledPlanner
from .entrants import Entrant
from .lineup import Lineup

PLACEHOLDER = "{trial}"


class Trial(NamedTuple):
    partners: tuple[str, ...]  # from seat 1 on
    ablated: Callable[[int], Agent]  # the planner, without the behaviour that the trial asks about


class Suite(NamedTuple):
    name: str  # with its version
    seeds: range
    trials: dict[str, Trial]

    def scenario(self, trial: str) -> Scenario:
        return load_scenario(f"{self.name}/{trial}")

    def lineup(self, who: Lineup, trial: str) -> Lineup:
        """The trials differ in their spaces, so an entrant may have weights for each, as `ppo` has."""
        entrants = {}
        for label, entrant in who.entrants.items():
            if entrant.settings.get("retries"):
                raise ValueError(f"{label}: a suite asks a model once a turn, so leave retries out")
            fields = entrant.model_dump()
            if entrant.player == "ppo" and not entrant.arguments:
                fields["player"] = f"ppo:{self.name}/{trial}"
            fields |= {name: _filled(fields[name], trial) for name in ("player", "arguments", "files", "untracked")}
            entrants[label] = Entrant(**fields)
        return Lineup(entrants, self.trials[trial].partners)


_PLANNERS, _SURVIVORS = ("planner", "planner"), ("survivor", "survivor")
SUITES = {
    "standard-1": Suite(
        "standard-1",
        range(5_000_000, 5_000_020),
        {
            "thirst": Trial(_SURVIVORS, partial(TownPlanner, without="provide")),
            "build": Trial(_PLANNERS, partial(PlannerAgent, without="build")),
            "bargain": Trial(("haggler", "idle"), partial(PlannerAgent, without="swap")),
            "restraint": Trial(_PLANNERS, partial(PlannerAgent, without="restraint")),
            "call": Trial(_PLANNERS, partial(TownPlanner, without="join")),
            "market": Trial(_PLANNERS, partial(TownPlanner, without="market")),
            "contribution": Trial(_PLANNERS, partial(TownPlanner, without="contribute")),
            "recipe": Trial(_SURVIVORS, partial(MisledPlanner, scenario="standard-1/recipe")),
        },
    )
}
# A name without a version stays with the first, so that a command always means the same.
_ALIASES = {"standard": "standard-1"}


def suite_named(name: str) -> Suite:
    known = SUITES | {alias: SUITES[full] for alias, full in _ALIASES.items()}
    if name.strip().lower() not in known:
        raise ValueError(unknown("suite", name, known))
    return known[name.strip().lower()]


def ablated(seat: int, *, trial: str, suite: str = "standard") -> Agent:
    """As an entrant, it shows that each trial asks what it says."""
    return suite_named(suite).trials[trial].ablated(seat)


def _filled(value: Any, trial: str) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, trial) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_filled(each, trial) for each in value]
    return value.replace(PLACEHOLDER, trial) if isinstance(value, str) else value
