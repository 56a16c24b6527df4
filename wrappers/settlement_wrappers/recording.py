"""Replays of the episodes played in a PettingZoo environment."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from settlement_env.replay import Recorder


def record_replays(
    env: AECEnv | ParallelEnv, folder: str | os.PathLike[str], *, players: Sequence[str] | None = None
) -> Any:
    """Wrap an AEC or a parallel env, so that each episode is written to `folder` as `episode-N.replay`.

    The wrapper lists its files in `replays`. What is put in its `notes[agent]` is recorded with the next turn.
    """
    if not isinstance(env, AECEnv | ParallelEnv) or not hasattr(env.unwrapped, "seat_of"):
        raise ValueError(f"record_replays takes a Settlement env() or parallel_env(), not {env!r:.80}")
    return (_RecordedAEC if isinstance(env, AECEnv) else _RecordedParallel)(env, Path(folder), players)


class _Recorded:
    env: Any

    def __init__(self, env: Any, folder: Path, players: Sequence[str] | None) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self.replays: list[Path] = []
        self.notes: dict[str, dict[str, Any]] = {}
        self._folder, self._players = folder, players
        self._number = 0
        self._recorder: Recorder | None = None

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        result = self.env.reset(seed=seed, options=options)
        self._finish()
        self.notes.clear()
        self._recorder = Recorder(self._new_file(), self.env, self._players)
        self.replays.append(self._recorder.path)
        return result

    def step(self, action: Any) -> Any:
        game = self.env.unwrapped
        notes = {game.seat_of(agent): note for agent, note in self.notes.items()}
        game.world.after_turn = partial(self._record, notes)  # a step may play no turn, or many
        try:
            result = self.env.step(action)
        finally:
            game.world.after_turn = None
        if game.world.over:
            self._finish()
        return result

    def _record(self, notes: dict[int, dict[str, Any]]) -> None:
        if self._recorder:
            self._recorder.record(notes)
        notes.clear()
        self.notes.clear()

    def close(self) -> None:
        self._finish()
        self.env.close()

    def _finish(self) -> None:
        if self._recorder:
            self._recorder.close()
            self._recorder = None

    def _new_file(self) -> Path:
        """Claims the next unused name, so that runs and processes that share a folder overwrite nothing."""
        self._folder.mkdir(parents=True, exist_ok=True)
        while True:
            path = self._folder / f"episode-{self._number}.replay"
            self._number += 1
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            return path


class _RecordedAEC(_Recorded, BaseWrapper):
    pass


class _RecordedParallel(_Recorded, BaseParallelWrapper):
    pass
