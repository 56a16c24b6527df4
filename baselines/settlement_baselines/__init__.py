"""Ready-made players, and the commands that run and compare them."""

from .agents import IdleAgent, RandomAgent

__all__ = ["IdleAgent", "RandomAgent"]
