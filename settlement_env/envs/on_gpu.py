"""A batch of worlds on an NVIDIA GPU. It is laid out on the host, moved once, and stays there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import cuda

from ..engine import gpu
from ..engine.data.state import UNKNOWN, Array
from ..engine.step import RESTART
from ..runtime.simulation import Simulation
from ..scenarios import Scenario
from .on_cpu import check_layout, out_of_range

_BLOCK = 64  # threads; small, because a world's thread needs many registers
_ARRAYS = ("batch", "observations", "results")


def _launch(kernel: Any, threads: int, *arguments: Any) -> None:
    kernel[-(-threads // _BLOCK), min(threads, _BLOCK)](*arguments)


def _all_on_device(arrays: Any) -> Any:
    return arrays._make(_usable(cuda.to_device(array)) for array in arrays)


def _from_anywhere(given: Any) -> Array:
    """As numba's array if it is on the device, and else as NumPy's."""
    if hasattr(given, "__cuda_ndarray__"):
        return given
    return cuda.as_cuda_array(given) if hasattr(given, "__cuda_array_interface__") else np.ascontiguousarray(given)


def _on_the_device(array: Array) -> Array:
    return cuda.to_device(array) if isinstance(array, np.ndarray) else array


def _on_host(arrays: Any) -> Any:
    return arrays._make(array.copy_to_host() for array in arrays)


class _Logic:
    """What training loops do with flags, and numba's device arrays cannot."""

    def __or__(self, other: Any) -> Array:
        return _combined(self, other, 0b1110)

    def __and__(self, other: Any) -> Array:
        return _combined(self, other, 0b1000)

    def __invert__(self) -> Array:
        return _combined(self, self, 0b0001)

    def any(self: Any) -> bool:
        return bool(self.copy_to_host().any())

    def all(self: Any) -> bool:
        return bool(self.copy_to_host().all())


@cache
def _with_logic(kind: type) -> type:
    return kind if issubclass(kind, _Logic) else type("DeviceFlags", (kind, _Logic), {})


def _usable(array: Array) -> Array:
    """Gives a row of flags its operators. It stays a device array to numba and to torch."""
    if array.dtype == bool:
        array.__class__ = _with_logic(array.__class__)
    return array


def _combined(first: Array, second: Any, truth_table: int) -> Array:
    second = _from_anywhere(second)
    if second.shape != first.shape or second.dtype != bool:
        raise ValueError(f"expected {len(first)} flags, not {second.dtype} of shape {second.shape}")
    out = cuda.device_array(first.shape, bool)
    _launch(gpu.combine_flags, len(out), first, _on_the_device(second), truth_table, out)
    return _usable(out)


class OnGpu(Simulation):
    def __init__(self, scenarios: Sequence[Scenario], worlds: int) -> None:
        if not cuda.is_available():
            raise ValueError("device='cuda' needs an NVIDIA GPU, its driver and the `cuda` extra, and none was found")
        super().__init__(scenarios, worlds)

    def _memory_limit(self) -> int:
        return min(super()._memory_limit(), cuda.current_context().get_memory_info().free)

    def _prepare(self) -> None:
        super()._prepare()
        if self._institutions:
            raise ValueError("an institution of your own runs in Python, so not with device='cuda'")
        recipes = self.observations.recipes
        for name in (*_ARRAYS, "blueprint"):
            setattr(self, name, _all_on_device(getattr(self, name)))
        if recipes.size:
            self.records = self.observations.as_records(self.vocabulary)
        else:  # a device cannot reshape an empty array, so the host does that one
            records = self.observations._replace(recipes=recipes).as_records(self.vocabulary)
            self.records = records._replace(recipes=cuda.to_device(records.recipes))
        self.choices = cuda.to_device(self.choices)
        self._scratch = cuda.device_array((self.worlds, len(self._scratch)), np.int32)
        self._last_bad_slot = cuda.to_device(np.array([UNKNOWN], np.int32))

    def __getstate__(self) -> dict[str, Any]:
        on_host = {name: _on_host(getattr(self, name)) for name in _ARRAYS}
        return super().__getstate__() | on_host | {"choices": self.choices.copy_to_host(), "_last_bad_slot": None}

    def on_host(self, array: Array) -> Array:
        return array.copy_to_host()

    @contextmanager
    def _editing_states(self) -> Iterator[Array]:
        states = self.batch.states.copy_to_host()
        yield states
        self.batch.states.copy_to_device(states)

    def choose(self, actions: Any) -> None:
        actions = _from_anywhere(actions)
        check_layout(actions, len(self.choices))
        given = _on_the_device(actions)
        _launch(gpu.take_choices, len(self.choices), given, self.menu_size, self.choices, self._last_bad_slot)
        # These four bytes are all that a step sends to the host.
        slot = int(self._last_bad_slot.copy_to_host()[0])
        if slot != UNKNOWN:
            self._last_bad_slot[0] = UNKNOWN
            raise out_of_range(actions, slot, self.menu_size)

    def restart(self) -> None:
        self.advance_all(RESTART)

    def advance_all(self, phases: int) -> None:
        _launch(gpu.play_worlds, self.worlds, self.batch, phases, self.choices, self.blueprint, self._scratch)
        _launch(gpu.perceive_all, len(self.choices), self.batch, self.records, self.results)

    def copy_of(self, buffer: Array) -> Array:
        copy = cuda.device_array(buffer.shape, buffer.dtype)
        copy.copy_to_device(buffer)
        return _usable(copy)

    def close(self) -> None:
        cuda.synchronize()
