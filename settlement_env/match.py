"""Running an episode of `Agent`s."""

import random
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, NamedTuple

from .action import WAIT, Action, to_order
from .agent import Agent, AgentState
from .engine.kinds import ACHIEVEMENTS, ILLEGAL, PILLARS
from .errors import StopRun
from .scenarios import Scenario, ScenarioSource, load_scenario
from .world import World


class Fault(NamedTuple):
    """Why an agent lost a turn."""

    turn: int
    seat: int
    cause: str


@dataclass(frozen=True)
class AgentResult:
    seat: int
    player: str  # its class's name
    alive: bool
    prosperity: float
    pillars: dict[str, float]
    total_reward: float
    illegal_actions: int
    achievements: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """How an episode ended. `dataclasses.asdict` makes it ready for JSON."""

    scenario: str
    rules_version: int
    seed: int
    turns: int
    prosperity: float  # the settlement's, at the end
    mean_prosperity: float  # the settlement's, over the episode
    pillars: dict[str, float]  # means over all founders
    survivors: int
    won: bool
    agents: tuple[AgentResult, ...]
    log: tuple[Fault, ...]


class Match:
    """An episode in progress, for runners that do something between turns."""

    def __init__(self, agents: Sequence[Agent], scenario: Scenario, seed: int | None, timeout: float | None = None):
        if len(agents) != scenario.config.num_agents:
            raise ValueError(f"num_agents is {scenario.config.num_agents}, but {len(agents)} agents were given")
        if len(set(map(id, agents))) < len(agents):
            raise ValueError("one agent object was given for two seats; make one for each")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        for agent in agents:
            if isinstance(agent, type) or not hasattr(agent, "act"):
                raise ValueError(f"{agent!r} is not an agent: give an object with an act() method")
        self.agents = list(agents)
        self.world = World(scenario, seed)
        self.log: list[Fault] = []
        self._timeout = timeout
        self._thinking: dict[int, Future[Any]] = {}
        self._first_scores = self.world.agents["score"].copy()
        self._illegal = [0] * len(agents)
        for seat, agent in enumerate(agents):
            agent.seat_id = seat
            if hasattr(agent, "reset"):
                # Hashed, since the world's own seed would let an agent draw the unseen map.
                agent.reset(random.Random(f"{self.world.seed} {seat}").getrandbits(32))
        self._states = {seat: self.world.percept(seat, AgentState) for seat in self.world.living}

    def step(self) -> None:
        """Ask every living agent, and play the turn. A `StopRun` passes through with the turn unplayed."""
        world = self.world
        world.step(self._ask_everyone())
        outcomes = world.simulation.results.outcome.tolist()
        states = {seat: world.percept(seat, AgentState) for seat in self._states}
        self._states = {seat: state for seat, state in states.items() if state.alive}
        for seat, state in states.items():
            self._illegal[seat] += outcomes[seat] == ILLEGAL
            if hasattr(self.agents[seat], "observe"):
                self._guarded(seat, "observe", self.agents[seat].observe, seat, state)

    def result(self) -> Result:
        world, records = self.world, self.world.agents
        agents = tuple(
            AgentResult(
                seat,
                type(agent).__name__,
                bool(record.alive),
                float(record.prosperity),
                dict(zip(PILLARS, record.pillars.tolist(), strict=True)),
                float(record.score - self._first_scores[seat]),
                self._illegal[seat],
                tuple(name for bit, name in enumerate(ACHIEVEMENTS) if record.achievements >> bit & 1),
            )
            for seat, (agent, record) in enumerate(zip(self.agents, records, strict=True))
        )
        return Result(
            world.scenario.name,
            world.config.rules_version,
            world.seed,
            world.turn,
            world.prosperity,
            world.mean_prosperity,
            dict(zip(PILLARS, records["pillars"].mean(axis=0).tolist(), strict=True)),
            len(world.living),
            world.won,
            agents,
            tuple(self.log),
        )

    def _ask_everyone(self) -> dict[int, Action]:
        together = [seat for seat in self._states if getattr(self.agents[seat], "concurrent", False)]
        groups = [together, *([seat] for seat in self._states if seat not in together)]
        actions: dict[int, Action] = {}
        for seats in filter(None, groups):
            if seats is not together and self._timeout is None:
                actions[seats[0]] = self._guarded(seats[0], "act", self._ask, seats[0], self._states[seats[0]])
            else:
                actions |= self._ask_on_threads(seats)
        return actions

    def _ask(self, seat: int, state: AgentState) -> Action:
        action = self.agents[seat].act(state, state.legal_actions, timeout=self._timeout)
        to_order(action)
        return action

    def _ask_on_threads(self, seats: list[int]) -> dict[int, Action]:
        # A thread cannot be stopped, so an agent that is still on an earlier turn is not asked again.
        free = [seat for seat in seats if seat not in self._thinking or self._thinking[seat].done()]
        asked = {seat: _in_background(self._ask, seat, self._states[seat]) for seat in free}
        self._thinking |= asked
        answered, _ = wait(asked.values(), self._timeout)
        actions = {}
        for seat in seats:
            if asked.get(seat) in answered:
                actions[seat] = self._guarded(seat, "act", asked[seat].result)
            else:
                self.log.append(Fault(self.world.turn, seat, f"act() overran the timeout of {self._timeout} s"))
        return actions

    def _guarded(self, seat: int, method: str, call: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return call(*arguments)
        except StopRun:
            raise
        except (Exception, SystemExit) as error:
            self.log.append(Fault(self.world.turn, seat, f"{method}() failed: {type(error).__name__}: {error}"))
            return WAIT


def _in_background(call: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """On a daemon thread: an executor would keep the program from exiting until a stuck agent returned."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def play(
    agents: Sequence[Agent],
    *,
    seed: int | None,
    scenario: ScenarioSource = "default",
    timeout: float | None = None,
    **overrides: Any,
) -> Result:
    """Seat the agents in order, reset them from the seed, and run one episode."""
    match = Match(agents, load_scenario(scenario, **{"num_agents": len(agents)} | overrides), seed, timeout)
    while not match.world.over:
        match.step()
    return match.result()
