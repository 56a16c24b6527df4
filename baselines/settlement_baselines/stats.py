"""Means with bootstrap intervals, for results that come one to a seed."""

from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow parts on first use
from numpy.typing import ArrayLike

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
    low, high = scipy.stats.bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, confidence_level=confidence, method="percentile", rng=0
    ).confidence_interval
    return Estimate(float(values.mean()), float(low), float(high))


def paired_difference(first: ArrayLike, second: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """`first` less `second`, where their samples come from the same seeds in the same order."""
    if np.shape(first) != np.shape(second):
        raise ValueError(f"paired samples must be equally many, not {np.size(first)} and {np.size(second)}")
    return estimate(np.subtract(first, second, dtype=float), confidence)


def over_runs(by_seed: ArrayLike, *runs: ArrayLike) -> tuple[Estimate, float]:
    """A mean whose interval covers training runs as well as seeds, and the p-value of its being 0.

    `by_seed` is averaged over the runs. Each of `runs` has the mean of each run of one method. A handful is too few to
    resample, so this is Student's interval, with Satterthwaite's degrees of freedom.
    """
    samples = [np.asarray(each, float) for each in (by_seed, *runs)]
    mean = float(samples[0].mean())
    if len(samples[0]) < 2:
        return Estimate(mean, None, None), 1.0
    variances = np.array([each.var(ddof=1) / len(each) for each in samples])
    if (error := variances.sum() ** 0.5) < 1e-12:
        return Estimate(mean, mean, mean), float(mean == 0)
    freedom = error**4 / (variances**2 / [len(each) - 1 for each in samples]).sum()
    reach = float(error * scipy.stats.t.ppf((1 + CONFIDENCE) / 2, freedom))
    return Estimate(mean, mean - reach, mean + reach), float(2 * scipy.stats.t.sf(abs(mean) / error, freedom))
