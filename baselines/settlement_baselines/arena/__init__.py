"""Comparing players on the same seeds. docs/arena.md describes it."""

from .joining import compare
from .results import Overview, Results, load_results
from .run import Arena

__all__ = ["Arena", "Overview", "Results", "compare", "load_results"]
