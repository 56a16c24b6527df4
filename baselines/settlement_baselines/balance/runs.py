"""Playing a condition on many seeds, and keeping each episode so that a stopped measurement resumes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_env import Scenario, load_scenario, play

from .. import agents
from ..players import Player

FORMAT_VERSION = 1
Episode = dict[str, Any]
Mapper = Callable[[Callable[[int], Episode], list[int]], Iterable[Episode]]


class Condition(NamedTuple):
    scenario: str
    name: str
    crowd: Player
    visitor: Player | None = None  # takes one seat, which moves on with the seed


class Scores(NamedTuple):
    """One row for each seed."""

    prosperity: NDArray[np.float64]  # the settlement's
    pillars: NDArray[np.float64]
    survival: NDArray[np.float64]
    seats: NDArray[np.float64]  # each agent's prosperity
    visitor: NDArray[np.float64]  # the prosperity of the visitor's seat, whoever sat there

    @property
    def hosts(self) -> NDArray[np.float64]:
        """The mean prosperity of the other seats."""
        return (self.seats.sum(axis=1) - self.visitor) / (self.seats.shape[1] - 1)


def play_episode(scenario: Scenario, condition: Condition, seed: int) -> Episode:
    seats = scenario.config.num_agents
    guest = condition.visitor or condition.crowd
    players = [(guest if seat == seed % seats else condition.crowd)(seat) for seat in range(seats)]
    result = play(players, seed=seed, scenario=scenario)
    if crashes := [fault.cause for fault in result.log if "() failed" in fault.cause]:
        raise RuntimeError(f"{condition.name} broke on seed {seed} of {scenario.name}: {crashes[0]}")
    return {
        "seed": seed,
        "prosperity": result.prosperity,
        "pillars": list(result.pillars.values()),
        "survival": result.survivors / seats,
        "seats": [agent.prosperity for agent in result.agents],
    }


@cache
def _source_of_the_bots() -> bytes:
    paths = (*sorted(Path(agents.__file__).parent.rglob("*.py")), Path(__file__).with_name("tricks.py"))
    return b"".join(path.read_bytes() for path in paths)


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
        self._scores: dict[tuple[str, str], Scores] = {}

    def __call__(self, condition: Condition) -> Scores:
        key = condition.scenario, condition.name
        if key not in self._scores:
            played = {episode["seed"]: episode for episode in self._episodes(condition)}
            fields = ("prosperity", "pillars", "survival", "seats")
            prosperity, pillars, survival, seats = (
                np.array([played[seed][field] for seed in self.seeds]) for field in fields
            )
            visitor = np.array([row[seed % len(row)] for seed, row in zip(self.seeds, seats, strict=True)])
            self._scores[key] = Scores(prosperity, pillars, survival, seats, visitor)
        return self._scores[key]

    def _episodes(self, condition: Condition) -> Iterator[Episode]:
        scenario = load_scenario(condition.scenario, **self._overrides)
        path = self._path(scenario, condition)
        # A line without its end was cut short by a kill.
        lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path and path.exists() else []
        saved = [json.loads(line) for line in lines]
        yield from saved
        missing = sorted(set(self.seeds) - {episode["seed"] for episode in saved})
        if path and missing:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.truncate(sum(len(line) + 1 for line in lines))
        for episode in self._mapper(condition)(partial(play_episode, scenario, condition), missing):
            if path:
                with path.open("ab") as file:
                    file.write(json.dumps(episode).encode() + b"\n")
            yield episode

    def _path(self, scenario: Scenario, condition: Condition) -> Path | None:
        """Named for the rules and the bots as well, so that a change to either is measured afresh."""
        setting = f"{FORMAT_VERSION} {scenario.config.model_dump_json()}".encode() + _source_of_the_bots()
        name = f"{condition.name.replace(' ', '-')}.{hashlib.sha256(setting).hexdigest()[:12]}.jsonl"
        return self._folder / scenario.name / name if self._folder else None
