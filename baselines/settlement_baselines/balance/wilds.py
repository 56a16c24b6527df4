"""What the wilds are for, as claims that a measurement can refute. Shares are taken seed by seed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..agents import PlannerAgent
from ..ppo.evaluation import evaluate
from ..ppo.features import Array
from ..ppo.policy import SHIPPED, Policy, load_policy
from .findings import Finding, finding
from .policies import prosperity_of
from .runs import Condition, Runs
from .town import TOWN
from .wilds_tricks import WILDS, MisledPlanner

SEEDS = 30
_PLANNERS = Condition(WILDS, "planner", PlannerAgent)


class _MisledPolicy:
    """Shows each world of a batch the recipes of the one before it."""

    def __init__(self, policy: Policy, seats: int) -> None:
        self._policy, self._seats, self.memory = policy, seats, policy.memory
        self._shown: dict[str, Array] = {}

    def probabilities(self, spaces: Any, observations: Mapping[str, Array], memory: Array) -> Array:
        self._shown = self._shown or {"recipes": np.roll(observations["recipes"], self._seats, axis=0)}
        return self._policy.probabilities(spaces, {**observations, **self._shown}, memory)


def the_planner_carries_over(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(SEEDS)
    wilds, town = runs(_PLANNERS), runs(Condition(TOWN, "planner", PlannerAgent))
    yield finding(TOWN, "planner", town.prosperity)
    yield finding(WILDS, "planner", wilds.prosperity)
    yield finding(WILDS, "planner, percent of the town's", 100 * wilds.prosperity / town.prosperity, above=60)
    yield finding(WILDS, "planners surviving, percent", 100 * wilds.survival)
    yield finding(WILDS, "seeds on which they finish the lighthouse, percent", 100 * wilds.won.astype(float))


def reading_pays(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(SEEDS)
    misled = runs(Condition(WILDS, "misled planner", MisledPlanner)).prosperity
    yield finding(WILDS, "a planner that believes another seed's recipes", misled)
    yield finding(WILDS, "the same, percent of the planner", 100 * misled / runs(_PLANNERS).prosperity, below=50)


def ppo_reads(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(100)
    scenario, reading = runs.scenario(WILDS), prosperity_of(WILDS, runs, WILDS)
    policy: Any = _MisledPolicy(load_policy(SHIPPED[WILDS]), scenario.config.num_agents)
    misled = evaluate(policy, scenario, len(runs.seeds), runs.seeds.start)["prosperity"]
    yield finding(WILDS, "ppo:wilds", reading)
    yield finding(WILDS, "the same, shown another seed's recipes", misled)
    yield finding(WILDS, "the first minus the second", reading - misled, above=0)


CHECKS = {
    f"{WILDS}-1": ("The planner plays drawn economies", the_planner_carries_over),
    f"{WILDS}-2": ("A planner that ignores the recipes does badly", reading_pays),
    f"{WILDS}-3": ("PPO uses the recipes", ppo_reads),
}
