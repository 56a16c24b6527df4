"""Scripted players."""

from .greedy import GreedyAgent
from .planner import PlannerAgent
from .simple import IdleAgent, RandomAgent
from .town import FreeRiderAgent, SurvivorAgent, TownPlanner

__all__ = ["FreeRiderAgent", "GreedyAgent", "IdleAgent", "PlannerAgent", "RandomAgent", "SurvivorAgent", "TownPlanner"]
