"""A batch of worlds on the CPU's threads. The engine releases the GIL, and worlds share nothing."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from ..engine.shapes import MENU_SIZE
from ..engine.state import Array
from ..scenarios import Scenario
from ..simulation import Simulation


def check_layout(actions: Array, slots: int) -> None:
    if actions.shape != (slots,) or actions.dtype.kind not in "iu":
        raise ValueError(f"step() takes {slots} whole numbers, not {actions.dtype} of shape {actions.shape}")


def out_of_range(actions: Array, slot: int) -> ValueError:
    return ValueError(f"an action must be from 0 to {MENU_SIZE - 1}, but slot {slot} has {actions[slot]}")


class OnCpu(Simulation):
    def __init__(self, scenario: Scenario, worlds: int, threads: int) -> None:
        threads = min(threads, worlds)
        self._shares = list(pairwise(worlds * thread // threads for thread in range(threads + 1)))
        super().__init__(scenario, worlds)

    def _prepare(self) -> None:
        super()._prepare()
        self._other_scratches = [self.new_scratch() for _ in self._shares[1:]]
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since threads do not survive a fork

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_other_scratches": None, "_pools": None}

    def choose(self, actions: Any) -> None:
        actions = np.asarray(actions)
        check_layout(actions, len(self.choices))
        if actions.min() < 0 or actions.max() >= MENU_SIZE:
            raise out_of_range(actions, np.flatnonzero((actions < 0) | (actions >= MENU_SIZE))[-1])
        self.choices[:] = actions

    def advance_all(self, phases: int) -> None:
        own, *others = self._shares
        if others and os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(len(others), "settlement")}
        jobs = [
            self._pools[os.getpid()].submit(self.advance, phases, *share, scratch)
            for share, scratch in zip(others, self._other_scratches, strict=True)
        ]
        self.advance(phases, *own)
        for job in jobs:
            job.result()

    def copy_of(self, buffer: Array) -> Array:
        return buffer.copy()

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
