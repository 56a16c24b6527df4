"""Asking the processor early for memory that will soon be needed. It changes no result."""

from typing import Any

from numba.extending import overload

from .jit import TUNED

_CACHE_LINE = 64  # bytes


def prefetch(array: Any, index: int, size: int) -> None:
    """Fetch `size` bytes from `array.flat[index]` on, in bounds or not. Does nothing but on a tuned CPU."""


@overload(prefetch)
def _elsewhere(array: Any, index: Any, size: Any) -> Any:
    def skip(array: Any, index: Any, size: Any) -> None:
        pass

    return skip


def record_size(records: Any) -> int:
    """The bytes in each. Compiled, it is a constant, which `itemsize` is not."""
    return int(records.dtype.itemsize)


@overload(record_size, inline="always")
def _as_a_constant(records: Any) -> Any:
    size = records.dtype.size

    def constant(records: Any) -> int:
        return size

    return constant


if TUNED:
    from .linking import INLINE_OPTIONS, fetch_line

    @overload(prefetch, target="cpu", jit_options=INLINE_OPTIONS)
    def _on_a_cpu(array: Any, index: Any, size: Any) -> Any:
        def fetch(array: Any, index: Any, size: Any) -> None:
            for offset in range(0, size - 1, _CACHE_LINE):
                fetch_line(array, index, offset)
            fetch_line(array, index, size - 1)

        return fetch
