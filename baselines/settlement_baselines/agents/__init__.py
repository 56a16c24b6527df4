"""Scripted players."""

from .greedy import GreedyAgent
from .planner import MenuPlanner, PlannerAgent
from .simple import IdleAgent, RandomAgent
from .town import Dispositions, FreeRiderAgent, SurvivorAgent, TownPlanner

__all__ = [
    "Dispositions",
    "FreeRiderAgent",
    "GreedyAgent",
    "IdleAgent",
    "MenuPlanner",
    "PlannerAgent",
    "RandomAgent",
    "SurvivorAgent",
    "TownPlanner",
]
