"""The same features on a GPU, with a thread for each agent."""

from collections.abc import Mapping

import numpy as np
from numba import cuda

from settlement_env.engine.data.state import Array

from .describe import KEYS, describe
from .routes import BOARDS

_THREADS_PER_BLOCK = 128


def features_on_gpu(observations: Mapping[str, Array], out: Array) -> None:
    """From and into arrays on the device."""
    blocks = -(-len(out) // _THREADS_PER_BLOCK)
    _describe_each[blocks, _THREADS_PER_BLOCK](*(observations[key] for key in KEYS), out)


@cuda.jit
def _describe_each(views: Array, goods: Array, statuses: Array, neighbors: Array, masks: Array, rows: Array) -> None:
    slot = cuda.grid(1)
    if slot < len(rows):
        describe((views, goods, statuses, neighbors, masks), slot, cuda.local.array(BOARDS, np.int16), rows[slot])
