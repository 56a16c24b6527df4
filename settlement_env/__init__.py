"""Settlement: agents gather, build, trade, talk and take professions. docs/api.md lists what is public."""

from . import spaces, text
from .action import Action, goods
from .agent import Agent, AgentState
from .config import Config
from .envs import env, parallel_env, vector_env
from .errors import StopRun
from .game import SettlementGame
from .match import Result, play
from .scenarios import Scenario, load_scenario

__all__ = [
    "Action",
    "Agent",
    "AgentState",
    "Config",
    "Result",
    "Scenario",
    "SettlementGame",
    "StopRun",
    "env",
    "goods",
    "load_scenario",
    "parallel_env",
    "play",
    "spaces",
    "text",
    "vector_env",
]
