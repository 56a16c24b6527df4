"""Playing a condition on many seeds, and keeping each episode so that a stopped measurement resumes."""

import copy
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_env import Scenario, load_scenario, play

from .. import agents
from ..agents.registry import Player
from ..output import append_line

FORMAT_VERSION = 1
# How the first release named its runs of the built-in scenarios. Its bots play as they did, so those still count.
_FIRST_RELEASE = {
    "barter": "7c8d1b4ea62e",
    "commons": "c774ec9acc5e",
    "default": "4c6c8fc7b3e6",
    "frontier": "df86697cb887",
    "metropolis": "edefdd0c8b32",
    "village": "5d92389e3eb4",
    "winter": "f0d4b2f32935",
}
Episode = dict[str, Any]
Mapper = Callable[[Callable[[int], Episode], list[int]], Iterable[Episode]]


class Condition(NamedTuple):
    scenario: str
    name: str
    crowd: Player
    visitor: Player | None = None
    visitors: int = 1  # how many seats it takes
    changes: Mapping[str, Any] = {}

    def visiting(self, seed: int, seats: int) -> list[bool]:
        """Which seats are the visitor's. They move on with the seed."""
        return [(seat - seed) % seats < self.visitors for seat in range(seats)]


class Scores(NamedTuple):
    """One row for each seed."""

    prosperity: NDArray[np.float64]  # the settlement's
    pillars: NDArray[np.float64]
    survival: NDArray[np.float64]
    seats: NDArray[np.float64]  # each agent's prosperity
    visiting: NDArray[np.bool_]  # which seats are the visitor's, whoever sat there
    won: NDArray[np.bool_]

    @property
    def visitor(self) -> NDArray[np.float64]:
        """The mean prosperity of the visitor's seats."""
        return self.seats.mean(axis=1, where=self.visiting)

    @property
    def hosts(self) -> NDArray[np.float64]:
        """That of the other seats."""
        return self.seats.mean(axis=1, where=~self.visiting)


def play_episode(scenario: Scenario, condition: Condition, seed: int) -> Episode:
    seats = scenario.config.num_agents
    guest = condition.visitor or condition.crowd
    players = [(guest if away else condition.crowd)(seat) for seat, away in enumerate(condition.visiting(seed, seats))]
    result = play(players, seed=seed, scenario=scenario)
    if crashes := [fault.cause for fault in result.log if "() failed" in fault.cause]:
        raise RuntimeError(f"{condition.name} broke on seed {seed} of {scenario.name}: {crashes[0]}")
    return {
        "seed": seed,
        "prosperity": result.prosperity,
        "pillars": list(result.pillars.values()),
        "survival": result.survivors / seats,
        "seats": [agent.prosperity for agent in result.agents],
        "won": result.won,
    }


@cache
def _source_of_the_bots() -> bytes:
    paths = (*sorted(Path(agents.__file__).parent.rglob("*.py")), *sorted(Path(__file__).parent.glob("*tricks.py")))
    return b"".join(path.read_bytes() for path in paths)


def _saved_in(path: Path) -> Iterator[Episode]:
    for line in path.read_bytes().splitlines():
        with suppress(ValueError):  # a line that was cut short or damaged is played again
            yield json.loads(line)


class Runs:
    """Plays conditions when asked, once. `mapper` may spread the episodes over processes or show progress."""

    def __init__(
        self,
        seeds: range,
        folder: Path | None = None,
        overrides: Mapping[str, Any] | None = None,
        mapper: Callable[[Condition], Mapper] = lambda condition: map,
    ) -> None:
        self.seeds = seeds
        self._folder, self._overrides, self._mapper = folder, overrides or {}, mapper
        self._played: dict[tuple[str, str], dict[int, Episode]] = {}

    def first(self, count: int) -> Self:
        """The same runs, on no more than so many of the seeds."""
        fewer = copy.copy(self)
        fewer.seeds = self.seeds[:count]
        return fewer

    def scenario(self, name: str) -> Scenario:
        return load_scenario(name, **self._overrides)

    def __call__(self, condition: Condition) -> Scores:
        played = self._played.setdefault((condition.scenario, condition.name), {})
        if not played.keys() >= set(self.seeds):
            played |= {episode["seed"]: episode for episode in self._episodes(condition, set(played))}
        fields = ("prosperity", "pillars", "survival", "seats")
        prosperity, pillars, survival, seats = (
            np.array([played[seed][field] for seed in self.seeds]) for field in fields
        )
        visiting = np.array([condition.visiting(seed, seats.shape[1]) for seed in self.seeds])
        won = np.array([played[seed].get("won", False) for seed in self.seeds])  # the first release did not keep it
        return Scores(prosperity, pillars, survival, seats, visiting, won)

    def _episodes(self, condition: Condition, known: set[int]) -> Iterator[Episode]:
        scenario = load_scenario(self.scenario(condition.scenario), **condition.changes)
        path = self._path(scenario, condition)
        saved = list(_saved_in(path)) if path and path.exists() else []
        yield from saved
        missing = sorted(set(self.seeds) - known - {episode["seed"] for episode in saved})
        if path and missing:
            path.parent.mkdir(parents=True, exist_ok=True)
        for episode in self._mapper(condition)(partial(play_episode, scenario, condition), missing):
            if path:
                append_line(path, json.dumps(episode))
            yield episode

    def _path(self, scenario: Scenario, condition: Condition) -> Path | None:
        """Named for the rules and the bots as well, so that a change to either is measured afresh."""
        setting = f"{FORMAT_VERSION} {scenario.config.model_dump_json()}".encode() + _source_of_the_bots()
        if not self._folder:
            return None
        folder, stem = self._folder / scenario.name, condition.name.replace(" ", "-")
        released = folder / f"{stem}.{_FIRST_RELEASE.get(condition.scenario)}.jsonl"
        if released.exists() and not self._overrides:
            return released
        return folder / f"{stem}.{hashlib.sha256(setting).hexdigest()[:12]}.jsonl"
