"""The conditions that checks compare. The arena plays and stores their episodes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from settlement_env import Scenario, StopRun, load_scenario
from settlement_env.scenarios import to_toml
from settlement_env.scenarios.files import load_quietly
from settlement_wrappers.llm import Run

from ..arena.entrants import Entrant, digest
from ..arena.episode import Assignment
from ..arena.folder import Folder
from ..arena.plan import Episode
from ..arena.schedule import Schedule
from ..arena.seatings import COPIES, VISITOR
from ..arena.workers import Submit
from .scores import Scores, scores_of, stored_by_version_1

PLANNER = Entrant(player="planner")


def bot(player: str | Callable[..., object], **arguments: JsonValue) -> Entrant:
    """A player by its name, or by the class or function that makes it."""
    name = player if isinstance(player, str) else f"{player.__module__}:{player.__name__}"
    return Entrant(player=name, arguments=arguments)


class Condition(NamedTuple):
    """Who plays a scenario, with any `changes` to its config."""

    scenario: str
    name: str
    host: Entrant
    visitor: Entrant | None = None
    visitors: int = 1  # how many seats it takes
    changes: Mapping[str, JsonValue] = {}

    @property
    def cast(self) -> dict[str, Entrant]:
        return {"host": self.host} | ({"visitor": self.visitor} if self.visitor else {})

    def visiting(self, seed: int, seats: int) -> NDArray[np.bool_]:
        """Which seats are the visitor's, or would be. They move on with the seed."""
        return (np.arange(seats) - seed % seats) % seats < self.visitors

    def episode(self, seed: int, seats: int) -> Episode:
        players = tuple("visitor" if self.visitor and away else "host" for away in self.visiting(seed, seats))
        seated = {name: tuple(seat for seat in range(seats) if players[seat] == name) for name in sorted(set(players))}
        return Episode(VISITOR if self.visitor else COPIES, seed, players, seated, self.cast)


def shipped_policy(weights: str, scenario: str) -> Condition:
    return Condition(scenario, f"ppo {weights}", bot(f"ppo:{weights}"))


@dataclass(frozen=True)
class Runs:
    """Gives a condition's scores, playing only the episodes that `folder` lacks."""

    seeds: range
    folder: Path
    overrides: Mapping[str, JsonValue] = field(default_factory=dict)
    submit: Submit | None = None  # None plays in this process
    on_episode: Callable[[Condition, int], object] = lambda condition, missing: None
    steps: int = 0  # of each training, for the checks that train

    def first(self, count: int) -> Self:
        """The same runs, on no more than so many of the seeds."""
        return replace(self, seeds=self.seeds[:count])

    def scenario(self, name: str) -> Scenario:
        return load_scenario(name, **self.overrides)

    def __call__(self, condition: Condition) -> Scores:
        usual = load_quietly(condition.scenario, **self.overrides)
        scenario = load_quietly(usual, **condition.changes)  # some checks seat a lone founder
        seats, stem = scenario.config.num_agents, self.folder / scenario.name / condition.name.replace(" ", "-")
        fingerprints = {name: each.fingerprint(scenario) for name, each in condition.cast.items()}
        folder = Folder(f"{stem}.{_identity(condition, scenario, fingerprints)}")
        rows = {} if self.overrides else stored_by_version_1(stem)
        episodes = [condition.episode(seed, seats) for seed in self.seeds if seed not in rows]
        if missing := [episode for episode in episodes if not folder.saved(episode)]:
            folder.path.mkdir(parents=True, exist_ok=True)
            tasks = [
                Assignment(episode, scenario, None, fingerprints, recorded=False, strict=True) for episode in missing
            ]
            schedule = Schedule(folder, Run(), self.submit, partial(self.on_episode, condition, len(tasks)))
            for problem in schedule.play(tasks):
                raise StopRun(f"{condition.name} broke in {scenario.name}: {problem.cause}")
        rows |= {played.seed: scores_of(played) for played in map(folder.saved, episodes) if played}
        visiting = [condition.visiting(seed, seats) for seed in self.seeds]
        return Scores(*map(np.array, (*zip(*(rows[seed] for seed in self.seeds), strict=True), visiting)))


def _identity(condition: Condition, scenario: Scenario, fingerprints: Mapping[str, str]) -> str:
    """With the planner's fingerprint too, since the tricks are built on it."""
    cast = [(each.player, each.arguments) for each in condition.cast.values()]
    visitors = condition.visitors if condition.visitor else 0
    parts = to_toml(scenario), cast, visitors, fingerprints, PLANNER.fingerprint(scenario)
    return digest([json.dumps(parts).encode()])
