"""Settlement: agents gather, build, trade, talk and take professions. docs/api.md lists what is public."""

from .action import Action, goods
from .agent import Agent, AgentState
from .config import Config
from .errors import StopRun
from .match import Result, play
from .scenarios import Scenario, load_scenario

__all__ = [
    "Action",
    "Agent",
    "AgentState",
    "Config",
    "Result",
    "Scenario",
    "StopRun",
    "goods",
    "load_scenario",
    "play",
]
