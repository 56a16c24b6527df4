"""Settlement: agents gather, build, trade, talk and take professions. docs/api.md lists what is public."""

from . import spaces
from .action import Action, goods
from .agent import Agent, AgentState
from .config import Config
from .envs import env, parallel_env, vector_env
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
    "env",
    "goods",
    "load_scenario",
    "parallel_env",
    "play",
    "spaces",
    "vector_env",
]
