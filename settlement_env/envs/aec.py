"""PettingZoo's AEC interface: agents choose one by one, and the turn is played after the last."""

from typing import Any

from pettingzoo import AECEnv

from ..runtime.percept import observation_of
from .base import BaseEnv, Outcome
from .settings import snapshot_in


class SettlementAECEnv(BaseEnv, AECEnv):
    """Does the checks of PettingZoo's usual wrappers itself, since they would cost many times a step."""

    agent_selection: str
    _cumulative_rewards: dict[str, float]
    _asked: list[str]  # in this cycle: everyone, or by jobs those who have none in hand
    _chosen: list[Any]  # so far in this cycle
    _leaving: list[str]  # those whose episode has ended, the next one last
    _rewards_showing: bool  # `rewards` holds the turn's only until the next step

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._warn_of_unknown(options, "snapshot")
        outcome = self._begin(seed, snapshot_in(options))
        self._cumulative_rewards = dict.fromkeys(self.possible_agents, 0.0)
        self._open_cycle(self._play([]) if self._by_jobs and not self.world.deciding else outcome)

    def observe(self, agent: str) -> dict[str, Any]:
        self._require_reset("observe")
        return self._observation(self.seat_of(agent))

    def _observation(self, seat: int) -> dict[str, Any]:
        if self._shows_recipes or self._by_jobs:
            return observation_of(*(buffer[seat] for buffer in self._shown))
        view, inventory, status, neighbors, masks = self._shown  # spelt out, which is quicker
        return observation_of(view[seat], inventory[seat], status[seat], neighbors[seat], masks[seat])

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._shown:
            self._require_reset("last")
        agent = self.agent_selection
        seen = self._observation(self._seats[agent]) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_reset("agent_iter")
        return super().agent_iter(max_iter)

    def step(self, action: Any) -> None:
        if not self.agents:
            self._require_play()
        agent = self.agent_selection
        if self._leaving:
            self._retire(agent, action)
        else:
            self._chosen.append(self._actions.read(self._seats[agent], action))
            self._cumulative_rewards[agent] = 0.0
        if self.agents and not self._leaving and len(self._chosen) == len(self._asked):
            of_the_dead_too = self._keeps_dead and not self._by_jobs
            chosen = [self._chosen[seat] for seat in self.world.living] if of_the_dead_too else self._chosen
            self._open_cycle(self._play(chosen))
            return
        if self._rewards_showing:
            self.rewards, self._rewards_showing = dict.fromkeys(self.agents, 0.0), False
        if self.agents:
            self._select()

    def _open_cycle(self, outcome: Outcome) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = outcome
        if self._by_jobs:
            self._asked = [self.possible_agents[seat] for seat in self.world.deciding]
            self._cumulative_rewards = {
                agent: self._cumulative_rewards[agent] + self.rewards[agent] for agent in self.agents
            }
        else:
            self._asked, self._cumulative_rewards = self.agents, dict(self.rewards)
        self._rewards_showing = True
        self._chosen = []
        self._leaving = [agent for agent in self.agents[::-1] if self.terminations[agent] or self.truncations[agent]]
        self._select()

    def _select(self) -> None:
        """Those whose episode has ended go first, to collect their last reward."""
        self.agent_selection = self._leaving[-1] if self._leaving else self._asked[len(self._chosen)]

    def _retire(self, agent: str, action: Any) -> None:
        if action is not None:
            raise ValueError(f"the episode of {agent} has ended, so its only valid action is None")
        self._leaving.pop()
        self.agents.remove(agent)
        for table in (self.rewards, self._cumulative_rewards, self.terminations, self.truncations, self.infos):
            del table[agent]
