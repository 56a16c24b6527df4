"""The shipped policies' places on the ladders. They are played in batches, which is too quick to be worth keeping."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from settlement_env import Scenario

from ..ppo.evaluation import evaluate
from ..ppo.policy import SHIPPED, load_policy
from .runs import Runs


def prosperity_of(weights: str, runs: Runs, scenario: str) -> NDArray[np.float64]:
    """On each seed, among copies of itself."""
    return _evaluated(weights, runs.scenario(scenario), runs.seeds)


@cache
def _evaluated(weights: str, scenario: Scenario, seeds: range) -> NDArray[np.float64]:
    return evaluate(load_policy(SHIPPED[weights]), scenario, len(seeds), seeds.start)["prosperity"]
