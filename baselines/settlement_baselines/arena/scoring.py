"""From episodes to standings and differences. The seed is the unit: the seats of one episode are not independent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
from scipy.stats import norm, permutation_test

from settlement_env.engine.state import Array

from ..stats import CONFIDENCE, estimate
from .entrants import CEILING, FLOOR
from .plan import MAX_SEEDS, MIXED, OVERALL, Plan
from .results import Difference, Entry, Interval, Played, Standing

_FALSE_ALARMS = 1 - CONFIDENCE
FEWEST_SEEDS = math.floor(math.log2(2 / _FALSE_ALARMS)) + 1  # with fewer, even a clean sweep may well be luck
_POWER = 0.8  # the chance that `seeds_needed` seeds show a difference as large as the one seen
_SIGN_FLIPS = 4096


class Scoreboard:
    def __init__(self, plan: Plan, played: Iterable[Played]) -> None:
        self._plan = plan
        self._entries: defaultdict[tuple[str, str], dict[int, Entry]] = defaultdict(dict)
        for episode in played:
            for entrant, entry in episode.entries.items():
                self._entries[entrant, episode.seating][episode.seed] = entry

    def standings(self, seating: str) -> list[Standing]:
        """Best first. Whoever finished no seed is left out."""
        found = [self._standing(name, seating) for name in self._plan.contenders if self._seeds(seating, name)]
        scored = all(standing.score for standing in found)
        return sorted(
            found, key=lambda each: -(each.score if scored and each.score else each.measures["prosperity"]).mean
        )

    def differences(self, seating: str, ranked: Sequence[Standing]) -> list[Difference]:
        return [
            self._difference(seating, *pair)
            for pair in combinations((standing.entrant for standing in ranked), 2)
            if set(pair) & set(self._plan.entrants) and self._seeds(seating, *pair)
        ]

    def _standing(self, entrant: str, seating: str) -> Standing:
        seeds = self._seeds(seating, entrant)
        by_seed = [[self._entries[entrant, part][seed] for part in self._parts(seating)] for seed in seeds]
        scores = self._scores(entrant, seating, seeds)
        return Standing(
            entrant=entrant,
            seating=seating,
            seeds=len(seeds),
            score=None if scores is None else _interval(scores),
            measures=_intervals([[entry.measures for entry in entries] for entries in by_seed]),
            achievements=_intervals([[entry.achievements for entry in entries] for entries in by_seed]),
        )

    def _difference(self, seating: str, first: str, second: str) -> Difference:
        seeds = self._seeds(seating, first, second)
        ours, theirs = (self._scores(name, seating, seeds) if seating == OVERALL else None for name in (first, second))
        by_score = ours is not None and theirs is not None
        if ours is None or theirs is None:
            ours, theirs = (self._prosperity(name, seating, seeds).mean(axis=0) for name in (first, second))
        gaps = (ours - theirs).round(9)  # so that rounding errors are ties
        if gaps.mean() < 0:
            first, second, gaps = second, first, -gaps
        p_value, apart = tell_apart(gaps)
        return Difference(
            first=first,
            second=second,
            seating=seating,
            measure="score" if by_score else "prosperity",
            seeds=len(seeds),
            difference=_interval(gaps),
            p_value=p_value,
            told_apart=apart,
            seeds_needed=None if apart else seeds_needed(gaps),
        )

    def _parts(self, seating: str) -> tuple[str, ...]:
        return self._plan.anchored_seatings if seating == OVERALL else (seating,)

    def _seeds(self, seating: str, *entrants: str) -> list[int]:
        """Those that all of them finished."""
        finished = [set(self._entries[name, part]) for name in entrants for part in self._parts(seating)]
        return sorted(set.intersection(*finished)) if finished else []

    def _prosperity(self, entrant: str, seating: str, seeds: Sequence[int]) -> Array:
        """By part of the seating, and by seed."""
        parts = (self._entries[entrant, part] for part in self._parts(seating))
        return np.array([[entries[seed].measures["prosperity"] for seed in seeds] for entries in parts])

    def _scores(self, entrant: str, seating: str, seeds: Sequence[int]) -> Array | None:
        if seating == MIXED or not set(seeds) <= set(self._seeds(seating, FLOOR, CEILING)):
            return None
        own, floor, ceiling = (self._prosperity(name, seating, seeds) for name in (entrant, FLOOR, CEILING))
        parts = [scaled(*rows) for rows in zip(own, floor, ceiling, strict=True)]
        scores = [part for part in parts if part is not None]
        return np.mean(scores, axis=0) if len(scores) == len(parts) else None


def scaled(own: Array, floor: Array, ceiling: Array) -> Array | None:
    """A value for each seed, whose mean is the score; None unless the ceiling is clearly above the floor.

    The score is a ratio of means, since on one seed the anchors may tie. Each value is that ratio plus the seed's
    first-order effect on it, so resampling the values also resamples the anchors.
    """
    gain, span = own - floor, ceiling - floor
    if span.mean() <= 0 or (len(span) > 1 and not estimate(span).above(0)):
        return None
    score = gain.mean() / span.mean()
    return score + (gain - score * span) / span.mean()


def tell_apart(gaps: Array) -> tuple[float, bool]:
    """The p-value of paired differences by flipping their signs, and the verdict.

    The bootstrap alone will not do: on two seeds, its interval parts two equal players half of the time.
    """
    if len(gaps) < 2:
        return 1.0, False
    p_value = permutation_test((gaps,), np.mean, permutation_type="samples", n_resamples=_SIGN_FLIPS, rng=0).pvalue
    interval = estimate(gaps)
    return float(p_value), bool(p_value < _FALSE_ALARMS and (interval.above(0) or interval.below(0)))


def seeds_needed(gaps: Array) -> int | None:
    """Roughly how many would show a difference of this size and spread; None where there is no telling."""
    if len(gaps) < 2 or not gaps.mean():
        return None
    needed = ((norm.ppf(1 - _FALSE_ALARMS / 2) + norm.ppf(_POWER)) * gaps.std(ddof=1) / gaps.mean()) ** 2
    return max(math.ceil(needed), FEWEST_SEEDS, len(gaps) + 1) if needed <= MAX_SEEDS else None


def _interval(by_seed: Sequence[float] | Array) -> Interval:
    if len(by_seed) > 1 and min(by_seed) == max(by_seed):  # as most achievements are; it saves resampling
        return Interval(mean=by_seed[0], low=by_seed[0], high=by_seed[0])
    return Interval(**estimate(by_seed)._asdict())


def _intervals(by_seed: Sequence[Sequence[Mapping[str, float]]]) -> dict[str, Interval]:
    """For each name, over seeds, of its mean over the seatings that have it."""
    names = dict.fromkeys(name for values in by_seed[0] for name in values)
    return {
        name: _interval([fmean(values[name] for values in parts if name in values) for parts in by_seed])
        for name in names
    }
