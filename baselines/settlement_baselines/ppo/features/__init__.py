"""What the network is given: a fixed function of one observation, compiled like the engine for a CPU or a GPU."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from settlement_env import Config
from settlement_env.engine.data.shapes import MENU_SIZE
from settlement_env.engine.data.state import Array
from settlement_env.engine.perception.menu import MENU_NAMES
from settlement_env.envs.observations import mask_space, observation_space

from .describe import CUE_COUNT, FACT_COUNT, FEATURE_COUNT, KEYS, describe_all
from .routes import BOARDS

__all__ = ["CUE_COUNT", "FACT_COUNT", "FEATURE_COUNT", "MOVES", "compile_features", "features"]

MOVES = slice(MENU_NAMES.index("move_north"), MENU_NAMES.index("move_west") + 1)


def features(observations: Mapping[str, Array], out: Array = None) -> Array:
    """A float32 row for each of a batch of flat-mode observations."""
    # One layout for every caller, since each other would be compiled anew.
    arrays = tuple(np.require(observations[key], dtype, ["C", "W"]) for key, dtype in KEYS.items())
    rows = np.empty((len(arrays[0]), FEATURE_COUNT), np.float32) if out is None else out
    describe_all(arrays, np.empty(BOARDS, np.int16), rows)
    return rows


@cache
def compile_features() -> None:
    """Compile the kernel, or load it from the cache, by giving it an empty batch."""
    space = observation_space(Config(), mask_space(MENU_SIZE))
    features({key: np.empty((0, *(space[key].shape or ()))) for key in KEYS})
