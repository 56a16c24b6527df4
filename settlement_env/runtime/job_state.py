"""The arrays of the jobs in a batch of worlds, and the calls that carry them on."""

import threading
from collections.abc import Callable

import numpy as np

from ..engine.compiling.jit import specialised
from ..engine.data.records import record_type, row_names, row_type
from ..engine.data.state import Array, Batch, Order
from ..engine.data.vocabulary import Vocabulary
from ..jobs.menu import job_menu
from ..jobs.records import REQUEST, REQUESTED, TRIAL, JobArrays, JobRow, Mind, Task
from ..jobs.step import carry_on
from .grids import widened

Layout = tuple[tuple[int, ...], object]  # an array's shape and dtype
_OF_THE_THREAD = threading.local()


def job_layouts(vocabulary: Vocabulary, slots: int, cells: int) -> JobArrays:
    entries = len(job_menu(vocabulary))
    return JobArrays(
        menu=((entries, 2), np.int32),
        minds=((slots,), record_type(Mind, vocabulary)),
        maps=((slots, cells), np.uint32),
        tasks=((slots, TRIAL + 1), record_type(Task, vocabulary)),
        plans=((slots,), record_type(Order, vocabulary)),
        failures=((slots, entries, 2), np.int32),
        wishes=((slots,), np.int32),
        rows=((slots, entries, len(row_names(JobRow, vocabulary))), np.float32),
        mask=((slots, entries), np.int8),
        deciding=((slots,), np.bool_),
        endings=((slots,), np.int32),
        turns=((slots,), np.int32),
        rewards=((slots,), np.float32),
        conduct=((len(vocabulary.conduct), slots), np.int32),
    )


class JobState:
    """No seat plays by jobs until it is made `active`."""

    def __init__(self, vocabulary: Vocabulary, layouts: JobArrays) -> None:
        self._vocabulary = vocabulary
        self.arrays = JobArrays._make(np.zeros(*layout) for layout in layouts)
        self.arrays.menu[:] = list(job_menu(vocabulary).values())
        self.arrays.mask[:, 0] = 1
        self._bind()

    def _bind(self) -> None:
        rows = self.arrays.rows
        self._records = self.arrays._replace(rows=rows.view(row_type(JobRow, self._vocabulary)).reshape(rows.shape[:2]))
        self._requests = self.arrays.tasks.view(np.int32).reshape(*self.arrays.tasks.shape, -1)[:, REQUEST]
        self.busy = self.arrays.minds["busy"]
        self._carry_on: Callable[..., int] | None = None

    def __getstate__(self) -> tuple[Vocabulary, JobArrays]:
        return self._vocabulary, self.arrays

    def __setstate__(self, saved: tuple[Vocabulary, JobArrays]) -> None:
        self._vocabulary, self.arrays = saved
        self._bind()

    def widen(self, cells: int) -> None:
        self.arrays = self.arrays._replace(maps=widened(self.arrays.maps, (0, cells)))
        self._bind()

    def request(self, slot: int, task: Array) -> None:
        """Wish for a job with its details, given as a row."""
        self._requests[slot], self.arrays.wishes[slot] = task, REQUESTED

    def resume(self, slots: Array, source: "JobState", alive: Array) -> None:
        """Each row of slots takes over the jobs of one world. A slot that does not play by jobs drops its own."""
        own, theirs = self.arrays, source.arrays
        active, habits = own.minds["active"][slots], own.tasks["skipped_habits"][slots, REQUEST]
        for name in ("minds", "tasks", "plans", "failures", "rows", "mask"):
            getattr(own, name)[slots] = getattr(theirs, name)
        own.maps[slots, : theirs.maps.shape[1]] = theirs.maps
        own.minds["active"][slots], own.tasks["skipped_habits"][slots, REQUEST] = active, habits
        self.busy[slots] &= active
        own.deciding[slots] = alive & ~self.busy[slots]

    def begin_step(self) -> None:
        self.arrays.turns[:] = self.arrays.rewards[:] = self.arrays.endings[:] = self.arrays.conduct[:] = 0

    def carry_on(self, batch: Batch, first: int, stop: int, phase: int, choices: Array, rewards: Array) -> int:
        cells, scratch = batch.grids.shape[1], getattr(_OF_THE_THREAD, "scratch", None)
        if scratch is None or scratch.shape[1] < cells:
            scratch = _OF_THE_THREAD.scratch = np.zeros((2, cells), np.int32)
        arguments = batch, self._records, first, stop, phase, choices, rewards, scratch
        self._carry_on = self._carry_on or specialised(carry_on, *arguments)
        return self._carry_on(*arguments)
