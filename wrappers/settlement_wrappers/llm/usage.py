"""Counting what a model was asked, and stopping at a cap."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass

from settlement_env import StopRun


@dataclass(frozen=True)
class Usage:
    """Add them with `+`, or with `sum(usages, Usage())`. Calls read back from a transcript count like any other."""

    calls: int = 0  # that the model answered, or whose prompt failed; retries included
    invalid_replies: int = 0  # unusable or illegal
    forfeits: int = 0  # turns waited because the retry was invalid too
    outages: int = 0  # requests that got no answer
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # 0 without prices
    estimated_calls: int = 0  # whose tokens the server did not report
    resumed_calls: int = 0  # read back from a transcript, and not paid for again
    failed_turns: int = 0  # waited because a working server failed on that prompt; not among the forfeits
    cached_tokens: int = 0  # among the input
    reasoning_tokens: int = 0  # among the output

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


class Meter:
    """A `Usage`, and warnings, that many threads add to."""

    def __init__(self, total: Usage | None = None) -> None:
        self.total = total or Usage()
        self.warnings: tuple[str, ...] = ()
        self._lock = threading.Lock()

    def add(self, usage: Usage) -> None:
        with self._lock:
            self.total += usage

    def note(self, warning: str) -> bool:
        """Returns whether it is new."""
        with self._lock:
            known, self.warnings = self.warnings, tuple(sorted({*self.warnings, warning}))
        return warning not in known


class Budget(Meter):
    """The cap on calls is exact. Tokens are known only afterwards, so calls in flight may pass the other two."""

    def __init__(self, caps: Mapping[str, float | None], spent: Usage | None) -> None:
        super().__init__(spent)
        self._caps = caps
        self._begun = 0

    @contextmanager
    def one_call(self, charges: list[Usage]) -> Iterator[None]:
        """Holds a place under the cap on calls. What is put in the list is charged at the end."""
        with self._lock:
            self._require_room()
            self._begun += 1
        try:
            yield
        finally:
            with self._lock:
                self._begun -= 1
                self.total = sum(charges, self.total)

    def _require_room(self) -> None:
        spent = {"calls": self.total.calls + self._begun, "tokens": self.total.tokens, "cost": self.total.cost}
        for name, amount in spent.items():
            cap = self._caps[f"max_{name}"]
            if cap is not None and amount >= cap:
                raise StopRun(f"the cap max_{name}={cap} is reached; raise it to go on")
