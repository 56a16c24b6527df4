"""A player that does not read the episode's recipes."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import replace

from settlement_env import Action, AgentState, Config, draw_scenario

from .town import TownPlanner

WILDS = "wilds"


def another_seed(state: AgentState) -> int:
    """Follows from the episode's table, so it is the same for all the founders."""
    return zlib.crc32(state.config.economy.model_dump_json().encode())


class MisledPlanner(TownPlanner):
    """The planner, with the table of another seed of `scenario`. Its mask, and what it sees of a site, are true."""

    _believed: Config

    def __init__(self, seat_id: int, rng: random.Random | None = None, *, scenario: str = WILDS) -> None:
        super().__init__(seat_id, rng)
        self._scenario = scenario

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        if state.turn == 0:
            economy = draw_scenario(self._scenario, another_seed(state)).config.economy
            self._believed = state.config.model_copy(update={"economy": economy})
        return super().act(replace(state, config=self._believed), legal_actions)
