"""A measured claim."""

from typing import NamedTuple

from ..stats import CONFIDENCE, Estimate, estimate
from .scores import Samples


class Finding(NamedTuple):
    """A claim holds only if the whole interval is on the right side of its bounds."""

    scenario: str
    measure: str
    value: Estimate
    seeds: int
    above: float | None = None
    below: float | None = None
    around: float | None = None  # a value that the interval must contain

    @property
    def holds(self) -> bool:
        value = self.value
        return (
            (self.above is None or value.above(self.above))
            and (self.below is None or value.below(self.below))
            and (self.around is None or not (value.low is None or value.above(self.around) or value.below(self.around)))
        )

    @property
    def target(self) -> str:
        bounds = {">": self.above, "<": self.below, "spans": self.around}
        return ", ".join(f"{sign} {bound:.3g}" for sign, bound in bounds.items() if bound is not None)

    @property
    def decimals(self) -> int:
        return 1 if abs(self.value.mean) >= 10 else 2 if abs(self.value.mean) >= 0.1 else 3

    def to_json(self) -> dict[str, object]:
        verdict = {"target": self.target, "holds": self.holds} if self.target else {}
        return {
            "scenario": self.scenario,
            "measure": self.measure,
            **self.value._asdict(),
            "seeds": self.seeds,
            **verdict,
        }


def finding(scenario: str, measure: str, samples: Samples, confidence: float = CONFIDENCE, **bounds: float) -> Finding:
    """`samples` has one value for each seed, so a difference of two conditions is paired."""
    samples = samples.round(6)  # so that no claim holds by a rounding error
    return Finding(scenario, measure, estimate(samples, confidence), len(samples), **bounds)
