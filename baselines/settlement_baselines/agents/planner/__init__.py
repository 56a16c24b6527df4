"""The strongest scripted player."""

from .agent import BEHAVIOURS, SOCIAL, PlannerAgent
from .labels import SUB_ACTIONS

__all__ = ["BEHAVIOURS", "SOCIAL", "SUB_ACTIONS", "PlannerAgent"]
