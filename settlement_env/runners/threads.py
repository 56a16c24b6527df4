"""Asking agents on threads, so that several can think at once and a slow one can be left behind."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Any

from ..errors import StopRun


def in_background(call: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """On a daemon thread: an executor would keep the program from exiting until a stuck agent returned."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future


class Timekeeper:
    """A thread cannot be stopped, so an agent that overruns stays busy until its call returns."""

    def __init__(self, timeout: float | None) -> None:
        if timeout is not None and not 0 < timeout <= threading.TIMEOUT_MAX:
            raise ValueError(f"timeout must be a positive number of seconds or None, not {timeout!r}")
        self.timeout = timeout
        self.busy: dict[int, Future[Any]] = {}  # by seat

    def ask(self, seats: Sequence[int], ask: Callable[[int], Any]) -> dict[int, Future[Any]]:
        """The answers that came in time. An agent still on an earlier turn first gets time to finish that."""
        late = {seat: self.busy[seat] for seat in seats if seat in self.busy}
        wait(late.values(), self.timeout)
        for seat, future in late.items():
            if future.done() and isinstance(stop := self.busy.pop(seat).exception(), StopRun):
                raise stop
        asked = {seat: in_background(ask, seat) for seat in seats if seat not in self.busy}
        answered, _ = wait(asked.values(), self.timeout)
        self.busy |= {seat: future for seat, future in asked.items() if future not in answered}
        return {seat: future for seat, future in asked.items() if future in answered}
