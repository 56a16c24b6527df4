"""What our wrappers of `vector_env` share."""

from typing import Any

from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper


class Passing(VectorWrapper):
    """Unlike Gymnasium's, it passes on `state()`, `set_scenarios()` and the rest."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(env, VectorEnv) or not hasattr(env.unwrapped, "set_scenarios"):
            raise ValueError(f"expected a Settlement vector_env, not {env!r:.80}")
        super().__init__(env)
        self.game: Any = env.unwrapped
        self.same_step = env.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "game" not in vars(self):
            raise AttributeError(name)
        return getattr(self.env if hasattr(self.env, name) else self.game, name)
