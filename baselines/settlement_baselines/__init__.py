"""Ready-made players, and the commands that run and compare them."""

from .agents import GreedyAgent, IdleAgent, PlannerAgent, RandomAgent
from .ppo import PPOAgent

__all__ = ["GreedyAgent", "IdleAgent", "PPOAgent", "PlannerAgent", "RandomAgent"]
