"""What the network is given: a fixed function of one observation, compiled like the engine for a CPU or a GPU."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from settlement_env.engine.menu import MENU_NAMES
from settlement_env.engine.state import Array

from .describe import CUE_COUNT, FACT_COUNT, FEATURE_COUNT, describe, describe_all
from .routes import BOARDS

__all__ = ["CUE_COUNT", "FACT_COUNT", "FEATURE_COUNT", "MOVES", "features", "features_on_gpu"]

MOVES = slice(MENU_NAMES.index("move_north"), MENU_NAMES.index("move_west") + 1)
_DTYPES = {"observation": "u1", "inventory": "f4", "status": "f4", "neighbors": "f4", "action_mask": "i1"}
_THREADS_PER_BLOCK = 128


def features(observations: Mapping[str, Array], out: Array = None) -> Array:
    """A float32 row for each of a batch of flat-mode observations."""
    # One layout for every caller, since each other would be compiled anew.
    arrays = tuple(np.require(observations[key], dtype, "CW") for key, dtype in _DTYPES.items())
    rows = np.empty((len(arrays[0]), FEATURE_COUNT), np.float32) if out is None else out
    describe_all(arrays, np.empty(BOARDS, np.int16), rows)
    return rows


def features_on_gpu(observations: Mapping[str, Array], out: Array) -> None:
    """The same, from and into arrays on the device."""
    blocks = -(-len(out) // _THREADS_PER_BLOCK)
    _gpu_kernel()[blocks, _THREADS_PER_BLOCK](*(observations[key] for key in _DTYPES), out)


@cache
def _gpu_kernel() -> Any:
    from numba import cuda

    def describe_each(views: Array, goods: Array, statuses: Array, neighbors: Array, masks: Array, rows: Array) -> None:
        slot = cuda.grid(1)
        if slot < len(rows):
            describe((views, goods, statuses, neighbors, masks), slot, cuda.local.array(BOARDS, np.int16), rows[slot])

    return cuda.jit(describe_each)
