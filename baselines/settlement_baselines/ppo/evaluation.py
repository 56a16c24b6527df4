"""The trainer's learning curve: a policy among copies of itself, and any partners.

It steps all the episodes as one batch and keeps none. The arena asks one agent at a time, so the 2,100 episodes of a
curve would take longer there than most training does. Every comparison of players is the arena's.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from settlement_env import Scenario, vector_env
from settlement_env.spaces import PILLARS
from settlement_wrappers import with_partners

from ..agents.registry import player_named
from .features import Array
from .policy import Policy

# Training draws its worlds' seeds from a 63-bit hash, so it never plays these.
FIRST_UNSEEN_SEED = 1_000_000

Sampler = Callable[[Mapping[str, Array]], Array]  # from a batch of observations to flat actions


def learners_envs(worlds: int, scenario: Scenario, partners: Sequence[str], device: str = "cpu") -> Any:
    """Its slots are the first seats of each world, and the named players have the rest."""
    envs = vector_env(worlds, scenario=scenario, copy=False, device=device)
    first = scenario.config.num_agents - len(partners)
    return with_partners(envs, dict(enumerate(map(player_named, partners), first))) if partners else envs


def sampler(policy: Policy, scenario: Scenario, slots: int) -> Sampler:
    """Chooses the actions of so many agents, through one episode."""
    memory, rng = np.zeros((slots, policy.memory), np.float32), np.random.default_rng(0)

    def sample(observations: Mapping[str, Array]) -> Array:
        cumulative = policy.probabilities(scenario.spaces, observations, memory).cumsum(axis=1)
        return (cumulative < rng.random((slots, 1)) * cumulative[:, -1:]).sum(axis=1)

    return sample


def evaluate(policy: Policy, scenario: Scenario, episodes: int, partners: Sequence[str] = ()) -> dict[str, Array]:
    """Each episode's prosperity, pillars and share of survivors, as means over the policy's seats.

    Prosperity and pillars are as in a `Result`: final, or means over the episode where the table scores that.
    """
    envs = learners_envs(episodes, scenario, partners)
    observations, infos = envs.reset(seed=range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + episodes))
    finals = {key: np.zeros(envs.num_envs) for key in ("prosperity", *PILLARS, "alive")}
    summed = ("prosperity", *PILLARS) if scenario.config.table.score.over_time else ()
    active, choose = np.ones(envs.num_envs, bool), sampler(policy, scenario, envs.num_envs)
    while active.any():
        observations, _, terminated, truncated, infos = envs.step(choose(observations))
        dones = active & (terminated | truncated)
        for key, values in finals.items():
            if key in summed:
                values += active * infos[key] / scenario.config.max_cycles
            else:
                values[dones] = infos[key][dones]
        active &= ~dones
    envs.close()
    finals["survival"] = finals.pop("alive")
    return {key: values.reshape(episodes, -1).mean(axis=1) for key, values in finals.items()}
