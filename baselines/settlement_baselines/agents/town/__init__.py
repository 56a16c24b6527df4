"""The planner that plays by jobs, on any table."""

from .agent import (
    BEHAVIOURS,
    FreeRiderAgent,
    LiarAgent,
    OpportunistAgent,
    ReciprocatorAgent,
    SurvivorAgent,
    TownPlanner,
)
from .dispositions import Dispositions

__all__ = [
    "BEHAVIOURS",
    "Dispositions",
    "FreeRiderAgent",
    "LiarAgent",
    "OpportunistAgent",
    "ReciprocatorAgent",
    "SurvivorAgent",
    "TownPlanner",
]
