"""Fills a sheet with OpenSimplex noise, on one thread: the library's array functions use OpenMP, which kills forks."""

from opensimplex import OpenSimplex
from opensimplex.internals import _noise2

from ..compiling.jit import kernel
from ..data.state import Array


def permutation(seed: int) -> Array:
    return OpenSimplex(seed)._perm


@kernel
def fill_sheet(sheet: Array, permutation: Array, frequency: float, amplitude: float) -> None:
    for y in range(sheet.shape[0]):
        for x in range(sheet.shape[1]):
            sheet[y, x] = int((_noise2(x * frequency, y * frequency, permutation) + 1) * amplitude)
