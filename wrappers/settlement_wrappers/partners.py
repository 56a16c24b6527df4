"""Filling some seats of a `vector_env` with other players, so that a learner sees only its own."""

import copy
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from settlement_env import Action, Agent, Scenario
from settlement_env.envs.vector import BatchedSpaces
from settlement_env.runners.match import Match, check_can_play
from settlement_env.runners.results import Fault

from .one_seat import StandIn
from .vector import ForwardingWrapper, Infos, Vector

Policy = Callable[[Any], ArrayLike]  # from a batch of observations to flat actions
Partner = Agent | Callable[[int], Agent] | Policy
Partners = Mapping[int, Partner | Sequence[Partner]]  # by seat


def with_partners(envs: Vector, partners: Partners) -> ForwardingWrapper:
    """Wrap a `vector_env` so that its slots are the seats that `partners` leaves out, world by world.

    A partner is an `Agent`, its class, a `partial` of that, or any other callable, which is taken to map a batch of
    observations to flat actions. A list of them is a population, from which each episode draws one.
    """
    return _Partners(envs, partners)


def _is_an_agent(player: Partner) -> bool:
    return hasattr(player.func if isinstance(player, partial) else player, "act")


def _seated(player: Any, seat: int) -> Agent:
    return player(seat) if isinstance(player, type | partial) else copy.deepcopy(player)


def _part(batch: Any, slots: np.ndarray) -> Any:
    return {key: _part(each, slots) for key, each in batch.items()} if isinstance(batch, dict) else batch.take(slots, 0)


