"""Settlement: agents gather, build, trade, talk and take professions. docs/api.md lists what is public."""

from . import rules, spaces, text
from .envs import env, parallel_env, vector_env
from .errors import StopRun
from .runners.agent import Agent, AgentState
from .runners.game import SettlementGame
from .runners.match import play
from .runners.results import Result
from .runners.seat import TextSeat
from .runtime.action import Action, Position, Terms
from .runtime.goods import Goods, goods
from .runtime.job import Job, JobReport, JobRow
from .runtime.own_institution import Dawn
from .runtime.percept import NearbyAgent, NearbyBuilding, NearbyDeposit
from .runtime.recipes import draw_scenario
from .runtime.snapshot import Snapshot
from .scenarios import Scenario, load_scenario
from .scenarios.config import Config

__all__ = [
    "Action",
    "Agent",
    "AgentState",
    "Config",
    "Dawn",
    "Goods",
    "Job",
    "JobReport",
    "JobRow",
    "NearbyAgent",
    "NearbyBuilding",
    "NearbyDeposit",
    "Position",
    "Result",
    "Scenario",
    "SettlementGame",
    "Snapshot",
    "StopRun",
    "Terms",
    "TextSeat",
    "draw_scenario",
    "env",
    "goods",
    "load_scenario",
    "parallel_env",
    "play",
    "rules",
    "spaces",
    "text",
    "vector_env",
]
