"""A player that does not read the episode's recipes."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from settlement_env import Action, AgentState, Config, draw_scenario

from ..agents import TownPlanner

WILDS = "wilds"


class MisledPlanner(TownPlanner):
    """The planner, with the table of another seed of the wilds. Its mask, and what it sees of a site, are true."""

    _believed: Config

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        if state.turn == 0:
            seed = zlib.crc32(state.config.economy.model_dump_json().encode())  # the same for all the founders
            self._believed = state.config.model_copy(update={"economy": draw_scenario(WILDS, seed).config.economy})
        return super().act(replace(state, config=self._believed), legal_actions)
