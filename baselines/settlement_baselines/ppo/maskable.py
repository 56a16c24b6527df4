"""The same network and settings, trained by sb3-contrib's MaskablePPO."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn
from torch import Tensor, nn

from settlement_env import Scenario
from settlement_wrappers.sb3 import SettlementVecEnv

from .features import Features
from .network import Network
from .rewards import RewardShaping
from .settings import MAX_GRADIENT_NORM, Annealed, Settings


class _Features(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Dict, features: Features) -> None:
        super().__init__(observation_space, features.count)
        self._features = features

    def forward(self, observations: dict[str, Tensor]) -> Tensor:
        rows = self._features({key: batch.numpy(force=True) for key, batch in observations.items()})
        return torch.as_tensor(rows, device=observations["status"].device)


class _Body(nn.Module):
    """The network, under the names that SB3 calls."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        logits, values, _ = self.network(rows)
        return logits, values[:, None]

    def forward_actor(self, rows: Tensor) -> Tensor:
        return self(rows)[0]

    def forward_critic(self, rows: Tensor) -> Tensor:
        return self(rows)[1]


class _Policy(MaskableActorCriticPolicy):
    def __init__(
        self, observation_space: spaces.Dict, action_space: spaces.Discrete, lr_schedule: Schedule, network: Network
    ) -> None:
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            [],
            features_extractor_class=_Features,
            features_extractor_kwargs={"features": network.features},
        )
        self.mlp_extractor = _Body(network)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)


class _Shaped(VecEnvWrapper):
    """Shapes the rewards, and times the environment and its adapter."""

    shaping: RewardShaping[np.ndarray]
    seconds = 0.0

    @contextmanager
    def _timed(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - began

    def reset(self) -> VecEnvObs:
        with self._timed():
            return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        with self._timed():
            observations, rewards, dones, infos = self.venv.step_wait()
        return observations, self.shaping(rewards, dones), dones, infos

    def env_method(self, *arguments: Any, **options: Any) -> list[object]:
        with self._timed():
            return self.venv.env_method(*arguments, **options)


class MaskableTrainer:
    def __init__(self, network: Network, scenario: Scenario, settings: Settings) -> None:
        self._config = config = scenario.config
        self._envs = _Shaped(SettlementVecEnv(settings.world_count(config), scenario=scenario))
        self.model = MaskablePPO(
            _Policy,
            self._envs,
            n_steps=config.max_cycles,
            batch_size=_even_minibatch(settings.steps_per_update(config), settings.minibatch_size(config)),
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip,
            vf_coef=settings.value_weight,
            max_grad_norm=MAX_GRADIENT_NORM,
            stats_window_size=self._envs.num_envs,
            policy_kwargs={"network": network},
            device=settings.device,
        )
        self.model.set_logger(Logger(None, []))
        self.optimizers = [self.model.policy.optimizer]

    def update(self, annealed: Annealed) -> dict[str, float]:
        model, envs = self.model, self._envs
        model.set_random_seed(annealed.seed)
        model.lr_schedule, model.ent_coef = ConstantSchedule(annealed.learning_rate), annealed.entropy_bonus
        envs.shaping, envs.seconds = RewardShaping(self._config, annealed.reward_clip), 0.0
        model.learn(model.n_steps * model.n_envs)
        logged = model.logger.name_to_value
        return {
            "return": float(np.mean([episode["r"] for episode in model.ep_info_buffer or ()])),
            "entropy": -float(logged["train/entropy_loss"]),
            "value_loss": float(logged["train/value_loss"]),
            "env_seconds": envs.seconds,
        }


def _even_minibatch(steps: int, wanted: int) -> int:
    """A size near the one wanted that leaves no sliver: SB3 makes NaN of a last minibatch of one step."""
    size = -(-steps // max(steps // wanted, 1))
    while steps % size == 1:
        size += 1
    return size
