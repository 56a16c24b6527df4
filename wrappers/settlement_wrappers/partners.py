"""Filling some seats of a `vector_env` with other players, so that a learner sees only its own."""

import copy
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from settlement_env import Agent, Scenario, Snapshot
from settlement_env.envs.on_cpu import OnCpu
from settlement_env.envs.vector import BatchedSpaces
from settlement_env.jobs.records import BY_HAND
from settlement_env.runners.agent import BatchPolicy
from settlement_env.runners.batches import batch_policy_of
from settlement_env.runners.match import check_can_play, seat_for_an_episode
from settlement_env.runners.results import Fault

from .mirror import Mirror
from .vector import ForwardingWrapper, Infos, Vector

Policy = Callable[[Any], ArrayLike]  # from a batch of observations to places on the menu
Partner = Agent | Callable[[int], Agent] | Policy
Partners = Mapping[int, Partner | Sequence[Partner]]  # by seat


def with_partners(envs: Vector, partners: Partners) -> ForwardingWrapper:
    """Wrap a `vector_env` so that its slots are the seats that `partners` leaves out, world by world.

    A partner is an `Agent`, its class, a `partial` of that, or any other callable, which is taken to map a batch of
    observations to actions. A list of them is a population, from which each episode draws one.

    The result has `learner_seats`, the place of each partner in its population in `drawn`, and a `log` of the turns
    that agents lost on the latest step.
    """
    return _Partners(envs, partners)


def _is_an_agent(player: Partner) -> bool:
    return hasattr(player.func if isinstance(player, partial) else player, "act")


def _seated(player: Any, seat: int) -> Agent:
    return player(seat) if isinstance(player, type | partial) else copy.deepcopy(player)


def _part(batch: Any, slots: np.ndarray) -> Any:
    return {key: _part(each, slots) for key, each in batch.items()} if isinstance(batch, dict) else batch.take(slots, 0)