class _Partners(BatchedSpaces, ForwardingWrapper):
    """A world that seats an `Agent` is also played, move for move, in a `Match`, which gives agents their states.

    The matches take the other seats' actions as they reach the game, so after any wrapper in between has changed them.
    """

    def __init__(self, envs: Vector, partners: Partners) -> None:
        super().__init__(envs)
        self._worlds, self._seats = self.game.num_worlds, self.game.config.num_agents
        self._populations = self._checked(partners)
        own = [seat for seat in range(self._seats) if seat not in self._populations]
        self.learner_seats = tuple(own)
        self._slots = (np.arange(self._worlds)[:, None] * self._seats + own).ravel()
        self.drawn = np.full((self._worlds, self._seats), -1)  # each partner's place in its population
        self.log: list[Fault] = []  # the turns that an `Agent` lost on the latest step
        self._batches: list[tuple[Policy, np.ndarray]] = []  # each policy, and its slots
        self._matches: dict[int, Match] = {}  # by world
        self._agents: dict[tuple[int, int, int], Agent] = {}  # by world, seat and place in the population
        self._observations: Any = None
        self._turns_played = 0  # by the latest step
        self._restarting = np.zeros(self._worlds, bool)  # on the next step

    def _checked(self, partners: Partners) -> dict[int, list[Any]]:
        if self.game.device != "cpu":
            raise ValueError("partners play on the CPU, so not with device='cuda'")
        if self.env.num_envs != self.game.num_envs:
            raise ValueError("this environment has partners already; name them all in one call")
        if not isinstance(self.single_action_space, spaces.Discrete):
            raise ValueError("partners need flat actions; put the wrapper that changes them around with_partners")
        if not isinstance(partners, Mapping):
            raise ValueError(f"partners is a dict of players by seat, not {partners!r:.80}")
        populations = {}
        for seat, given in partners.items():
            if not isinstance(seat, int | np.integer) or seat not in range(self._seats):
                raise ValueError(f"there is no seat {seat!r}; seats run from 0 to {self._seats - 1}")
            populations[int(seat)] = population = list(given) if isinstance(given, list | tuple) else [given]
            if not population or not all(_is_an_agent(player) or callable(player) for player in population):
                raise ValueError(f"seat {seat} needs an Agent, a policy or a list of them, not {given!r:.80}")
            for player in filter(_is_an_agent, population):
                for scenario in {id(each): each for each in self.game.dealt()}.values():
                    check_can_play(_seated(player, seat), scenario)
        if len(populations) == self._seats:
            raise ValueError("every seat has a partner, and none is left for the learner")
        return populations

    @property
    def num_envs(self) -> int:  # type: ignore[override]
        return len(self._slots)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, Infos]:
        beginning = np.ones(self._worlds, bool)
        if options and "reset_mask" in options:
            if np.shape(options["reset_mask"]) != (self.num_envs,):
                raise ValueError(f"reset_mask takes {self.num_envs} flags")
            marked = np.reshape(options["reset_mask"], (self._worlds, -1)).any(axis=1)
            beginning, options = marked | self._restarting, {**options, "reset_mask": marked.repeat(self._seats)}
        self._observations, infos = self.env.reset(seed=seed, options=options)
        self._begin(beginning, infos)
        self._restarting = np.zeros(self._worlds, bool)
        return _part(self._observations, self._slots), _part(infos, self._slots)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Infos]:
        if self._observations is None:
            raise RuntimeError("call reset() before step()")
        chosen = np.zeros(self.env.num_envs, np.int64)
        chosen[self._slots] = self._checked_actions(actions, self.num_envs, "step() takes")
        for policy, slots in self._batches:
            answer = policy(_part(self._observations, slots))
            chosen[slots] = self._checked_actions(answer, len(slots), "a partner's policy must return")
        self._turns_played, self.log = 0, []
        self.game.overrule = self._play_the_matches if self._matches else None
        try:
            self._observations, rewards, terminations, truncations, infos = self.env.step(chosen)
        finally:
            self.game.overrule = None
        ended = self.game.worlds_ended
        self._begin(ended if self.same_step else self._restarting, infos)
        self._restarting = ended & (not self.same_step)
        parts = (self._observations, rewards, terminations, truncations, infos)
        return tuple(_part(each, self._slots) for each in parts)

    def _checked_actions(self, given: Any, count: int, rule: str) -> np.ndarray:
        actions, menu_size = np.asarray(given), self.single_action_space.n  # type: ignore[attr-defined]
        if (
            actions.shape != (count,)
            or actions.dtype.kind not in "iu"
            or actions.min() < 0
            or actions.max() >= menu_size
        ):
            hint = "; give an Agent as its class, or a partial of it" if hasattr(given, "act") else ""
            raise ValueError(f"{rule} {count} whole numbers from 0 to {menu_size - 1}, not {given!r:.80}{hint}")
        return actions

    def _play_the_matches(self, chosen: np.ndarray) -> dict[int, Action]:
        """Returns what the agents did, by slot."""
        self._turns_played += 1
        if self._turns_played > 1:  # an episode could end and begin unseen
            raise ValueError("a wrapper inside with_partners plays several turns a step; put it around with_partners")
        done: dict[int, Action] = {}
        for world, match in self._matches.items():
            if match.world.over:
                continue
            first, stand_ins = world * self._seats, [isinstance(agent, StandIn) for agent in match.agents]
            for seat in (seat for seat in match.world.living if stand_ins[seat]):
                match.agents[seat].action = match.world.menu_action(seat, chosen.item(first + seat))  # type: ignore[attr-defined]
            match.step()
            done |= {first + seat: action for seat, action in match.actions.items() if not stand_ins[seat]}
            self.log += [fault for fault in match.log if not stand_ins[fault.seat]]
            match.log.clear()
        return done

    def _begin(self, beginning: np.ndarray, infos: Infos) -> None:
        """Draw the partners of these worlds' new episodes, from their seeds."""
        if not beginning.any():
            return
        scenarios = self.game.dealt()
        for world in beginning.nonzero()[0].tolist():
            seed = int(infos["seed"][world * self._seats])
            for seat, population in self._populations.items():
                draw = len(population) > 1 and random.Random(f"{seed} partner {seat}").randrange(len(population))
                self.drawn[world, seat] = draw
            self._seat_the_agents(world, scenarios[world], seed)
        slots: dict[int, tuple[Any, list[np.ndarray]]] = {}  # by policy, so that one in many seats is called once
        for seat, population in self._populations.items():
            for place, player in enumerate(population):
                if not _is_an_agent(player) and (worlds := np.flatnonzero(self.drawn[:, seat] == place)).size:
                    slots.setdefault(id(player), (player, []))[1].append(worlds * self._seats + seat)
        self._batches = [(player, np.sort(np.concatenate(parts))) for player, parts in slots.values()]

    def _seat_the_agents(self, world: int, scenario: Scenario, seed: int) -> None:
        agents: dict[int, Agent] = {}
        for seat, population in self._populations.items():
            if _is_an_agent(player := population[place := self.drawn[world, seat]]):
                if (world, seat, place) not in self._agents:
                    self._agents[world, seat, place] = _seated(player, seat)
                agents[seat] = self._agents[world, seat, place]
        self._matches.pop(world, None)
        if agents:
            seated: Sequence[Agent] = [agents.get(seat) or StandIn(seat) for seat in range(self._seats)]
            self._matches[world] = Match(seated, scenario, seed, strict=set(agents))
