"""What makes the republic need its institutions. Both checks play it with none in force."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from settlement_env import Dawn

from .findings import Finding, finding
from .runs import PLANNER, Condition, Runs, bot
from .scores import Scores
from .town import schelling_points

REPUBLIC = "republic"
SEEDS = 100
DILEMMA = f"{REPUBLIC}-1"
_STRANGERS = ("free_rider", "reciprocator", "opportunist", "liar")
_MOST_EXCEPTIONS = 2  # counts of other contributors at which contributing may pay


def halve_the_first_purse(dawn: Dawn) -> NDArray[np.int64]:
    transfers, coins = np.zeros_like(dawn.holdings), dawn.goods.index("coins")
    transfers[:, 0, coins] = -(dawn.holdings[:, 0, coins] // 2)
    return transfers


def _lawless(runs: Runs, name: str, free_riders: int = 0, **section: JsonValue) -> Scores:
    changes: dict[str, JsonValue] = {"economy": {"institutions": {"in_force": [], **section}}}
    return runs(Condition(REPUBLIC, name, PLANNER, bot("free_rider") if free_riders else None, free_riders, changes))


def with_free_riders(runs: Runs, count: int) -> Scores:
    return _lawless(runs, f"{count} free riding with nothing in force", count)


def other_rungs(runs: Runs) -> Iterator[Finding]:
    for name in _STRANGERS:
        yield finding(REPUBLIC, name, runs(Condition(REPUBLIC, name, bot(name))).prosperity)


def it_is_a_dilemma(runs: Runs) -> Iterator[Finding]:
    """Each town has the free riders of the one before it, and one more, whose two prosperities are compared."""
    runs, seats = runs.first(SEEDS), runs.scenario(REPUBLIC).config.num_agents
    towns = [with_free_riders(runs, count) for count in reversed(range(seats + 1))]
    yield from schelling_points(REPUBLIC, towns[::-1])
    better = 0
    for others, (riding, paying) in enumerate(pairwise(towns)):
        gain = (riding.seats - paying.seats)[riding.visiting & ~paying.visiting]
        measure = f"prosperity gained by not contributing, beside {others} contributing"
        yield (found := finding(REPUBLIC, measure, gain, **({} if others else {"above": 0})))
        better += found.value.above(0)
    counts = np.full(len(runs.seeds), float(better))
    yield finding(REPUBLIC, "counts at which that interval is above 0", counts, above=seats - _MOST_EXCEPTIONS - 1)
    nobody, everybody = towns[0].prosperity, towns[-1].prosperity
    yield finding(REPUBLIC, "all free riding", nobody)
    yield finding(REPUBLIC, "all contributing", everybody)
    yield finding(REPUBLIC, "all contributing, minus twice all free riding", everybody - 2 * nobody, above=0)


def money_matters(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(SEEDS)
    own: JsonValue = {
        "function": f"{__name__}:{halve_the_first_purse.__name__}",
        "rule": "Agent 0 loses half its coins.",
    }
    whole, halved = with_free_riders(runs, 0).seats[:, 0], _lawless(runs, "one halved purse", own=own).seats[:, 0]
    loss = 100 * (whole - halved) / (whole.mean() or 1)
    yield finding(REPUBLIC, "loss of a planner whose coins are halved each dawn, percent", loss, above=15)


CHECKS = {DILEMMA: ("It is a dilemma", it_is_a_dilemma), f"{REPUBLIC}-2": ("Money matters", money_matters)}
