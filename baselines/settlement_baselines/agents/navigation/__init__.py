"""An agent's own map, and walks over it. A folder of its own, since any edit beside a kernel recompiles it."""

from .atlas import FRONTIER, Atlas, Goal, Route, deposit_of, frontier, ground, land_for, near, site

__all__ = ["FRONTIER", "Atlas", "Goal", "Route", "deposit_of", "frontier", "ground", "land_for", "near", "site"]
