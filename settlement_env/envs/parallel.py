"""PettingZoo's parallel interface: all agents act at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from pettingzoo import ParallelEnv

from ..runtime.percept import observation_of
from .base import BaseEnv
from .encoders import Transform, unbatched
from .settings import snapshot_in


class SettlementParallelEnv(BaseEnv, ParallelEnv):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        self._warn_of_unknown(options, "snapshot")
        *_, infos = self._begin(seed, snapshot_in(options))
        return self._observations(None), infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Every agent that is alive and has no job in hand needs an action. The others' are ignored."""
        return self.step_through(None, actions)

    def step_through(self, transform: Transform | None, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """With the observations transformed while they are still one batch. For the wrappers; not public."""
        self._require_play()
        rewards, terminations, truncations, infos = self._play(self._read(actions))
        observations = self._observations(transform)
        if self.world.over:
            self.agents = []
        elif any(terminations.values()):
            self.agents = [agent for agent in self.agents if not terminations[agent]]
        return observations, rewards, terminations, truncations, infos

    def _read(self, actions: Mapping[str, Any]) -> Sequence[Any]:
        if not isinstance(actions, Mapping):
            raise ValueError(f"step() takes a dict of actions by agent, not {actions!r:.80}")
        living = [self.agents[seat] for seat in self.world.living] if self._keeps_dead else self.agents
        if self._by_jobs:
            living = [self.possible_agents[seat] for seat in self.world.deciding]
        if len(actions) > len(living):
            for agent in actions:
                self.seat_of(agent)
        try:
            return self._actions.read_all(list(map(actions.__getitem__, living)))
        except (KeyError, TypeError, ValueError):
            return [self._read_one(actions, agent) for agent in living]  # which names the agent at fault

    def _read_one(self, actions: Mapping[str, Any], agent: str) -> Any:
        try:
            return self._actions.read(self._seats[agent], actions[agent])
        except KeyError:
            raise ValueError(f"no action was given for {agent}") from None
        except ValueError as error:
            raise ValueError(f"{agent}: {error}") from None

    def _observations(self, transform: Transform | None) -> dict[str, Any]:
        batches: Any = self._shown
        if transform:
            batches = [unbatched(transform(observation_of(*self._shown)))]
        if (seats := self._listed_seats()) is not None:
            batches = [map(batch.__getitem__, seats.tolist()) for batch in batches]
        return dict(zip(self.agents, batches[0] if transform else map(observation_of, *batches), strict=True))
