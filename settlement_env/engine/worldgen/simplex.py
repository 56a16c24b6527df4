"""Fills a sheet with OpenSimplex noise, on one thread: the library's array functions use OpenMP, which kills forks."""

from unittest.mock import patch

from ..compiling.jit import kernel
from ..data.state import Array

# opensimplex asks numba to cache its functions, which fails on import where no folder can be written.
with patch("numba.core.dispatcher.Dispatcher.enable_caching"):
    from opensimplex import OpenSimplex
    from opensimplex.internals import _noise2


def permutation(seed: int) -> Array:
    return OpenSimplex(seed)._perm


@kernel
def fill_sheet(sheet: Array, permutation: Array, frequency: float, amplitude: float) -> None:
    for y in range(sheet.shape[0]):
        for x in range(sheet.shape[1]):
            sheet[y, x] = int((_noise2(x * frequency, y * frequency, permutation) + 1) * amplitude)
