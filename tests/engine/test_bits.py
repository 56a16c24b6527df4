import numba
import numpy as np
import pytest

from settlement_env.engine.compiling.bits import RUN, bits_where, lowest_bit
from settlement_env.engine.compiling.jit import TUNED


def first_at_least(cells, first, least):
    bits = bits_where(cells, first, 0xFF00, least)
    return bits, lowest_bit(bits | 1 << 40)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_run_of_cells_becomes_bits(compiled):
    find = numba.njit(first_at_least) if compiled else first_at_least
    cells = np.random.default_rng(0).integers(2**32, size=60, dtype=np.uint32)
    for first, least in enumerate(range(0, 0x10001, 0x800)):
        places = np.flatnonzero(cells[first : first + RUN] & 0xFF00 >= least).tolist()
        assert find(cells, first, least) == (sum(1 << place for place in places), min(places, default=40))
    if compiled and TUNED and not numba.config.DISABLE_JIT:  # numba would take the loops in silence
        code = find.inspect_llvm(find.signatures[0])
        assert "llvm.cttz" in code and f"<{RUN} x i32>" in code
