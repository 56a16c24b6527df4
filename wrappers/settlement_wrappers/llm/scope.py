"""The episode that a call is made in, so that a run's caps and transcript reach calls that it did not set up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Self

from settlement_env import Agent, StopRun

from .transcript import Transcript
from .usage import Budget, Meter


class Scope:
    """Within `with`, every call is charged to `budget`, and is read back from one transcript or written to it.

    `seat` is that of the calls which name none. With no transcript, as on a worker, no call may be made.
    """

    def __init__(
        self, budget: Budget, open_transcript: Callable[[], Transcript] | None = None, seat: int | None = None
    ) -> None:
        self.budget, self.seat = budget, seat
        self.stop: StopRun | None = None  # why a call was refused
        self._open_transcript = open_transcript
        self._transcript: Transcript | None = None
        self._meters: dict[int | None, Meter] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._token = _caller.set(Caller(self, self.seat))
        _open.append(self)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        _open.remove(self)
        _caller.reset(self._token)
        if self.stop and not error:  # an agent caught it, and would be scored on what it does without its model
            raise self.stop

    def seat_agent(self, make: Callable[[int], Agent], seat: int) -> Agent:
        """The models that it makes for itself belong to its seat."""
        token = _caller.set(Caller(self, seat))
        try:
            return make(seat)
        finally:
            _caller.reset(token)

    def transcript(self) -> Transcript:
        with self._lock, self.stopping():
            if not self._open_transcript:
                raise StopRun("only the run's own process may call a model")
            try:
                self._transcript = self._transcript or self._open_transcript()
            except (ValueError, OSError) as error:
                raise StopRun(str(error)) from None
            return self._transcript

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """A `StopRun` from within ends the episode, even if an agent catches it."""
        try:
            yield
        except StopRun as stop:
            self.stop = stop
            raise

    def meter(self, seat: int | None) -> Meter:
        return self._meters.setdefault(seat, Meter())


class Caller(NamedTuple):
    scope: Scope
    seat: int | None


def current_caller(maker: Caller | None = None) -> Caller | None:
    """`maker` is the caller that made the model. None outside any run."""
    here, scopes = _caller.get(), _open.copy()
    if maker and maker.scope in scopes and (not here or here.scope is maker.scope):
        return maker
    # A thread that an agent starts has no context of its own.
    return here or (Caller(scopes[-1], scopes[-1].seat) if scopes else None)


_caller = ContextVar[Caller | None]("caller", default=None)
_open: list[Scope] = []
