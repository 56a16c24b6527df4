"""A batch of worlds on the CPU's threads. The engine releases the GIL, and worlds share nothing."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from ..engine.data.state import Array
from ..runtime.simulation import Simulation
from ..scenarios import Scenario

Piece = tuple[int, int]  # the first of some worlds, and the one after the last
_CUTS = (0, 8, 12, 14, 15, 16)  # sixteenths of a thread's share: ever smaller pieces, so that all finish together


def check_layout(actions: Array, slots: int) -> None:
    if actions.shape != (slots,) or actions.dtype.kind not in "iu":
        raise ValueError(f"step() takes {slots} whole numbers, not {actions.dtype} of shape {actions.shape}")


def out_of_range(actions: Array, slot: int, menu_size: int) -> ValueError:
    return ValueError(f"an action must be from 0 to {menu_size - 1}, but slot {slot} has {actions[slot]}")


def _pieces(first: int, stop: int) -> list[Piece]:
    return list(pairwise(sorted({first + (stop - first) * cut // _CUTS[-1] for cut in _CUTS})))


def _taken(take: Callable[[], Piece]) -> Iterator[Piece]:
    with suppress(IndexError):  # another thread may take the last piece at any moment
        while True:
            yield take()


class OnCpu(Simulation):
    def __init__(self, scenarios: Sequence[Scenario], worlds: int, threads: int) -> None:
        threads = min(threads, worlds)
        self._shares = list(starmap(_pieces, pairwise(worlds * thread // threads for thread in range(threads + 1))))
        super().__init__(scenarios, worlds)

    def _prepare(self) -> None:
        super()._prepare()
        self._scratches = [self._scratch, *(self.new_scratch() for _ in self._shares[1:])]
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since threads do not survive a fork

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_scratches": None, "_pools": None}

    def choose(self, actions: Any) -> None:
        actions = np.asarray(actions)
        check_layout(actions, len(self.choices))
        unsigned = actions.astype(np.uint64)  # negative ones become huge
        if unsigned[unsigned.argmax()] >= self.menu_size:
            raise out_of_range(actions, np.flatnonzero(unsigned >= self.menu_size)[-1], self.menu_size)
        self.choices[:] = actions

    def advance_all(self, phases: int) -> None:
        threads = len(self._shares)
        if threads == 1:
            self.advance(phases)
            return
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(threads - 1, "settlement")}
        pool, shares = self._pools[os.getpid()], list(map(deque, self._shares))
        jobs = [pool.submit(self._work, phases, shares, thread) for thread in range(1, threads)]
        self._work(phases, shares, 0)
        for job in jobs:
            if not job.cancel():  # one that has not begun has nothing left to do
                job.result()

    def _work(self, phases: int, shares: list[deque[Piece]], thread: int) -> None:
        """Play its own share from the front, then help the others from the back."""
        for owner in range(thread, thread - len(shares), -1):
            for first, stop in _taken(shares[owner].popleft if owner == thread else shares[owner].pop):
                self.advance(phases, first, stop, self._scratches[thread])

    def copy_of(self, buffer: Array) -> Array:
        return buffer.copy()

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
