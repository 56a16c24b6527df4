"""Advancing a batch of worlds on several threads. The engine releases the GIL, and worlds share nothing."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

from ..simulation import Simulation


class Workers:
    def __init__(self, simulation: Simulation, threads: int) -> None:
        threads = min(threads, simulation.worlds)
        self._simulation = simulation
        self._shares = list(pairwise(simulation.worlds * thread // threads for thread in range(threads + 1)))
        self._scratches = [simulation.new_scratch() for _ in self._shares[1:]]
        self._pool: ThreadPoolExecutor | None = None
        self._process = os.getpid()

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, (self._simulation, len(self._shares))

    def advance(self, phases: int) -> None:
        simulation, (own, *others) = self._simulation, self._shares
        if not others:
            return simulation.advance(phases)
        if self._pool is None or self._process != os.getpid():  # threads do not survive a fork
            self._pool, self._process = ThreadPoolExecutor(len(others), "settlement"), os.getpid()
        jobs = [
            self._pool.submit(simulation.advance, phases, *share, scratch)
            for share, scratch in zip(others, self._scratches, strict=True)
        ]
        simulation.advance(phases, *own)
        for job in jobs:
            job.result()

    def close(self) -> None:
        if self._pool and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None
