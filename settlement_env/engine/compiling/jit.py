"""How the engine is compiled, and where the compiled code is kept."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching
from numba.extending import register_jitable

from .linking import KernelPipeline, RulePipeline, register_rule

F = TypeVar("F", bound=Callable[..., Any])

# Rules allocate nothing, so numba's runtime is off, and with it the reference counts on every array.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_RULE_OPTIONS = _OPTIONS | {"pipeline_class": RulePipeline, "no_cpython_wrapper": True}


def rule(function: F) -> F:
    """Compile a function into every kernel that calls it. Called from Python, it runs as Python."""
    register_rule(function, _RULE_OPTIONS | {"forceinline": False})
    return function


def inline_rule(function: F) -> F:
    """A `rule` so small or so hot that calling it would cost more than its body."""
    register_rule(function, _RULE_OPTIONS | {"forceinline": True})
    return function


def accessor(function: F) -> F:
    """A `rule` that returns records. It is pasted into its callers, since a compiled call would return copies.

    Numba then takes the caller's own writes to a record's arrays for dead code, so a caller must hand the records on.
    """
    return cast(F, register_jitable(inline="always", **_RULE_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile an entry point for Python to call. It releases the GIL and is cached on disk.

    No array that it writes may overlap another, and an index that is a variable must not be negative.
    """
    if numba.config.DISABLE_JIT:
        return function
    compiled: Any = numba.njit(nogil=True, pipeline_class=KernelPipeline, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def specialised(compiled: F, *examples: Any) -> F:
    """The kernel for arguments of exactly these types. It checks none, which saves microseconds on each call."""
    if numba.config.DISABLE_JIT:
        return compiled
    return cast(F, cast(Any, compiled).compile(tuple(map(numba.typeof, examples))))


def cache_folder() -> Path:
    """Where compiled code and noise sheets are kept: never the install, which may be read-only."""
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir()) / "settlement-env"


@cache
def _source_hash(*folders: Path) -> str:
    sources = sorted({path for folder in folders for path in folder.rglob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


class _Locator(caching._CacheLocator):
    """Keys the cache on every source a kernel may call; numba alone would watch just the kernel's file."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._name = function.__module__
        self._hash = _source_hash(Path(__file__).parents[1], Path(file).parent)

    def get_cache_path(self) -> str:
        return str(cache_folder() / f"{self._hash}-numba{numba.__version__}")

    def get_source_stamp(self) -> str:
        return self._hash

    def get_disambiguator(self) -> str:
        return self._name

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            if found := super().load_overload(sig, target_context):
                return found
        except Exception:  # a damaged pickle may raise anything
            with contextlib.suppress(OSError):
                self.flush()
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            print(f"Settlement cannot keep its compiled engine ({error}); set NUMBA_CACHE_DIR.", file=sys.stderr)


@cache
def _announce_compiling() -> None:
    print("Compiling part of Settlement; this happens once, and takes up to a minute.", file=sys.stderr)
