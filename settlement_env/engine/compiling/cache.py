"""Keeping compiled kernels on disk."""

import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import caching, event

from ...caches import cache_folder
from ...memory import seldom_collecting

_ENGINE = Path(__file__).parents[1]
_ONE_AT_A_TIME = threading.Lock()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _source_hash(folder: Path) -> str:
    """Of every source that a kernel in the folder may call; numba alone would watch just the kernel's file."""
    return _digest(b"".join(path.read_bytes() for path in sorted({*_ENGINE.rglob("*.py"), *folder.rglob("*.py")})))


def _kind_of(value: Any) -> Any:
    """As much as decides its type in numba, which takes milliseconds to work that out for records."""
    if isinstance(value, tuple):
        return type(value), *map(_kind_of, value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return type(value)


class _Announcer(event.Listener):
    announced = False

    def on_start(self, compilation: Any) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            print("Compiling part of Settlement; this happens once, and takes up to a minute.", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


class InFolder(caching.UserProvidedCacheLocator):
    """Numba's own locators refuse a folder that cannot be written, even if it holds all that is needed."""

    def __init__(self, function: FunctionType, file: str) -> None:
        super().__init__(function, file)
        self._folder: str = numba.config.CACHE_DIR

    @classmethod
    def from_function(cls, function: FunctionType, file: str) -> "InFolder":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return self._folder

    def get_source_stamp(self) -> int:
        return 0  # the folder is named after the sources


class CachedKernel:
    def __init__(self, function: Any, options: dict[str, Any], variant: str) -> None:
        self._function, self._options, self._variant = function, options, variant
        self._dispatchers: dict[Any, Any] = {}  # by the types of the arguments
        self._specialised: dict[Any, Callable[..., Any]] = {}
        self._first: Any = None

    def __call__(self, *arguments: Any) -> Any:
        self._first = self._first or self._dispatcher(tuple(map(numba.typeof, arguments)))
        return self._first(*arguments)

    def for_types_of(self, examples: tuple[Any, ...]) -> Callable[..., Any]:
        if (kind := _kind_of(examples)) not in self._specialised:
            types = tuple(map(numba.typeof, examples))
            self._specialised[kind] = self._dispatcher(types).compile(types)
        return self._specialised[kind]

    def _dispatcher(self, types: tuple[Any, ...]) -> Any:
        with _ONE_AT_A_TIME:
            if types not in self._dispatchers:
                with event.install_listener("numba:compile", _Announcer()), seldom_collecting():
                    self._dispatchers[types] = self._compiled(types)
            return self._dispatchers[types]

    def _compiled(self, types: tuple[Any, ...]) -> Any:
        original = self._function
        sources = f"{_source_hash(Path(inspect.getfile(original)).parent)}-numba{numba.__version__}-{self._variant}"
        # Numba names both its files and its symbols after the function, so each version gets a name of its own.
        function = FunctionType(original.__code__, original.__globals__, original.__name__)
        function.__qualname__ = f"{original.__name__}_{_digest(f'{sources} {types}'.encode())}"
        dispatcher = self._cached_in(cache_folder() / sources, function)
        try:
            try:
                dispatcher.compile(types)
            except (EOFError, pickle.UnpicklingError):  # a file was cut off
                dispatcher.recompile()
                dispatcher.compile(types)
        except OSError as error:
            print(f"Settlement cannot keep its compiled engine ({error}); set NUMBA_CACHE_DIR.", file=sys.stderr)
            if not dispatcher.signatures:  # it failed on reading, so has compiled nothing yet
                dispatcher = numba.njit(**self._options)(function)
                dispatcher.compile(types)
        return dispatcher

    def _cached_in(self, folder: Path, function: Any) -> Any:
        config = numba.config
        before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.{InFolder.__name__}"
        try:
            return numba.njit(cache=True, **self._options)(function)
        finally:
            config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before
