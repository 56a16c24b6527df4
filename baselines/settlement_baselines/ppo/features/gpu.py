"""The same features on a GPU, with a thread for each agent."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numba import cuda

from settlement_env.engine.data.state import Array

from . import Features
from .describe import describe
from .layout import Layout
from .routes import BOARDS

_THREADS_PER_BLOCK = 128


@cache
def _on_device(features: Features) -> Layout:
    return Layout._make(cuda.to_device(part) if isinstance(part, np.ndarray) else part for part in features.layout)


def features_on_gpu(features: Features, observations: Mapping[str, Array], out: Array) -> None:
    """From and into arrays on the device."""
    blocks = -(-len(out) // _THREADS_PER_BLOCK)
    _describe_each[blocks, _THREADS_PER_BLOCK](_on_device(features), *features.parts(observations), out)


@cuda.jit
def _describe_each(
    at: Layout, views: Array, goods: Array, statuses: Array, neighbors: Array, masks: Array, recipes: Array, rows: Array
) -> None:
    slot = cuda.grid(1)
    if slot < len(rows):
        observations = views, goods, statuses, neighbors, masks, recipes
        describe(at, observations, slot, cuda.local.array(BOARDS, np.int16), rows[slot])
