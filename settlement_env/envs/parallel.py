"""PettingZoo's parallel interface: all agents act at once."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from ..percept import observation_of
from .base import BaseEnv


class SettlementParallelEnv(BaseEnv, ParallelEnv):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        *_, infos = self._begin(seed)
        return self._observations(), infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Every living agent needs an action. Those given for the dead are ignored."""
        self._require_play()
        rewards, terminations, truncations, infos = self._play(self._read(actions))
        observations = self._observations()
        self.agents = [] if self.world.over else [agent for agent in self.agents if not terminations[agent]]
        return observations, rewards, terminations, truncations, infos

    def _read(self, actions: Mapping[str, Any]) -> dict[int, Any]:
        if not isinstance(actions, Mapping):
            raise ValueError(f"step() takes a dict of actions by agent, not {actions!r:.80}")
        if len(actions) > len(self.agents):
            for agent in actions:
                self.seat_of(agent)
        seats, read, chosen = self._seats, self._actions.read, {}
        for agent in self.agents:
            seat = seats[agent]
            try:
                chosen[seat] = read(seat, actions[agent])
            except KeyError:
                raise ValueError(f"no action was given for {agent}") from None
            except ValueError as error:
                raise ValueError(f"{agent}: {error}") from None
        return chosen

    def _observations(self) -> dict[str, Any]:
        everyone = dict(zip(self.possible_agents, map(observation_of, *self._shown), strict=True))
        return everyone if len(everyone) == len(self.agents) else {agent: everyone[agent] for agent in self.agents}
