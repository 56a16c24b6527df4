"""What the network is given: a fixed function of one observation, compiled like the engine for a CPU or a GPU."""

from collections.abc import Mapping

import numpy as np

from settlement_env.engine.menu import MENU_NAMES
from settlement_env.engine.state import Array

from .describe import CUE_COUNT, FACT_COUNT, FEATURE_COUNT, KEYS, describe_all
from .routes import BOARDS

__all__ = ["CUE_COUNT", "FACT_COUNT", "FEATURE_COUNT", "MOVES", "features"]

MOVES = slice(MENU_NAMES.index("move_north"), MENU_NAMES.index("move_west") + 1)


def features(observations: Mapping[str, Array], out: Array = None) -> Array:
    """A float32 row for each of a batch of flat-mode observations."""
    # One layout for every caller, since each other would be compiled anew.
    arrays = tuple(np.require(observations[key], dtype, ["C", "W"]) for key, dtype in KEYS.items())
    rows = np.empty((len(arrays[0]), FEATURE_COUNT), np.float32) if out is None else out
    describe_all(arrays, np.empty(BOARDS, np.int16), rows)
    return rows