class _Partners(BatchedSpaces, ForwardingWrapper):  # type: ignore[override]
    """Partners choose inside the game's step, so after any wrapper in between has changed the learners' actions."""

    def __init__(self, envs: Vector, partners: Partners) -> None:
        super().__init__(envs)
        self._worlds, self._seats = self.game.num_worlds, self.game.config.num_agents
        self._by_jobs = self.game.action_mode == "jobs"
        self._job_seats = set(range(self._seats) if self._by_jobs else ())
        self._populations = self._checked(partners)
        for seat in self._job_seats:
            self.game.use_jobs(np.arange(self._worlds) * self._seats + seat)
        own = [seat for seat in range(self._seats) if seat not in self._populations]
        self.learner_seats = tuple(own)
        self._slots = (np.arange(self._worlds)[:, None] * self._seats + own).ravel()
        self.drawn = np.full((self._worlds, self._seats), -1)  # each partner's place in its population
        self.log: list[Fault] = []  # the turns that an `Agent` lost on the latest step
        self.all_rewards = np.zeros(self.game.num_envs, np.float32)  # on the latest step, the partners' included
        self.learners = np.isin(np.arange(self.game.num_envs), self._slots)
        self._batches: list[tuple[Policy, np.ndarray]] = []  # each of the user's policies, and its slots
        self._batched_agents: dict[BatchPolicy, np.ndarray] = {}  # with a flag for each slot that it plays
        self._in_slot = np.full(self.game.num_envs, None)  # the agents of those slots
        self._mirrors: dict[int, Mirror] = {}  # by world, for the other agents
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
        if self._by_jobs and self.env is not self.game:
            raise ValueError("by jobs, partners play many times in a step; put other wrappers around with_partners")
        if not isinstance(partners, Mapping):
            raise ValueError(f"partners is a dict of players by seat, not {partners!r:.80}")
        populations = {}
        for seat, given in partners.items():
            if not isinstance(seat, int | np.integer) or seat not in range(self._seats):
                raise ValueError(f"there is no seat {seat!r}; seats run from 0 to {self._seats - 1}")
            population: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
            populations[int(seat)] = population
            if not population or not all(_is_an_agent(player) or callable(player) for player in population):
                raise ValueError(f"seat {seat} needs an Agent, a policy or a list of them, not {given!r:.80}")
            for agent in (_seated(player, seat) for player in population if _is_an_agent(player)):
                for scenario in {id(each): each for each in self.game.dealt()}.values():
                    check_can_play(agent, scenario)
                    if (batched := batch_policy_of(agent, scenario)) and batched.action_mode == "jobs":
                        self._job_seats.add(int(seat))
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
        self._begin(beginning, infos, self.game.resumed)
        self._restarting = np.zeros(self._worlds, bool)
        return _part(self._observations, self._slots), _part(infos, self._slots)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Infos]:
        if self._observations is None:
            raise RuntimeError("call reset() before step()")
        chosen = np.zeros(self.env.num_envs, np.int64)
        chosen[self._slots] = self._checked_actions(actions, self.num_envs, "step() takes")
        for policy, slots in () if self._by_jobs else self._batches:
            chosen[slots] = self._answer(policy, self._observations, slots)
        self._turns_played, self.log = 0, []
        self.game.partners = self if self._by_jobs or self._mirrors or self._batched_agents else None
        try:
            self._observations, rewards, terminations, truncations, infos = self.env.step(chosen)
        finally:
            self.game.partners = None
        self.all_rewards, ended = rewards, self.game.worlds_ended
        self._begin(ended if self.same_step else self._restarting, infos, {})
        self._restarting = ended & (not self.same_step)
        parts = (self._observations, rewards, terminations, truncations, infos)
        return tuple(_part(each, self._slots) for each in parts)

    def world_for_a_snapshot(self, world: int | None) -> Any:
        """For `Snapshot.of`; not public. Only a mirror has the jobs that its `Agent`s hold."""
        live, mirror = self.game.world_for_a_snapshot(world), self._mirrors.get(world or 0)
        return mirror.world if mirror and mirror.world.turn == live.turn else live

    def _answer(self, policy: Policy, observations: Any, slots: np.ndarray) -> np.ndarray:
        return self._checked_actions(policy(_part(observations, slots)), len(slots), "a partner's policy must return")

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

    def choose(self, simulation: OnCpu, worlds: np.ndarray) -> None:
        self._turns_played += 1
        if self._turns_played > 1 and not self._by_jobs:  # an episode could end and begin unseen
            raise ValueError("a wrapper inside with_partners plays several turns a step; put it around with_partners")
        if simulation.jobs:
            seen, wishes = simulation.job_observations(), simulation.jobs.arrays.wishes
            deciding = simulation.jobs.arrays.deciding & worlds.repeat(self._seats)
            for policy, slots in self._batches if self._by_jobs else ():
                if (asked := slots[deciding[slots]]).size:
                    wishes[asked] = self._answer(policy, seen, asked)
        for batched, played in self._batched_agents.items():
            self._ask(batched, simulation, played & worlds.repeat(self._seats))
        for world, mirror in self._mirrors.items():
            if worlds[world]:
                self.log += mirror.play_a_turn(simulation, world * self._seats)

    def _ask(self, batched: BatchPolicy, simulation: OnCpu, played: np.ndarray) -> None:
        if batched.action_mode == "jobs":
            jobs = simulation.with_jobs().arrays
            seen, deciding, answers = simulation.job_observations(), jobs.deciding, jobs.wishes
        else:
            seen, deciding, answers = simulation.turn_observations(), simulation.results.alive, simulation.choices
            if simulation.jobs:
                simulation.jobs.arrays.wishes[played] = BY_HAND
        answers[played] = 0  # continue, or wait
        if (asked := (played & deciding).nonzero()[0]).size:
            answers[asked] = batched.choose(_part(seen, asked), self._in_slot[asked])

    def _begin(self, beginning: np.ndarray, infos: Infos, resumed: Mapping[int, tuple[Snapshot, int]]) -> None:
        """Draw the partners of these worlds' new episodes, from their seeds."""
        if not beginning.any():
            return
        scenarios = self.game.dealt()
        for world in beginning.nonzero()[0].tolist():
            snapshot, seed = resumed.get(world) or (None, int(infos["seed"][world * self._seats]))
            for seat, population in self._populations.items():
                draw = len(population) > 1 and random.Random(f"{seed} partner {seat}").randrange(len(population))
                self.drawn[world, seat] = draw
            self._seat_the_agents(world, scenarios[world], seed, snapshot)
        slots: dict[int, tuple[Any, list[np.ndarray]]] = {}  # by policy, so that one in many seats is called once
        for seat, population in self._populations.items():
            for place, player in enumerate(population):
                if not _is_an_agent(player) and (worlds := np.flatnonzero(self.drawn[:, seat] == place)).size:
                    slots.setdefault(id(player), (player, []))[1].append(worlds * self._seats + seat)
        self._batched_agents = {each: played for each, played in self._batched_agents.items() if played.any()}
        self._batches = [(player, np.sort(np.concatenate(parts))) for player, parts in slots.values()]

    def _seat_the_agents(self, world: int, scenario: Scenario, seed: int, snapshot: Snapshot | None) -> None:
        agents: dict[int, Agent] = {}
        by_jobs: dict[int, tuple[str, ...]] = dict.fromkeys(range(self._seats) if self._by_jobs else (), ())
        for played in self._batched_agents.values():
            played[world * self._seats : (world + 1) * self._seats] = False
        for seat, population in self._populations.items():
            if not _is_an_agent(player := population[place := self.drawn[world, seat]]):
                continue
            if (world, seat, place) not in self._agents:
                self._agents[world, seat, place] = _seated(player, seat)
            agent = self._agents[world, seat, place]
            batched, slot = batch_policy_of(agent, scenario), world * self._seats + seat
            if not batched or (batched.action_mode == "jobs" and seat not in self._job_seats):
                agents[seat] = agent
                continue
            seat_for_an_episode(agent, seat, seed)
            if batched not in self._batched_agents:
                self._batched_agents[batched] = np.zeros(self.game.num_envs, bool)
            self._batched_agents[batched][slot], self._in_slot[slot], by_jobs[seat] = True, agent, batched.without
            if batched.action_mode != "jobs":
                del by_jobs[seat]
        for seat, without in by_jobs.items():
            self.game.skip_habits(world * self._seats + seat, without)
        self._mirrors.pop(world, None)
        if agents:
            self._mirrors[world] = Mirror(agents, by_jobs, scenario, seed, snapshot)
