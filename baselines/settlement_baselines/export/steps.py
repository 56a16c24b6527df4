"""Replays as data: steps for imitation and offline RL, and a table of events. docs/export.md describes both."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from settlement_env.replay import Replay
from settlement_env.replay.lives import NO_FLAT_FORM, lives_in

from ..output import Row

STEPS_FORMAT, STEPS_VERSION = "settlement-steps", 1
_NAMES = ("FLAT_ACTIONS", "RESOURCES", "STATUS_FIELDS", "NEIGHBOR_FIELDS", "VIEW_CHANNELS", "THINGS")
_OF_RECIPES = ("RECIPES", "RECIPE_FIELDS")
_COLUMNS = (
    "seat",
    "player",
    "x",
    "y",
    "event",
    "kind",
    "outcome",
    "other",
    "target_x",
    "target_y",
    "amount",
    "message",
)
_SIDES = ("give", "take", "moved")


class Steps:
    """The lives of many replays, end to end."""

    def __init__(self) -> None:
        self.lives = self.count = self.off_the_menu = 0
        self._columns: defaultdict[str, list[Any]] = defaultdict(list)
        self._names: dict[str, Any] = {}

    def add(self, name: str, replay: Replay, seats: list[int]) -> None:
        for life in lives_in(replay, seats):
            names = {key: getattr(life.spaces, key) for key in _NAMES + _OF_RECIPES * bool(life.spaces.RECIPES)}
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
            by_life = {f"final_{key}": array for key, array in last.items()} | {
                **{"length": length, "replay": name, "scenario": header.scenario, "seed": header.seed},
                **{"seat": life.seat, "player": header.players[life.seat]},
            }
            for key, column in (by_step | {key: [value] for key, value in by_life.items()}).items():
                self._columns[key].append(column)
            self.lives, self.count = self.lives + 1, self.count + length
            self.off_the_menu += int((exact == NO_FLAT_FORM).sum())

    def to_bytes(self) -> bytes:
        about = json.dumps({"format": STEPS_FORMAT, "version": STEPS_VERSION, "names": self._names})
        arrays: dict[str, Any] = {key: np.concatenate(parts) for key, parts in self._columns.items()}
        np.savez_compressed(file := io.BytesIO(), about=about, **arrays)
        return file.getvalue()


def events_in(name: str, replay: Replay, seats: list[int]) -> Iterator[Row]:
    """Each action and incident of those seats, and each incident that is nobody's."""
    header, chosen = replay.header, set(seats)
    place = [header.names.agent_columns.index(axis) for axis in "xy"]
    for turn, tables in zip(replay.turns, replay.tables(), strict=True):
        happened: list[Row] = [
            {"seat": act.seat, "event": act.verb, "kind": act.kind, "outcome": act.outcome, "other": act.partner}
            | dict(zip(("target_x", "target_y"), act.position or (), strict=False))
            | {"message": act.message}
            | {
                f"{side}_{good}": units
                for side in _SIDES
                for good, units in zip(header.names.resources, getattr(act, side), strict=False)
            }
            for act in turn.acts
        ]
        happened += (each.model_dump(exclude={"what"}) | {"kind": each.what} for each in turn.incidents)
        blank = {"replay": name, "scenario": header.scenario, "seed": header.seed, "turn": turn.turn}
        blank |= dict.fromkeys(_COLUMNS) | {f"{side}_{good}": 0 for side in _SIDES for good in header.names.resources}
        for row in happened:
            if (seat := row["seat"]) is None:
                yield blank | row
            elif seat in chosen:
                x, y = tables["agents"][seat, place].tolist()
                yield blank | row | {"player": header.players[seat], "x": x, "y": y}
