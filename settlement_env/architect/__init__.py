"""The level architect: from a brief, to a level, to a checked scenario. docs/architect.md is its manual."""

from .agent import LevelArchitectAgent
from .layout import level_scenario
from .preview import preview
from .scene import to_glb

__all__ = ["LevelArchitectAgent", "level_scenario", "preview", "to_glb"]
