"""Ready-made players, and the commands that run and compare them."""

from .agents import (
    Dispositions,
    FreeRiderAgent,
    GreedyAgent,
    IdleAgent,
    LiarAgent,
    MenuPlanner,
    OpportunistAgent,
    PlannerAgent,
    RandomAgent,
    ReciprocatorAgent,
    SurvivorAgent,
    TownPlanner,
)
from .ppo import PPOAgent, train

__all__ = [
    "Dispositions",
    "FreeRiderAgent",
    "GreedyAgent",
    "IdleAgent",
    "LiarAgent",
    "MenuPlanner",
    "OpportunistAgent",
    "PPOAgent",
    "PlannerAgent",
    "RandomAgent",
    "ReciprocatorAgent",
    "SurvivorAgent",
    "TownPlanner",
    "train",
]
