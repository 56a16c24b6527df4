"""Asking the processor early for memory that will soon be needed. It changes no result."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

_CACHE_LINE = 64  # bytes


def prefetch(array: Any, index: int, size: int) -> None:
    """Fetch `size` bytes from `array.flat[index]` on, in bounds or not. Does nothing in Python or on a GPU."""


@overload(prefetch)
def _elsewhere(array: Any, index: Any, size: Any) -> Any:
    def skip(array: Any, index: Any, size: Any) -> None:
        pass

    return skip


@overload(prefetch, target="cpu", jit_options={"forceinline": True, "_nrt": False})
def _on_a_cpu(array: Any, index: Any, size: Any) -> Any:
    def fetch(array: Any, index: Any, size: Any) -> None:
        for offset in range(0, size - 1, _CACHE_LINE):
            _fetch_line(array, index, offset)
        _fetch_line(array, index, size - 1)

    return fetch


@intrinsic
def _fetch_line(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        address = cgutils.pointer_add(builder, item, arguments[2], cgutils.voidptr_t)
        for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        llvm_prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(llvm_prefetch, [address, for_reading, keep_close, as_data])

    return types.void(array, types.intp, types.intp), generate
