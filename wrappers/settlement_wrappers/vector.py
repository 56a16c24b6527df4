"""What our wrappers of `vector_env` share."""

from typing import Any

from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from settlement_env.envs.vector import SettlementVectorEnv

Vector = VectorEnv[Any, Any, Any]
Infos = dict[str, Any]


class ForwardingWrapper(VectorWrapper):
    """Unlike Gymnasium's, it passes on `state()`, `set_scenarios()` and the rest."""

    def __init__(self, env: Vector) -> None:
        if not isinstance(env, VectorEnv) or not isinstance(env.unwrapped, SettlementVectorEnv):
            raise ValueError(f"expected a Settlement vector_env, not {env!r:.80}")
        super().__init__(env)
        self.game: SettlementVectorEnv = env.unwrapped
        self.same_step = env.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "game" not in vars(self):
            raise AttributeError(name)
        return getattr(self.env if hasattr(self.env, name) else self.game, name)
