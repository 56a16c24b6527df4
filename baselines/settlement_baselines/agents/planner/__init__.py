"""The strongest scripted player."""

from .agent import BEHAVIOURS, SOCIAL, MenuPlanner, PlannerAgent
from .labels import SUB_ACTIONS

__all__ = ["BEHAVIOURS", "SOCIAL", "SUB_ACTIONS", "MenuPlanner", "PlannerAgent"]
