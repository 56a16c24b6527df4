"""Replays as steps, for imitation and offline RL. docs/export.md describes them."""

import json
from collections import defaultdict
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from settlement_env.replay import NO_FLAT_FORM, Replay, lives_in

STEPS_FORMAT, JOB_STEPS_FORMAT, STEPS_VERSION = "settlement-steps", "settlement-job-steps", 1
_NAMES = ("RESOURCES", "STATUS_FIELDS", "NEIGHBOR_FIELDS", "VIEW_CHANNELS", "THINGS")
_OF_RECIPES, _OF_JOBS = ("RECIPES", "RECIPE_FIELDS"), ("JOBS", "JOB_FIELDS")


class Steps:
    """The lives of many replays, end to end. An .npz holds whole arrays, so they are kept until `finish`."""

    def __init__(self, file: BinaryIO, action_mode: str = "turns") -> None:
        self._file, self._by_jobs = file, action_mode == "jobs"
        self.lives = self.count = self.without_flat_form = 0
        self._columns: defaultdict[str, list[ArrayLike]] = defaultdict(list)
        self._names: dict[str, tuple[str, ...]] = {}

    def add(self, name: str, replay: Replay, seats: list[int]) -> None:
        for life in lives_in(replay, seats, by_jobs=self._by_jobs):
            keys = (_OF_JOBS if self._by_jobs else ("FLAT_ACTIONS",)) + _NAMES
            keys += _OF_RECIPES if life.spaces.RECIPES else ()
            names = {key: getattr(life.spaces, key) for key in keys}
            if names != (self._names or names):
                raise ValueError("its observations or actions are not those of the replays before it; export it apart")
            self._names, (*seen, last), length = names, life.observations, len(life.actions)
            exact, nearest = np.array(life.actions, np.int16).T
            ends, header = np.arange(length) == length - 1, replay.header
            by_step = {key: np.stack([each[key] for each in seen]) for key in last} | {
                "action": exact,
                "nearest_action": nearest,
                "reward": np.array(life.rewards, np.float32),
                "terminated": ends & life.terminated,
                "truncated": ends & (not life.terminated),
            }
            if self._by_jobs:
                by_step["turns"] = np.array(life.turns, np.int32)
            by_life: dict[str, Any] = {f"final_{key}": array for key, array in last.items()} | {
                **{"length": length, "replay": name, "scenario": header.scenario, "seed": header.seed},
                **{"seat": life.seat, "player": header.players[life.seat]},
            }
            for key, column in (by_step | {key: [value] for key, value in by_life.items()}).items():
                self._columns[key].append(column)
            self.lives, self.count = self.lives + 1, self.count + length
            self.without_flat_form += int((exact == NO_FLAT_FORM).sum())

    def finish(self) -> None:
        kind = JOB_STEPS_FORMAT if self._by_jobs else STEPS_FORMAT
        about = json.dumps({"format": kind, "version": STEPS_VERSION, "names": self._names})
        arrays: dict[str, Any] = {key: np.concatenate(parts) for key, parts in self._columns.items()}
        np.savez_compressed(self._file, about=about, **arrays)
