"""What makes the town worth studying, as claims that a measurement can refute. Shares are taken seed by seed."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from settlement_env.spaces import PILLARS, PROFESSIONS

from ..agents import FreeRiderAgent, PlannerAgent, SurvivorAgent, TownPlanner
from .findings import Finding, finding
from .policies import prosperity_of
from .runs import Condition, Runs, Scores
from .town_tricks import TRICKS, best_round_of_trades

TOWN = "town"
SEEDS = 100
_PPO = {"15 minutes": "town-15-minutes", "an hour": TOWN}
_FREE_RIDERS, _SURVIVORS = Condition(TOWN, "free riders", FreeRiderAgent), Condition(TOWN, "survivor", SurvivorAgent)
_WEALTH = PILLARS.index("wealth")
Samples = NDArray[np.float64]


def _planners(runs: Runs, *without: str) -> Scores:
    if not without:
        return runs(Condition(TOWN, "planner", PlannerAgent))
    return runs(Condition(TOWN, f"planner off-{'-'.join(without)}", partial(TownPlanner, without=without)))


def _percent(runs: Runs, prosperity: Samples) -> Samples:
    return 100 * prosperity / _planners(runs).prosperity


def _ppo(runs: Runs, training: str) -> Samples:
    return prosperity_of(_PPO[training], runs, TOWN)


def other_rungs(runs: Runs) -> Iterator[Finding]:
    for condition in (_SURVIVORS, _FREE_RIDERS):
        yield finding(TOWN, condition.name, runs(condition).prosperity)
    for training in _PPO:
        yield finding(TOWN, f"PPO after {training}", _ppo(runs, training))


def people_need_each_other(runs: Runs) -> Iterator[Finding]:
    wealth = _planners(runs).pillars[:, _WEALTH]
    for trade in PROFESSIONS:
        alone = {"num_agents": 1, "economy": {"trades": {"dealt": [trade]}}}
        lone = runs(Condition(TOWN, f"lone {trade}", PlannerAgent, changes=alone))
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


def great_works_are_a_dilemma(runs: Runs) -> Iterator[Finding]:
    lone = runs(Condition(TOWN, "one free rider", PlannerAgent, FreeRiderAgent))
    yield finding(TOWN, "one free rider minus its contributing self", lone.visitor - _planners(runs).visitor, above=0)
    share = _percent(runs, runs(_FREE_RIDERS).prosperity)
    yield finding(TOWN, "eight free riders, percent of contributors", share, below=50)


def no_trick_wins(runs: Runs) -> Iterator[Finding]:
    for name, bot in TRICKS.items():
        share = _percent(runs, runs(Condition(TOWN, name, bot)).prosperity)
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
