"""The reward that PPO learns from."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from settlement_env import Config

if TYPE_CHECKING:
    from torch import Tensor

Batch = TypeVar("Batch", np.ndarray, "Tensor")  # one number for each slot
Reward = Callable[[Any, Mapping[str, Any]], Any]  # from a step's rewards and infos, each over the slots, to rewards
_SCALE = 0.1


def with_team_shares(rewards: Any, infos: Mapping[str, Any], team_shares: Sequence[float], envs: Any) -> Any:
    """Each seat's mix of its own reward and its settlement's, from a game whose own `team_share` is 0."""
    if not team_shares:
        return rewards
    shares, own = np.array(team_shares, np.float32), rewards.reshape(-1, len(team_shares))
    team = getattr(envs, "all_rewards", rewards).reshape(len(own), -1).mean(axis=1, keepdims=True)
    is_paid = infos["alive"] | (rewards != 0)  # the dead are not, but for what death takes back
    return ((1 - shares) * own + shares * team).ravel() * is_paid


def checked_reward(reward: Reward, rewards: NDArray[np.float32], infos: Mapping[str, Any]) -> NDArray[np.float32]:
    given = reward(rewards.copy(), infos)
    result = np.asarray(given)
    if result.shape != rewards.shape or result.dtype.kind not in "biuf" or not np.isfinite(result).all():
        raise ValueError(f"reward must return {len(rewards)} finite numbers, one for each slot, not {given!r:.80}")
    return result.astype(np.float32)


class RewardShaping(Generic[Batch]):
    """Called with each step's rewards, in order. It clips them from below, and scales them.

    Where the score is over time, it adds the change in a potential (Ng and others, 1999): the agent's income, for all
    the turns left. So a change of income is paid at once, and credit comes sooner.
    """

    def __init__(self, config: Config, reward_clip: float, gamma: float = 1) -> None:
        self._over_time, self._turns, self._reward_clip = config.table.score.over_time, config.max_cycles, reward_clip
        self._gamma = gamma
        self._potential: Batch | float = 0.0
        self._turn: Batch | int = 0

    def __call__(self, rewards: Batch, dones: Batch, turns: Batch | int = 1, own: Batch | None = None) -> Batch:
        """`own` is a user's reward, to learn from in place of the game's."""
        shaped = rewards if own is None else own
        if self._over_time:
            self._turn = (self._turn + turns) * ~dones
            left = self._turns - self._turn
            # Undiscounted, the potential pulls toward the game's own score. It must not pull a user's reward anywhere.
            gamma = 1 if own is None else self._gamma
            potential = rewards / (turns + (turns == 0)) * ~dones
            potential *= left if gamma == 1 else (1 - gamma**left) / (1 - gamma)
            shaped, self._potential = shaped + gamma**turns * potential - self._potential, potential
        return shaped.clip(min=-self._reward_clip) * _SCALE


class NoveltyBonus:
    """A count-based exploration bonus: the nth agent of a rollout to earn an achievement gets `points / √n`."""

    def __init__(self, points: float) -> None:
        self._points = points
        self._earned = np.zeros((), bool)  # [slot, achievement], after the first turn

    def __call__(self, achievements: NDArray[np.integer]) -> NDArray[np.float32]:
        bits = np.unpackbits(achievements.reshape(len(achievements), -1).view(np.uint8), axis=1).view(bool)
        fresh, self._earned = bits > self._earned, bits | self._earned
        return (fresh @ (self._points * _SCALE / self._earned.sum(0).clip(min=1) ** 0.5)).astype(np.float32)
