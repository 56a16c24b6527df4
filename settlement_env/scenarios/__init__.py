"""Scenarios: a config and, optionally, a hand-made map. The built-in ones are the TOML files beside this."""

from .drawing import TERRAIN_SYMBOLS, Drawing, PlacedAgent, PlacedBuilding, PlacedDeposit
from .files import BUILT_IN, ScenarioSource, load_scenario, parse_scenario, to_toml
from .obstacles import UnplayableWarning
from .scenario import Scenario

__all__ = [
    "BUILT_IN",
    "TERRAIN_SYMBOLS",
    "Drawing",
    "PlacedAgent",
    "PlacedBuilding",
    "PlacedDeposit",
    "Scenario",
    "ScenarioSource",
    "UnplayableWarning",
    "load_scenario",
    "parse_scenario",
    "to_toml",
]
