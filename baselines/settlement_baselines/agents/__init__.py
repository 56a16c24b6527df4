"""Scripted players."""

from .greedy import GreedyAgent
from .planner import MenuPlanner, PlannerAgent
from .simple import IdleAgent, RandomAgent
from .town import (
    Dispositions,
    FreeRiderAgent,
    LiarAgent,
    OpportunistAgent,
    ReciprocatorAgent,
    SurvivorAgent,
    TownPlanner,
)

__all__ = [
    "Dispositions",
    "FreeRiderAgent",
    "GreedyAgent",
    "IdleAgent",
    "LiarAgent",
    "MenuPlanner",
    "OpportunistAgent",
    "PlannerAgent",
    "RandomAgent",
    "ReciprocatorAgent",
    "SurvivorAgent",
    "TownPlanner",
]
