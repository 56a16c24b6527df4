"""Ready-made players, and the commands that run and compare them."""

from .agents import (
    Dispositions,
    FreeRiderAgent,
    GreedyAgent,
    IdleAgent,
    MenuPlanner,
    PlannerAgent,
    RandomAgent,
    SurvivorAgent,
    TownPlanner,
)
from .ppo import PPOAgent, train

__all__ = [
    "Dispositions",
    "FreeRiderAgent",
    "GreedyAgent",
    "IdleAgent",
    "MenuPlanner",
    "PPOAgent",
    "PlannerAgent",
    "RandomAgent",
    "SurvivorAgent",
    "TownPlanner",
    "train",
]
