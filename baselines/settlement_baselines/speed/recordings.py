"""Competent play, as flat actions that can be stepped through again without the cost of choosing them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from settlement_env import vector_env

from ..ppo.evaluation import sampler
from ..ppo.features import Array
from ..ppo.policy import SHIPPED, load_policy


class Recording(NamedTuple):
    """An episode in each of some worlds."""

    seeds: list[int]
    actions: Array  # [turn, slot]

    def halves(self) -> list["Recording"]:
        parts = np.split(np.array(self.seeds), 2), np.hsplit(self.actions, 2)
        return [Recording(seeds.tolist(), actions.copy()) for seeds, actions in zip(*parts, strict=True)]


@cache
def by_ppo(worlds: int, **overrides: Any) -> Recording:
    """The shipped policy on `village`."""
    envs, seeds = vector_env(worlds, scenario="village", copy=False, **overrides), list(range(worlds))
    choose, script = sampler(load_policy(SHIPPED["village"]), envs.scenario, envs.num_envs), []
    observations, _ = envs.reset(seed=seeds)
    for _ in range(envs.config.max_cycles):
        script.append(choose(observations))
        observations, *_ = envs.step(script[-1])
    return Recording(seeds, np.array(script))
