"""Scoring a policy among copies of itself."""

from collections.abc import Callable, Mapping

import numpy as np

from settlement_env import Scenario, vector_env
from settlement_env.spaces import PILLARS

from .features import Array
from .policy import Policy

# Training draws its worlds' seeds from a 63-bit hash, so it never plays these.
FIRST_UNSEEN_SEED = 1_000_000


def sampler(policy: Policy, scenario: Scenario, slots: int) -> Callable[[Mapping[str, Array]], Array]:
    """Chooses the actions of so many agents, through one episode."""
    memory, rng = np.zeros((slots, policy.memory), np.float32), np.random.default_rng(0)

    def sample(observations: Mapping[str, Array]) -> Array:
        cumulative = policy.probabilities(scenario.spaces, observations, memory).cumsum(axis=1)
        return (cumulative < rng.random((slots, 1)) * cumulative[:, -1:]).sum(axis=1)

    return sample


def evaluate(
    policy: Policy, scenario: Scenario, episodes: int, first_seed: int = FIRST_UNSEEN_SEED
) -> dict[str, Array]:
    """Each episode's prosperity, pillars and share of survivors, as means over its founders.

    Prosperity and pillars are as in a `Result`: final, or means over the episode where the table scores that.
    """
    envs = vector_env(episodes, scenario=scenario, copy=False)
    observations, infos = envs.reset(seed=range(first_seed, first_seed + episodes))
    finals = {key: np.zeros(envs.num_envs) for key in ("prosperity", *PILLARS, "alive")}
    summed = ("prosperity", *PILLARS) if scenario.config.table.score.over_time else ()
    playing, choose = np.ones(envs.num_envs, bool), sampler(policy, scenario, envs.num_envs)
    while playing.any():
        observations, _, terminated, truncated, infos = envs.step(choose(observations))
        ended = playing & (terminated | truncated)
        for key, values in finals.items():
            if key in summed:
                values += playing * infos[key] / scenario.config.max_cycles
            else:
                values[ended] = infos[key][ended]
        playing &= ~ended
    envs.close()
    finals["survival"] = finals.pop("alive")
    return {key: values.reshape(episodes, -1).mean(axis=1) for key, values in finals.items()}
