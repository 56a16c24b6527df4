"""A batch of worlds on the CPU's threads. The engine releases the GIL, and worlds share nothing."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from ..engine.data.shapes import VIEW_SIDE
from ..engine.data.state import Array
from ..engine.step import BLIND, PAUSED, RESTART, SHOW
from ..jobs.records import REQUEST
from ..jobs.step import BEGIN, PLAY_ON, REVIEW
from ..runtime.history import as_channels
from ..runtime.job import habit_bits
from ..runtime.percept import observation_of
from ..runtime.simulation import Simulation
from ..scenarios import Scenario

Piece = tuple[int, int]  # the first of some worlds, and the one after the last
Work = Callable[[int, int, Array], object]  # on a piece, with a thread's scratch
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
        self.choices[:] = self._checked(actions, self.menu_size)

    def choose_jobs(self, actions: Any) -> None:
        jobs = self.with_jobs()
        jobs.arrays.wishes[:] = self._checked(actions, len(jobs.arrays.menu))
        jobs.begin_step()

    def _checked(self, given: Any, menu_size: int) -> Array:
        actions = np.asarray(given)
        check_layout(actions, len(self.choices))
        unsigned = actions.astype(np.uint64)  # negative ones become huge
        if unsigned[unsigned.argmax()] >= menu_size:
            raise out_of_range(actions, np.flatnonzero(unsigned >= menu_size)[-1], menu_size)
        return actions

    def use_jobs(self, slots: Array) -> None:
        self.with_jobs().arrays.minds["active"][slots] = True

    def skip_habits(self, slots: Array, names: Sequence[str]) -> None:
        self.with_jobs().arrays.tasks["skipped_habits"][slots, REQUEST] = habit_bits(names)

    def turn_observations(self) -> dict[str, Array]:
        """The live buffers."""
        views, *vectors = self.shown
        return observation_of(as_channels(views, VIEW_SIDE), *vectors)

    def job_observations(self) -> dict[str, Array]:
        jobs = self.with_jobs().arrays
        return self.turn_observations() | {"action_mask": jobs.mask, "jobs": jobs.rows}

    def pause(self, worlds: Array) -> None:
        """These sit out the coming calls, and the others do not."""
        self.choices[:: len(self.choices) // self.worlds] = PAUSED * worlds

    def restart(self) -> None:
        if self.jobs:
            self.pause(~self.batch.states["over"])
        self.advance_all(RESTART)
        if self.jobs:
            self.carry_on(REVIEW)

    def advance_all(self, phases: int) -> None:
        self._on_every_thread(partial(self.advance, phases))

    def play_a_turn_with_jobs(self, phases: int) -> None:
        self._on_every_thread(partial(self._play_jobs, phases, REVIEW))

    def play_until_a_decision(self, phases: int) -> None:
        """It writes no observations: `show` does."""
        self._on_every_thread(partial(self._play_jobs, phases | BLIND, PLAY_ON))

    def show(self, slots: Array) -> None:
        self.choices[:] = slots
        self.advance_all(SHOW)

    def _play_jobs(self, phases: int, after_each_turn: int, first: int, stop: int, scratch: Array) -> None:
        playing = self.carry_on(BEGIN, first, stop)
        while playing:
            self.advance(phases, first, stop, scratch)
            playing = self.carry_on(after_each_turn, first, stop)

    def _on_every_thread(self, work: Work) -> None:
        threads = len(self._shares)
        if threads == 1:
            work(0, self.worlds, self._scratch)
            return
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(threads - 1, "settlement")}
        pool, shares = self._pools[os.getpid()], list(map(deque, self._shares))
        futures = [pool.submit(self._work, work, shares, thread) for thread in range(1, threads)]
        self._work(work, shares, 0)
        for future in futures:
            if not future.cancel():  # one that has not begun has nothing left to do
                future.result()

    def _work(self, work: Work, shares: list[deque[Piece]], thread: int) -> None:
        """Play its own share from the front, then help the others from the back."""
        for owner in range(thread, thread - len(shares), -1):
            for first, stop in _taken(shares[owner].popleft if owner == thread else shares[owner].pop):
                work(first, stop, self._scratches[thread])

    def copy_of(self, buffer: Array) -> Array:
        return buffer.copy()

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
