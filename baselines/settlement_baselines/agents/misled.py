"""A player that does not read the episode's recipes."""

import random
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from settlement_env import AgentState, Job, JobRow, draw_scenario
from settlement_env.scenarios.economy import Recipe

from .town import TownPlanner

WILDS = "wilds"
_FIRST_GOOD = JobRow._fields.index("goods")


def another_seed(state: AgentState) -> int:
    """Follows from the episode's table, so it is the same for all the founders."""
    return zlib.crc32(state.config.economy.model_dump_json().encode())


class MisledPlanner(TownPlanner):
    """The planner, with the recipes of another seed of `scenario`.

    A job would fetch the true inputs by itself, so this one fetches those that it believes in, and works only with what
    it carries. Like a player by turns, it learns whether that will do from its mask.
    """

    _believed: dict[str, Recipe]

    def __init__(self, seat_id: int, rng: random.Random | None = None, *, scenario: str = WILDS) -> None:
        super().__init__(seat_id, rng)
        self._scenario = scenario

    def observation_of(self, state: AgentState) -> Mapping[str, np.ndarray]:
        names, seen = state.spaces, state.job_observation
        if state.turn == 0:
            self._believed = draw_scenario(self._scenario, another_seed(state)).config.table.recipes
        rows, mask = seen["jobs"].copy(), seen["action_mask"].copy()
        for kind, recipe in self._believed.items():
            entry, makes = names.JOBS.index(f"work_{kind}"), [recipe.makes.get(good, 0) for good in names.RESOURCES]
            goods = rows[entry, _FIRST_GOOD:][: len(makes)]
            goods[:] = goods.clip(0).sum() * np.divide(makes, sum(makes))
            mask[entry] &= self._way_to_work(state, kind) is not None
        if state.call and state.call.kind in self._believed:
            mask[names.JOBS.index("answer")] = False  # its own row for that work says the same
        return {**seen, "jobs": rows, "action_mask": mask}

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Job:
        job = super().act(state, legal_actions)
        return self._way_to_work(state, job.name.removeprefix("work_")) or job

    def _way_to_work(self, state: AgentState, kind: str) -> Job | None:
        if kind not in self._believed:
            return None
        carried = dict(zip(state.spaces.RESOURCES, state.inventory, strict=True))
        for good, units in self._believed[kind].takes.items():
            if carried[good] < units and f"fetch_{good}" in state.jobs:
                return Job(f"fetch_{good}")
        takes = state.config.table.recipes[kind].takes
        turns = min((carried[good] // units for good, units in takes.items() if units), default=None)
        return None if turns == 0 else Job(f"work_{kind}", amount=turns)
