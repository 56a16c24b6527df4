"""Scripted players."""

from .greedy import GreedyAgent
from .planner import PlannerAgent
from .simple import IdleAgent, RandomAgent

__all__ = ["GreedyAgent", "IdleAgent", "PlannerAgent", "RandomAgent"]
