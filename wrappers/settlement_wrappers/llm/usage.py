"""Counting what a model was asked, and stopping at a cap."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass

from settlement_env import StopRun

from .answers import Completion
from .settings import LLMSettings, Prices


@dataclass(frozen=True)
class Usage:
    """Add them with `+`, or with `sum(usages, Usage())`. Calls read back from a transcript count like any other."""

    calls: int = 0  # that the model answered, or whose prompt failed; retries included
    invalid_replies: int = 0  # unusable or illegal
    forfeits: int = 0  # turns waited because the retry was invalid too
    outages: int = 0  # requests that got no answer
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # as the server stated it, or else at the prices given; 0 with neither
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


def cost_of(completion: Completion, prices: Prices | None) -> float | None:
    """What the server stated or the transcript recorded; failing that, at these prices."""
    if completion.cost is not None or not prices:
        return completion.cost
    tokens = completion.input_tokens, completion.output_tokens, completion.cached_tokens, completion.cache_write_tokens
    return prices.cost(*tokens)


def usage_of(completion: Completion, prices: Prices | None) -> Usage:
    return Usage(
        calls=1,
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        cost=cost_of(completion, prices) or 0.0,
        estimated_calls=int(completion.estimated),
        cached_tokens=completion.cached_tokens,
        reasoning_tokens=completion.reasoning_tokens,
    )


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

    def __init__(self, caps: LLMSettings, spent: Usage | None) -> None:
        super().__init__(spent)
        self.caps = caps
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
            cap = getattr(self.caps, f"max_{name}")
            if cap is not None and amount >= cap:
                raise StopRun(f"the cap max_{name}={cap} is reached; raise it to go on")
