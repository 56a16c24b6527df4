"""Episode statistics that count only the turns that an agent lived."""

import time
from typing import Any

import numpy as np

from .vector import ForwardingWrapper, Vector


def with_episode_statistics(envs: Vector) -> ForwardingWrapper:
    """Wrap a `vector_env` so that `infos["episode"]` has `r`, `l` and `t` for the slots in `infos["_episode"]`."""
    return _Statistics(envs)


class _Statistics(ForwardingWrapper):
    def __init__(self, envs: Vector) -> None:
        super().__init__(envs)
        self._returns, self._began = np.zeros((2, self.num_envs))
        self._lengths, self._playing = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observations, infos = self.env.reset(seed=seed, options=options)
        if options and "reset_mask" in options:
            marked = np.reshape(options["reset_mask"], (self.game.num_worlds, -1))
            self._playing &= ~marked.any(axis=1).repeat(marked.shape[1])
        else:
            self._playing[:] = False
        self._begin(self._array(infos["alive"]))
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, *signals, infos = self.env.step(actions)
        rewards, terminations, truncations = map(self._array, signals)
        alive, ended = self._array(infos["alive"]), terminations | truncations
        self._returns += rewards * self._playing
        self._lengths += self._playing * infos.get("turns", 1)
        if ended.any():
            columns = {"r": self._returns, "l": self._lengths, "t": time.perf_counter() - self._began}
            infos |= {"episode": {key: column * ended for key, column in columns.items()}, "_episode": ended}
            self._playing &= ~ended
        self._begin(alive if self.same_step else alive & ~ended)
        return observations, signals[0], signals[1], signals[2], infos

    def _array(self, column: Any) -> Any:
        return column.copy_to_host() if hasattr(column, "copy_to_host") else column

    def _begin(self, alive: np.ndarray) -> None:
        if (born := alive & ~self._playing).any():
            self._returns[born], self._lengths[born], self._began[born] = 0, 0, time.perf_counter()
            self._playing |= born
