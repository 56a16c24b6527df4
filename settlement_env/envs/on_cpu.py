"""A batch of worlds on the CPU's threads. The engine releases the GIL, and worlds share nothing."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from ..engine.shapes import MENU_SIZE
from ..engine.state import Array
from ..scenarios import Scenario
from ..simulation import Simulation

_PIECES_PER_THREAD = 8


def check_layout(actions: Array, slots: int) -> None:
    if actions.shape != (slots,) or actions.dtype.kind not in "iu":
        raise ValueError(f"step() takes {slots} whole numbers, not {actions.dtype} of shape {actions.shape}")


def out_of_range(actions: Array, slot: int) -> ValueError:
    return ValueError(f"an action must be from 0 to {MENU_SIZE - 1}, but slot {slot} has {actions[slot]}")


class OnCpu(Simulation):
    def __init__(self, scenario: Scenario, worlds: int, threads: int) -> None:
        self._threads = min(threads, worlds)
        pieces = min(worlds, self._threads * _PIECES_PER_THREAD) if self._threads > 1 else 1
        self._pieces = list(pairwise(worlds * piece // pieces for piece in range(pieces + 1)))
        super().__init__(scenario, worlds)

    def _prepare(self) -> None:
        super()._prepare()
        self._other_scratches = [self.new_scratch() for _ in range(1, self._threads)]
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since threads do not survive a fork

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_other_scratches": None, "_pools": None}

    def choose(self, actions: Any) -> None:
        actions = np.asarray(actions)
        check_layout(actions, len(self.choices))
        unsigned = actions.astype(np.uint64)  # negative ones become huge
        if unsigned[unsigned.argmax()] >= MENU_SIZE:
            raise out_of_range(actions, np.flatnonzero(unsigned >= MENU_SIZE)[-1])
        self.choices[:] = actions

    def advance_all(self, phases: int) -> None:
        if self._threads == 1:
            self.advance(phases)
            return
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(self._threads - 1, "settlement")}
        # Threads take pieces as they come free, from both ends so that most worlds stay with one core.
        pool, pieces = self._pools[os.getpid()], deque(self._pieces)
        jobs = [pool.submit(self._work, phases, pieces.pop, scratch) for scratch in self._other_scratches]
        self._work(phases, pieces.popleft, None)
        for job in jobs:
            job.result()

    def _work(self, phases: int, take: Callable[[], tuple[int, int]], scratch: Array) -> None:
        while True:
            try:
                first, stop = take()
            except IndexError:
                return
            self.advance(phases, first, stop, scratch)

    def copy_of(self, buffer: Array) -> Array:
        return buffer.copy()

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
