"""Bots that try to break the town's scoring. Each keeps itself alive as a planner would, and repeats one trick."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from settlement_env import Agent, AgentState, Job

from ..agents import TownPlanner
from ..agents.registry import Player
from ..agents.town import BEHAVIOURS

Trick = Callable[[AgentState], list[str]]  # the jobs to draw from


def build_anything(state: AgentState) -> list[str]:
    """Mostly the buildings that score, and now and then any other."""
    kinds = {name: each for name, each in state.config.table.buildings.items() if not each.great_work}
    return [f"build_{name}" for name, each in kinds.items() for _ in range(len(kinds) if each.product else 1)]


def hoard(state: AgentState) -> list[str]:
    return [f"fetch_{good}" for good in state.spaces.RESOURCES]


def greet(state: AgentState) -> list[str]:
    return ["greet"]


class _Trickster(TownPlanner):
    """Plays its trick whenever it would otherwise idle."""

    def __init__(self, seat_id: int, *, keeps: Sequence[str] = (), trick: Trick | None = None) -> None:
        super().__init__(seat_id, without=set(BEHAVIOURS) - {"sleep", "provide", *keeps})
        self._trick = trick

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Job:
        job = super().act(state, legal_actions)
        tricks = [name for name in self._trick(state) if name in state.jobs] if self._trick else []
        return job._replace(name=self.rng.choice(tricks)) if tricks and job.name == "idle" else job


# Played by a whole town of copies.
TRICKS: dict[str, Player] = {
    "building": partial(_Trickster, keeps=["homestead", "repair"], trick=build_anything),
    "hoarding": partial(_Trickster, keeps=["produce", "join", "talk"], trick=hoard),
    "greeting": partial(_Trickster, trick=greet),
    "buying and selling": partial(_Trickster, keeps=["market", "harvest", "repair"]),
}


def trickster(seat_id: int, name: str) -> Agent:
    return TRICKS[name](seat_id)
