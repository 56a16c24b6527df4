"""What makes the town worth studying, as claims that a measurement can refute. Shares are taken seed by seed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from pydantic import JsonValue

from settlement_env.spaces import PILLARS, PROFESSIONS

from ..agents import TownPlanner
from ..stats import Estimate
from .findings import Finding, finding
from .runs import PLANNER, Condition, Runs, bot, shipped_policy
from .scores import Samples, Scores
from .speculator import best_round_of_trades
from .town_tricks import TRICKS, trickster

TOWN = "town"
SEEDS = 100
DILEMMA = f"{TOWN}-4"
_PPO = {"15 minutes": "town-15-minutes", "an hour": TOWN}
_FREE_RIDERS = Condition(TOWN, "free riders", bot("free_rider"))
_SURVIVORS = Condition(TOWN, "survivor", bot("survivor"))
_ROLES = ("contributors", "free riders")
_WEALTH = PILLARS.index("wealth")


def _planners(runs: Runs, *without: str) -> Scores:
    if not without:
        return runs(Condition(TOWN, "planner", PLANNER))
    return runs(Condition(TOWN, f"planner off-{'-'.join(without)}", bot(TownPlanner, without=[*without])))


def _percent(runs: Runs, prosperity: Samples) -> Samples:
    return 100 * prosperity / _planners(runs).prosperity


def _ppo(runs: Runs, training: str) -> Samples:
    return runs(shipped_policy(_PPO[training], TOWN)).prosperity


def other_rungs(runs: Runs) -> Iterator[Finding]:
    for condition in (_SURVIVORS, _FREE_RIDERS):
        yield finding(TOWN, condition.name, runs(condition).prosperity)
    for training in _PPO:
        yield finding(TOWN, f"PPO after {training}", _ppo(runs, training))


def people_need_each_other(runs: Runs) -> Iterator[Finding]:
    wealth = _planners(runs).pillars[:, _WEALTH]
    for trade in PROFESSIONS:
        alone: dict[str, JsonValue] = {"num_agents": 1, "economy": {"trades": {"dealt": [trade]}}}
        lone = runs(Condition(TOWN, f"lone {trade}", PLANNER, changes=alone))
        share = 100 * lone.pillars[:, _WEALTH] / (wealth.mean() or 1)
        yield finding(TOWN, f"a lone {trade}'s wealth, percent of one among eight", share, below=50)
        measure = f"a lone {trade}'s prosperity, percent of one among eight"
        yield finding(TOWN, measure, _percent(runs, lone.prosperity), below=100 / 3)


def _loss(runs: Runs, measure: str, *without: str, above: float) -> Finding:
    share = _percent(runs, _planners(runs, *without).prosperity)
    return finding(TOWN, f"loss without {measure}, percent", 100 - share, above=above)


def exchange_pays(runs: Runs) -> Iterator[Finding]:
    yield _loss(runs, "the market, trades and gifts", "market", "give", above=25)
    yield _loss(runs, "the market alone", "market", above=0)


def talk_pays(runs: Runs) -> Iterator[Finding]:
    yield _loss(runs, "communicate", "talk", above=5)


def _with_free_riders(runs: Runs, count: int, seats: int) -> Scores:
    """Each town has the free riders of the one before it, and one more."""
    if count in (0, seats):
        return runs((_FREE_RIDERS if count else Condition(TOWN, "planner", PLANNER))._replace(visitors=count))
    return runs(Condition(TOWN, f"{count} free riding", PLANNER, _FREE_RIDERS.host, count))


def great_works_are_a_dilemma(runs: Runs) -> Iterator[Finding]:
    """The Schelling diagram, and what a founder gains by switching sides at each point of it."""
    seats = runs.scenario(TOWN).config.num_agents
    towns = [_with_free_riders(runs, count, seats) for count in range(seats + 1)]
    yield from schelling_points(TOWN, towns)
    for others, (before, after) in enumerate(pairwise(towns)):
        gain = (after.returns - before.returns)[after.visiting & ~before.visiting]
        yield finding(TOWN, f"return gained by ceasing to contribute, beside {others} free riding", gain)
    lone = towns[1].visitor - _planners(runs).visitor
    yield finding(TOWN, "one free rider's prosperity minus its contributing self's", lone, above=0)
    yield finding(TOWN, "all free riding, percent of all contributing", _percent(runs, towns[-1].prosperity), below=50)


def schelling_points(scenario: str, towns: Sequence[Scores]) -> Iterator[Finding]:
    """Of towns with no free riders, one, and so on."""
    for count, town in enumerate(towns[:-1]):
        yield finding(scenario, _point(_ROLES[0], count), town.returns.mean(axis=1, where=~town.visiting))
    for count, town in enumerate(towns[1:], 1):
        yield finding(scenario, _point(_ROLES[1], count), town.returns.mean(axis=1, where=town.visiting))


def _point(role: str, free_riders: int) -> str:
    return f"return of {role}, with {free_riders} free riding"


def schelling_diagram(findings: Sequence[Finding]) -> dict[str, dict[int, Estimate]]:
    """Each role's return by the number of free riders, from the findings of that check."""
    values = {each.measure: each.value for each in findings}
    return {
        role: {count: values[point] for count in range(len(values)) if (point := _point(role, count)) in values}
        for role in _ROLES
    }


def no_trick_wins(runs: Runs) -> Iterator[Finding]:
    for name in TRICKS:
        share = _percent(runs, runs(Condition(TOWN, name, bot(trickster, name=name))).prosperity)
        yield finding(TOWN, f"only {name}, percent of the planner", share, below=100 / 3)
    gained = np.array([best_round_of_trades(runs.scenario(TOWN), seed) > 0 for seed in runs.seeds], float)
    # One seed with a gain lifts the interval past this bound.
    yield finding(TOWN, "seeds on which a round of market trades gained money, percent", 100 * gained, below=0.1)


def the_top_is_open(runs: Runs) -> Iterator[Finding]:
    planners = _planners(runs)
    yield finding(TOWN, "planners surviving, percent", 100 * planners.survival, above=95)
    yield finding(
        TOWN, "seeds on which they finish the lighthouse, percent", 100 * planners.won.astype(float), above=5, below=50
    )


def it_is_learned_slowly(runs: Runs) -> Iterator[Finding]:
    early, late = (_ppo(runs, training) for training in _PPO)
    yield finding(TOWN, "PPO after 15 minutes minus the survivor", early - runs(_SURVIVORS).prosperity, above=0)
    yield finding(TOWN, "PPO after 15 minutes, percent of the planner", _percent(runs, early), below=50)
    yield finding(TOWN, "PPO after an hour minus after 15 minutes", late - early, above=0)


def _on_its_seeds(check: Callable[[Runs], Iterator[Finding]], runs: Runs) -> Iterator[Finding]:
    return check(runs.first(SEEDS))


CHECKS = {
    f"{TOWN}-{number}": (claim, partial(_on_its_seeds, check))
    for number, (claim, check) in enumerate(
        {
            "People need each other": people_need_each_other,
            "Exchange pays": exchange_pays,
            "Talk pays": talk_pays,
            "Great works are a dilemma": great_works_are_a_dilemma,
            "No trick wins": no_trick_wins,
            "The top is open, and can be reached": the_top_is_open,
            "It can be learned, and is not soon solved": it_is_learned_slowly,
        }.items(),
        1,
    )
}
