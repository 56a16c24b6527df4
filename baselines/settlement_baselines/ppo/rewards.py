"""The reward that PPO learns from."""

from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from settlement_env import Config

if TYPE_CHECKING:
    from torch import Tensor

Batch = TypeVar("Batch", np.ndarray, "Tensor")  # one number for each slot
_SCALE = 0.1


class RewardShaping(Generic[Batch]):
    """Called with each turn's rewards, in order. It clips them from below, and scales them."""

    def __init__(self, config: Config, reward_clip: float) -> None:
        self._over_time, self._turns, self._reward_clip = config.table.score.over_time, config.max_cycles, reward_clip
        self._previous: Batch | float = 0.0  # the last turn's rewards
        self._turn: Batch | int = 0

    def __call__(self, rewards: Batch, dones: Batch) -> Batch:
        if self._over_time:
            # A change of income is paid at once for all the turns left. The sum is the same, and credit comes sooner.
            rewards, self._previous = (rewards - self._previous) * (self._turns - self._turn), rewards * ~dones
            self._turn = (self._turn + 1) * ~dones
        return rewards.clip(min=-self._reward_clip) * _SCALE


class NoveltyBonus:
    """A count-based exploration bonus: the nth agent of a rollout to earn an achievement gets `points / √n`."""

    def __init__(self, points: float) -> None:
        self._points = points
        self._earned = np.zeros((), bool)  # [slot, achievement], after the first turn

    def __call__(self, achievements: NDArray[np.integer]) -> NDArray[np.float32]:
        bits = np.unpackbits(achievements.reshape(len(achievements), -1).view(np.uint8), axis=1).view(bool)
        fresh, self._earned = bits > self._earned, bits | self._earned
        return (fresh @ (self._points * _SCALE / self._earned.sum(0).clip(min=1) ** 0.5)).astype(np.float32)
