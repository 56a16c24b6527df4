"""Stable-Baselines3: a `VecEnv` in which every agent is an env, and a feature extractor for the view."""

import time
import warnings
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices
from torch import Tensor, nn

from settlement_env import vector_env
from settlement_env.envs.fitting import ScenarioSources
from settlement_env.envs.showing import checked_render_mode
from settlement_env.spaces import VIEW_CHANNELS

__all__ = ["SettlementExtractor", "SettlementVecEnv"]

_LEVEL = VIEW_CHANNELS.index("level")
_IDS = [channel for channel in range(len(VIEW_CHANNELS)) if channel != _LEVEL]


class SettlementVecEnv(VecEnv):
    """Each agent of each world is one env, so a model learns one policy for all. Other keywords override `Config`.

    A slot is done when its agent dies or its world ends. A dead slot then idles, with blank observations and no reward,
    and is done once more when its world ends, so that it borrows no value from the next episode. Nothing is
    bootstrapped at the turn limit, since agents see the turns left and the score is final.
    """

    def __init__(
        self,
        num_worlds: int = 1,
        *,
        scenario: ScenarioSources = "default",
        action_mode: str = "flat",
        threads: int = 1,
        render_mode: str | None = None,
        **overrides: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode, ["rgb_array"])
        options = {"threads": threads, "autoreset_mode": "same_step", "render_mode": render_mode}
        options["action_mode"] = action_mode
        self.envs = vector_env(num_worlds, scenario=scenario, **options, **overrides)  # type: ignore[arg-type]
        self.infos: dict[str, Any] = {}  # the vector env's latest, as arrays over the slots
        self._observations: dict[str, Any] = {}
        self._actions: Any = None
        self._began = time.time()
        self._returns, self._lengths = np.zeros(self.envs.num_envs), np.zeros(self.envs.num_envs, int)
        super().__init__(self.envs.num_envs, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> Any:
        self._observations, self.infos = self.envs.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return dict(self._observations)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, arrays = self.envs.step(self._actions)
        ended, reborn = terminated | truncated, ~self.infos["alive"] & arrays["alive"]
        self._returns += rewards
        self._lengths += self.infos["alive"] * arrays.get("turns", 1)
        # A full dict for each slot on each turn would cost more than the game does.
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for slot in np.flatnonzero(ended).tolist():
            infos[slot] = self._last_info(slot, arrays)
        for slot in np.flatnonzero(reborn).tolist():
            infos[slot]["terminal_observation"] = {key: batch[slot] for key, batch in self._observations.items()}
        self._returns[ended] = self._lengths[ended] = 0
        self._observations, self.infos = observations, arrays
        return dict(observations), rewards, ended | reborn, infos

    def _last_info(self, slot: int, arrays: dict[str, Any]) -> dict[str, Any]:
        return {key: arrays["final_info"][key].item(slot) for key in self.envs.scenario.spaces.INFO_KEYS} | {
            "terminal_observation": arrays["final_obs"][slot],
            "TimeLimit.truncated": False,
            "episode": {"r": self._returns.item(slot), "l": self._lengths.item(slot), "t": time.time() - self._began},
        }

    def action_masks(self) -> np.ndarray:
        if not self._observations:
            raise RuntimeError("call reset() before action_masks()")
        return self._observations["action_mask"].astype(bool)

    def get_images(self) -> Any:
        """One for each world, which `render()` lays side by side."""
        return self.envs.render()

    def close(self) -> None:
        self.envs.close()

    # The slots are not objects of their own, so each answers as this one does.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError("the slots share one environment, so an attribute cannot be set for only some")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"a slot's only method is action_masks, not {method_name!r}")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        # It reports episodes as a Monitor does. Told so, `evaluate_policy` counts those and not idle stretches.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


class SettlementExtractor(BaseFeaturesExtractor):
    """Embeds each cell's ids, reads the view with one layer, and joins the other observations to it.

    Frames that `VecFrameStack` has stacked are all read.
    """

    def __init__(self, observation_space: gymnasium.spaces.Dict, embedding_dim: int = 4, view_dim: int = 64) -> None:
        highest = {key: torch.as_tensor(box.high, dtype=torch.float32) for key, box in observation_space.items()}  # type: ignore[attr-defined]
        view = highest.pop("observation")
        super().__init__(observation_space, view_dim + sum(high.numel() for high in highest.values()))
        self._keys = list(highest)
        self._frames = frames = view.shape[-1] // len(VIEW_CHANNELS)
        cell = view[0, 0, ::frames]  # SB3 joins whole frames, but repeats each bound in its place
        counts = cell[_IDS].long() + 1
        self.first_ids = nn.Buffer(counts.cumsum(0) - counts)
        self.top_level = nn.Buffer(cell[_LEVEL].clone())
        self.scales = nn.Buffer(torch.cat([high.flatten() for high in highest.values()]))
        self.embedding = nn.EmbeddingBag(int(counts.sum()), embedding_dim, mode="mean")
        self.view = nn.Sequential(nn.Linear(view[..., 0].numel() * frames * (embedding_dim + 1), view_dim), nn.ReLU())

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """The first release read only the oldest of stacked frames, so a model that it trained must go on doing so."""
        saved, layer = state.get(f"{prefix}view.0.weight"), self.get_parameter("view.0.weight")
        if saved is not None and self._frames > 1 and saved.shape[1] * self._frames == layer.shape[1]:
            warnings.warn(
                "this model was trained on only the oldest of its stacked frames; train it anew", stacklevel=1
            )
            self._frames = 1
            for name in ("view.0.weight", "embedding.weight"):
                self.get_parameter(name).data = state[prefix + name].to(layer.device, copy=True)
        super()._load_from_state_dict(state, prefix, *rest)

    def forward(self, observations: dict[str, Tensor]) -> Tensor:
        view = observations["observation"][..., : self._frames * len(VIEW_CHANNELS)]
        if not torch.compiler.is_compiling() and view[:1].float().frac().any():
            raise ValueError(
                "the view holds ids, which must not be normalized; "
                "use VecNormalize(envs, norm_obs=False), or leave 'observation' out of its norm_obs_keys"
            )
        cells = view.reshape(-1, len(VIEW_CHANNELS))
        embedded = self.embedding(cells[:, _IDS].long() + self.first_ids)
        seen = torch.cat([embedded, cells[:, _LEVEL, None] / self.top_level], dim=1).reshape(len(view), -1)
        others = torch.cat([observations[key].flatten(1) for key in self._keys], dim=1)
        return torch.cat([self.view(seen), others / self.scales], dim=1)
