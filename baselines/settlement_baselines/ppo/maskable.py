"""The same network and settings, trained by sb3-contrib's MaskablePPO."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn
from torch import Tensor, nn

from settlement_env import Config, Scenario, Snapshot
from settlement_wrappers.sb3 import SettlementVecEnv

from .actor import Reader
from .network import Network
from .rewards import Reward, RewardShaping, checked_reward, with_team_shares
from .rollout import Rollout
from .settings import MAX_GRADIENT_NORM, Annealed, Settings


class _Features(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Dict, features: Reader) -> None:
        super().__init__(observation_space, features.count)
        self._features = features

    def forward(self, observations: dict[str, Tensor] | Tensor) -> Tensor:
        if isinstance(observations, Tensor):  # a `Rollout` has made them already
            return observations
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

    def __init__(self, envs: SettlementVecEnv, settings: Settings, reward: Reward | None) -> None:
        super().__init__(envs)
        self._envs, self._team_shares, self._reward = envs, settings.team_shares, reward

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
        arrays = self._envs.infos.get("final_info", self._envs.infos)
        rewards = with_team_shares(rewards, arrays, self._team_shares, self._envs)
        own = checked_reward(self._reward, rewards, arrays) if self._reward else None
        return observations, self.shaping(rewards, dones, own=own), dones, infos

    def env_method(self, *arguments: Any, **options: Any) -> list[object]:
        with self._timed():
            return self.venv.env_method(*arguments, **options)


class _Trainer:
    def __init__(self, network: Network, envs: VecEnv, steps: int, config: Config, settings: Settings) -> None:
        self.config, self.settings = config, settings
        self.model = MaskablePPO(
            _Policy,
            envs,
            n_steps=steps,
            batch_size=_even_minibatch(steps * envs.num_envs, settings.minibatch_size(config)),
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip,
            vf_coef=settings.value_weight,
            max_grad_norm=MAX_GRADIENT_NORM,
            stats_window_size=envs.num_envs,
            policy_kwargs={"network": network},
            device=settings.device,
        )
        self.model.set_logger(Logger(None, []))
        self.optimizers = [self.model.policy.optimizer]

    def update(self, annealed: Annealed) -> dict[str, float]:
        model = self.model
        model.set_random_seed(annealed.seed)
        model.lr_schedule, model.ent_coef = ConstantSchedule(annealed.learning_rate), annealed.entropy_bonus
        measures, logged = self.learn(annealed), model.logger.name_to_value
        entropy, value_loss = -float(logged["train/entropy_loss"]), float(logged["train/value_loss"])
        return measures | {"entropy": entropy, "value_loss": value_loss}

    def learn(self, annealed: Annealed) -> dict[str, float]:
        raise NotImplementedError


class MaskableTrainer(_Trainer):
    def __init__(
        self, networks: Sequence[Network], scenario: Scenario, settings: Settings, reward: Reward | None = None
    ) -> None:
        config = scenario.config
        self._envs = _Shaped(SettlementVecEnv(settings.world_count(config), scenario=scenario), settings, reward)
        super().__init__(networks[0], self._envs, config.max_cycles, config, settings)

    def learn(self, annealed: Annealed) -> dict[str, float]:
        model, envs = self.model, self._envs
        envs.shaping, envs.seconds = RewardShaping(self.config, annealed.reward_clip, self.settings.gamma), 0.0
        model.learn(model.n_steps * model.n_envs)
        returns = [episode["r"] for episode in model.ep_info_buffer or ()]
        return {"return": float(np.mean(returns)), "env_seconds": envs.seconds}


class MaskableJobTrainer(_Trainer):
    """SB3 asks every env on every step, and discounts all steps alike. So it is handed the decisions of a `Rollout`."""

    def __init__(
        self,
        networks: Sequence[Network],
        scenario: Scenario,
        settings: Settings,
        reward: Reward | None = None,
        snapshot: Snapshot | None = None,
    ) -> None:
        self.rollout = Rollout(networks, scenario, settings, reward, snapshot)
        only_for_its_spaces = SettlementVecEnv(scenario=scenario, action_mode="jobs")
        super().__init__(networks[0], only_for_its_spaces, 2, self.rollout.config, settings)
        self.model.policy.observation_space = spaces.Box(-np.inf, np.inf, (networks[0].features.count,))

    def learn(self, annealed: Annealed) -> dict[str, float]:
        model, rollout, features = self.model, self.rollout, self.rollout.networks[0].features
        measures, decisions = rollout.collect(annealed), rollout.deciding[:-1]
        advantages, values = rollout.advantages(rollout.shaped_rewards)[decisions], rollout.values[:-1][decisions]
        rows, space = rollout.features[rollout.rows[decisions]], model.policy.observation_space
        model.rollout_buffer = buffer = MaskableRolloutBuffer(len(rows), space, model.action_space, model.device)
        for name, column in {
            "observations": rows,
            "action_masks": rows[:, : features.menu_size],
            "actions": rollout.actions[decisions],
            "log_probs": rollout.action_probabilities[decisions].log(),
            "values": values,
            "advantages": advantages,
            "returns": advantages + values,
        }.items():
            setattr(buffer, name, column.numpy().reshape(getattr(buffer, name).shape))
        buffer.full = True
        model.batch_size = _even_minibatch(len(rows), self.settings.minibatch_size(self.config))
        model.train()
        return measures


def _even_minibatch(steps: int, wanted: int) -> int:
    """A size near the one wanted that leaves no sliver: SB3 makes NaN of a last minibatch of one step."""
    size = -(-steps // max(steps // wanted, 1))
    while steps % size == 1:
        size += 1
    return size
