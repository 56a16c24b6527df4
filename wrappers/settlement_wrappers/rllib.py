"""RLlib: a `MultiAgentEnv` in the form that its action-masking module reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from settlement_env import parallel_env

from .one_hot import with_flat_observations

__all__ = ["SettlementRLlibEnv"]


class SettlementRLlibEnv(MultiAgentEnv):
    """`config` is RLlib's `env_config`: the keywords of `parallel_env`. Actions are always flat.

    The turn limit is reported as termination, since the score is then final and RLlib bootstraps a truncation.
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        options = {"action_mode": "flat", **(config or {})}
        if options["action_mode"] != "flat":
            raise ValueError(f"RLlib's masking needs action_mode='flat', not {options['action_mode']!r}")
        self.env = with_flat_observations(parallel_env(**options))
        self.render_mode = self.env.render_mode
        self.possible_agents, self.agents = list(self.env.possible_agents), list(self.env.possible_agents)
        flat = self.env.observation_space(self.agents[0])
        mask = spaces.Box(0, 1, flat["action_mask"].shape, np.float32)
        space = spaces.Dict({"observations": flat["observation"], "action_mask": mask})
        self.observation_spaces = dict.fromkeys(self.agents, space)
        self.action_spaces = self.env.action_spaces

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        observations, infos = self.env.reset(seed=seed, options=options)
        self.agents = list(observations)
        return _renamed(observations), infos

    def step(self, action_dict: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        observations, rewards, terminations, truncations, infos = self.env.step(action_dict)
        self.agents = list(observations)  # RLlib wants an agent listed on the turn that it leaves
        ended = {agent: terminations[agent] or truncations[agent] for agent in self.agents}
        ended["__all__"] = not self.env.agents
        return _renamed(observations), rewards, ended, dict.fromkeys(ended, False), infos

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()


def _renamed(observations: Mapping[str, Any]) -> dict[str, Any]:
    return {
        agent: {"observations": seen["observation"], "action_mask": seen["action_mask"].astype(np.float32)}
        for agent, seen in observations.items()
    }
