"""The reward that PPO learns from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_env import Config

_SCALE = 0.1


class Lesson:
    """Turns the rewards of one episode's turns, in order, into what the learner is given. Arrays or tensors."""

    def __init__(self, config: Config, worst_loss: float) -> None:
        self._over_time, self._turns, self._worst_loss = config.table.score.over_time, config.max_cycles, worst_loss
        self._income: Any = 0.0
        self._played: Any = 0

    def __call__(self, rewards: Any, ended: Any) -> Any:
        if self._over_time:
            # A change of income is paid at once for all the turns left. The sum is the same, and credit comes sooner.
            rewards, self._income = (rewards - self._income) * (self._turns - self._played), rewards * ~ended
            self._played = (self._played + 1) * ~ended
        return rewards.clip(min=-self._worst_loss) * _SCALE


class Novelty:
    """What the learner is given for exploring: the nth agent of an update to earn an achievement gets `points / √n`."""

    def __init__(self, points: float) -> None:
        self._points = points
        self._earned: Any = False

    def __call__(self, achievements: NDArray[np.integer]) -> NDArray[np.float32]:
        bits = np.unpackbits(achievements.reshape(len(achievements), -1).view(np.uint8), axis=1).view(bool)
        fresh, self._earned = bits > self._earned, bits | self._earned
        return (fresh @ (self._points * _SCALE / self._earned.sum(0).clip(min=1) ** 0.5)).astype(np.float32)
