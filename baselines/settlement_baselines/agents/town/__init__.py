"""The planner that plays by jobs, on any table."""

from .agent import BEHAVIOURS, FreeRiderAgent, SurvivorAgent, TownPlanner
from .dispositions import Dispositions

__all__ = ["BEHAVIOURS", "Dispositions", "FreeRiderAgent", "SurvivorAgent", "TownPlanner"]
