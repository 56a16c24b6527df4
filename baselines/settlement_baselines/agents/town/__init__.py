"""Scripted players for any table with comforts or great works. They use only the flat menu."""

from .agent import BEHAVIOURS, FreeRiderAgent, SurvivorAgent, TownPlanner, is_a_town

__all__ = ["BEHAVIOURS", "FreeRiderAgent", "SurvivorAgent", "TownPlanner", "is_a_town"]
