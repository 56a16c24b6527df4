"""Means with bootstrap intervals, for results that come one to a seed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import bootstrap

CONFIDENCE = 0.95
_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean and its interval. One sample says nothing of spread, so its interval is None to None."""

    mean: float
    low: float | None
    high: float | None

    def above(self, value: float = 0.0) -> bool:
        """Whether the whole interval is."""
        return self.low is not None and self.low > value

    def below(self, value: float = 0.0) -> bool:
        return self.high is not None and self.high < value

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1f}"` is like "54.2 [53.1, 55.0]"."""
        spec = spec or ".1f"
        return f"{self.mean:{spec}}" + ("" if self.low is None else f" [{self.low:{spec}}, {self.high:{spec}}]")


def estimate(samples: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of independent samples, with a percentile bootstrap interval. It repeats for the same samples."""
    values = np.asarray(samples, float)
    if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise ValueError(f"an estimate needs a list of one or more finite numbers, not {samples!r:.80}")
    if len(values) == 1:
        return Estimate(float(values[0]), None, None)
    low, high = bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, confidence_level=confidence, method="percentile", rng=0
    ).confidence_interval
    return Estimate(float(values.mean()), float(low), float(high))


def paired_difference(first: ArrayLike, second: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """`first` less `second`, where their samples come from the same seeds in the same order."""
    if np.shape(first) != np.shape(second):
        raise ValueError(f"paired samples must be equally many, not {np.size(first)} and {np.size(second)}")
    return estimate(np.subtract(first, second, dtype=float), confidence)
