"""The PPO baseline. Playing it needs only NumPy; `train` needs torch."""

from .agent import PPOAgent
from .api import train

__all__ = ["PPOAgent", "train"]
