"""The strongest scripted player."""

from .agent import BEHAVIOURS, PlannerAgent
from .labels import SUB_ACTIONS

__all__ = ["BEHAVIOURS", "SUB_ACTIONS", "PlannerAgent"]
