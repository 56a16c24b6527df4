"""Sheets of OpenSimplex noise, one per octave. A world's height is the sum of a window on each."""

import contextlib
import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...caches import cache_folder
from ..data.state import Array

HEIGHT_LEVELS = 2048  # the windows sum to a height from 0 up to this
_MARGIN = 512  # a window has at least this many places along each axis
_KEPT_SIDE = 1024  # larger sheets would fill the disk, so they are made afresh


@lru_cache(maxsize=2)
def noise_sheets(side: int, scale: float, octaves: int, persistence: float, lacunarity: float) -> Array:
    """uint16 `(octaves, side, side)`."""
    path = cache_folder() / f"noise-{HEIGHT_LEVELS}-{side}-{scale}-{octaves}-{persistence}-{lacunarity}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path)

    # Importing opensimplex is slow, and needless once the sheets are on disk.
    from .simplex import fill_sheet, permutation

    sheets = np.empty((octaves, side, side), np.uint16)
    weights = persistence ** np.arange(octaves)
    for octave, weight in enumerate(weights / weights.sum()):
        fill_sheet(sheets[octave], permutation(octave), lacunarity**octave / scale, weight * (HEIGHT_LEVELS - 1) / 2)
    if side <= _KEPT_SIDE:
        _keep(sheets, path)
    return sheets


def _keep(sheets: Array, path: Path) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npy")
        np.save(draft, sheets)
        draft.replace(path)


def sheet_side(size: int) -> int:
    """Large enough for maps of the given size."""
    return -(-size // _MARGIN) * _MARGIN + _MARGIN
