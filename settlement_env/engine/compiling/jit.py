"""The decorators that compile the engine.

On the versions of numba that we test, they use the quicker pipelines of linking.py. On any other, or with
SETTLEMENT_PLAIN_NUMBA=1, they use only numba's public interface. The results are the same.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from .cache import CachedKernel

F = TypeVar("F", bound=Callable[..., Any])

TESTED_NUMBAS = ((0, 68),)
TUNED = numba.version_info.short in TESTED_NUMBAS and os.environ.get("SETTLEMENT_PLAIN_NUMBA", "0") == "0"

_RULE_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
_KERNEL_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True}
if TUNED:
    from . import linking

    _RULE_OPTIONS |= linking.RULE_OPTIONS
    _KERNEL_OPTIONS |= linking.KERNEL_OPTIONS


def _register(function: F, *, inline: bool) -> F:
    if TUNED:
        linking.register_rule(function, _RULE_OPTIONS | {"forceinline": inline})
    else:
        # Numba names compiled functions by counters. Two processes may give one name to a rule for tables of
        # different sizes, and a third that loads both would then call the wrong one. So no call is left.
        register_jitable(forceinline=True, **_RULE_OPTIONS)(function)
    return function


def rule(function: F) -> F:
    """Compile a function into every kernel that calls it. Called from Python, it runs as Python."""
    return _register(function, inline=False)


def inline_rule(function: F) -> F:
    """A `rule` so small or so hot that calling it would cost more than its body."""
    return _register(function, inline=True)


def accessor(function: F) -> F:
    """A `rule` that returns records. It is pasted into its callers, since a compiled call would return copies.

    Numba then takes the caller's own writes to a record's arrays for dead code, so a caller must hand the records on.
    """
    if TUNED:
        return cast(F, register_jitable(inline="always", **_RULE_OPTIONS)(function))
    return cast(F, numba.njit(inline="always")(function))


def in_python(function: F) -> F:
    """An `accessor`, for Python to call."""
    return cast(F, getattr(function, "py_func", function))


def kernel(function: F) -> F:
    """Compile an entry point for Python to call. It releases the GIL and is cached on disk.

    No array that it writes may overlap another, and an index that is a variable must not be negative.
    """
    if numba.config.DISABLE_JIT:
        return function
    return cast(F, CachedKernel(function, _KERNEL_OPTIONS, "tuned" if TUNED else "plain"))


def specialised(compiled: F, *examples: Any) -> F:
    """The kernel for arguments of exactly these types. It checks none, which saves microseconds on each call.

    A kernel that takes records must be called this way, since their types differ from table to table.
    """
    return cast(F, compiled.for_types_of(examples)) if isinstance(compiled, CachedKernel) else compiled
