"""A policy that is shown another seed's economy, to find out how much it reads."""

from collections.abc import Mapping

import numpy as np

from settlement_env import AgentState, vector_env
from settlement_env.scenarios.spaces import Spaces

from ..agents.misled import WILDS, another_seed
from .agent import PPOAgent
from .features import Array


class MisledPolicy(PPOAgent):
    """Is shown the recipes of another seed. Its mask, and what it sees of a site, are true."""

    _recipes: Array

    def observation_of(self, state: AgentState) -> Mapping[str, Array]:
        if state.turn == 0:
            self._recipes = vector_env(1, scenario=WILDS).reset(seed=[another_seed(state)])[0]["recipes"][0]
        return misread(super().observation_of(state), self._recipes, state.spaces)


def misread(observation: Mapping[str, Array], recipes: Array, spaces: Spaces) -> dict[str, Array]:
    """By jobs, each workshop's row also promises that recipe's goods, scaled to the units that it really makes."""
    shown = {**observation, "recipes": recipes}
    if "jobs" in shown:
        shown["jobs"] = rows = shown["jobs"].copy()
        goods = [spaces.JOB_FIELDS.index(good) for good in spaces.RESOURCES]
        for name, recipe in zip(spaces.RECIPES, recipes[:, : len(goods)], strict=True):
            if f"work_{name}" in spaces.JOBS:
                row, units = rows[spaces.JOBS.index(f"work_{name}")], 2 * recipe / (1 - abs(recipe))
                row[goods] = np.round(units / units.max() * row[goods].max())
    return shown
