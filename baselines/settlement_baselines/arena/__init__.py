"""Comparing players on the same seeds. docs/arena.md describes it."""

from .results import Overview, Results, load_results
from .run import Arena

__all__ = ["Arena", "Overview", "Results", "load_results"]
