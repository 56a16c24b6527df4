"""Scripted players for any table with comforts or great works. They use only the flat menu."""

from .agent import BEHAVIOURS, FreeRiderAgent, SurvivorAgent, TownPlanner

__all__ = ["BEHAVIOURS", "FreeRiderAgent", "SurvivorAgent", "TownPlanner"]
