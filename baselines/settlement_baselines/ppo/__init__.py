"""The PPO baseline. Playing it needs only NumPy; `training` and its trainers need torch."""

from .agent import PPOAgent

__all__ = ["PPOAgent"]
