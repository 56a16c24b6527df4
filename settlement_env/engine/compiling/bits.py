"""Sets of cells as the bits of a number. On a tuned CPU, each of these loops is a few instructions."""

from typing import Any

from numba.extending import overload

from .jit import TUNED

RUN = 16  # the cells that `bits_where` tests


def bits_where(cells: Any, first: int, mask: int, least: int) -> int:
    """A bit for each of `RUN` cells from `first` on, set if the masked cell is at least `least`."""
    bits = 0
    for place in range(RUN):
        bits |= int(cells[first + place] & mask >= least) << place
    return bits


def lowest_bit(bits: int) -> int:
    """Its place. There must be one."""
    place = 0
    while not bits >> place & 1:
        place += 1
    return place


overload(bits_where, strict=False)(lambda cells, first, mask, least: bits_where)
overload(lowest_bit, strict=False)(lambda bits: lowest_bit)

if TUNED:
    from .linking import INLINE_OPTIONS, compare_side_by_side, count_trailing_zeros

    _ON_A_CPU: dict[str, Any] = {"target": "cpu", "strict": False, "jit_options": INLINE_OPTIONS}

    @overload(bits_where, **_ON_A_CPU)
    def _all_at_once(cells: Any, first: Any, mask: Any, least: Any) -> Any:
        return lambda cells, first, mask, least: compare_side_by_side(cells, first, mask, least, RUN)

    @overload(lowest_bit, **_ON_A_CPU)
    def _by_one_instruction(bits: Any) -> Any:
        return lambda bits: count_trailing_zeros(bits)
