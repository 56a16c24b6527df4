"""Ready-made players, and the commands that run and compare them."""

from .agents import GreedyAgent, IdleAgent, PlannerAgent, RandomAgent

__all__ = ["GreedyAgent", "IdleAgent", "PlannerAgent", "RandomAgent"]
