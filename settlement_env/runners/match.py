"""Running an episode of `Agent`s."""

import json
import os
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO, Self

from ..engine.data.kinds import ILLEGAL, PILLARS
from ..errors import StopRun
from ..runtime.action import WAIT, Action
from ..runtime.world import LiveWorld
from ..scenarios import Scenario, ScenarioSource, load_scenario
from ..text.actions import from_json
from ..text.memories import outcome_for
from ..text.words import outcome
from .agent import Agent, AgentState
from .results import AgentResult, Fault, Result
from .threads import Timekeeper

_AN_AGENTS_OWN = (Exception, SystemExit)  # errors that cost an agent its turn, and not the game


class Match:
    """An episode in progress. It is the one runner: `play`, `SettlementGame` and the commands all use it.

    With `replay`, each turn is recorded as it is played, under the names in `players`. `run` closes the replay
    however the episode ends; so does a `with` block, for a runner that calls `step` itself.

    An agent that raises loses its turn. In one of the `strict` seats it raises `StopRun` instead: a score that was
    earned beside a broken partner would mislead.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        scenario: Scenario,
        seed: int | None,
        timeout: float | None = None,
        *,
        replay: str | os.PathLike[str] | BinaryIO | None = None,
        players: Sequence[str] | None = None,
        strict: Collection[int] = (),
    ) -> None:
        _check_seating(agents, scenario, players)
        self._clock, self._strict = Timekeeper(timeout), strict
        self.agents = list(agents)
        self.players = list(players or (type(agent).__name__ for agent in agents))
        self.world = LiveWorld(scenario, seed)
        self.log: list[Fault] = []
        self.actions: dict[int, Action] = {}  # of the latest turn, by seat
        self.lost: dict[int, str] = {}  # the seats that gave no action on the latest turn, and why
        self._first_scores = self.world.agents["score"].copy()
        self._illegal = [0] * len(agents)
        readers = tuple(seat for seat, agent in enumerate(agents) if getattr(agent, "reads_words", False))
        for seat, agent in enumerate(agents):
            agent.seat_id = seat
            if seat in readers:
                agent.readers = readers
            if hasattr(agent, "reset"):
                # Hashed, since the world's own seed would let an agent draw the unseen map.
                agent.reset(random.Random(f"{self.world.seed} {seat}").getrandbits(32))
        self._states = {seat: AgentState.of(self.world, seat) for seat in self.world.living}
        self._open = ExitStack()
        self._recorder = None
        if replay is not None:
            from ..replay import Recorder

            self._recorder = self._open.enter_context(Recorder(replay, self.world, players=self.players))

    def __setstate__(self, saved: dict[str, object]) -> None:
        vars(self).update(saved)
        self._states = {seat: AgentState.of(self.world, seat) for seat in self._states}  # copies have lost their world

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.__exit__(*error)

    def run(self, after_turn: Callable[[], object] | None = None) -> Result:
        """Play to the end."""
        with self:
            while not self.world.over:
                self.step()
                if after_turn:
                    after_turn()
        return self.result()

    def step(self) -> None:
        """Ask every living agent, and play the turn. A `StopRun` from `act` passes through with the turn unplayed."""
        world, turn = self.world, self.world.turn
        self.lost = {}
        self.actions = self._ask_everyone()
        world.step(self.actions)
        self.log += (Fault(turn, seat, cause) for seat, cause in self.lost.items())
        outcomes = world.simulation.results.outcome.tolist()
        states = {seat: AgentState.of(world, seat) for seat in self._states}
        self._states = {seat: state for seat, state in states.items() if state.alive}
        for seat in states:
            if outcomes[seat] == ILLEGAL:
                self._illegal[seat] += 1
                self.log.append(Fault(turn, seat, outcome(world.history[-1].report(seat))))
        # An agent is never called from two threads at once.
        free = [seat for seat in states if seat not in self._clock.busy]
        if self._recorder:
            self._record(turn, free)
        for seat in free:
            if hasattr(self.agents[seat], "observe"):
                self._call(turn, seat, "observe", self.agents[seat].observe, seat, states[seat])

    def result(self) -> Result:
        world, records = self.world, self.world.agents
        prosperity, of_seats, pillars = world.standings()
        agents = tuple(
            AgentResult(
                seat,
                self.players[seat],
                bool(record.alive),
                float(of_seats[seat]),
                dict(zip(PILLARS, pillars[seat].tolist(), strict=True)),
                float(record.score - self._first_scores[seat]),
                self._illegal[seat],
                world.achievements(seat),
            )
            for seat, record in enumerate(records)
        )
        return Result(
            world.scenario.name,
            world.config.rules_version,
            world.seed,
            world.turn,
            prosperity,
            world.mean_prosperity,
            dict(zip(PILLARS, pillars.mean(axis=0).tolist(), strict=True)),
            len(world.living),
            world.won,
            agents,
            tuple(self.log),
        )

    def _ask_everyone(self) -> dict[int, Action]:
        actions: dict[int, Action] = {}
        together = []
        for seat in self._states:
            if getattr(self.agents[seat], "concurrent", False):
                together.append(seat)
            elif self._clock.timeout is None:
                actions[seat] = self._answer(seat, self._ask, seat)
            else:
                actions |= self._ask_on_threads([seat])
        return actions | self._ask_on_threads(together) if together else actions

    def _ask(self, seat: int) -> Action:
        state = self._states[seat]
        action: Any = self.agents[seat].act(state, state.legal_actions, timeout=self._clock.timeout)
        if not isinstance(action, Action) and isinstance(action, Mapping):
            return from_json(action, state)
        self.world.codec.checked(action)
        return action

    def _ask_on_threads(self, seats: list[int]) -> dict[int, Action]:
        answers = self._clock.ask(seats, self._ask)
        overran = f"act() overran the timeout of {self._clock.timeout} s"
        self.lost |= {seat: overran for seat in seats if seat not in answers}
        return {seat: self._answer(seat, future.result) for seat, future in answers.items()}

    def _answer(self, seat: int, ask: Callable[..., Action], *arguments: Any) -> Action:
        try:
            return ask(*arguments)
        except _AN_AGENTS_OWN as error:
            self.lost[seat] = self._blame(self.world.turn, seat, "act", error)
            return WAIT

    def _call(self, turn: int, seat: int, method: str, call: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return call(*arguments)
        except _AN_AGENTS_OWN as error:
            self.log.append(Fault(turn, seat, self._blame(turn, seat, method, error)))

    def _blame(self, turn: int, seat: int, method: str, error: BaseException) -> str:
        """The cause for the log, unless the error is one that stops the run."""
        if isinstance(error, StopRun):
            raise error
        cause = f"{method}() failed: {type(error).__name__}: {error}"
        if seat in self._strict:
            raise StopRun(f"{self.players[seat]} in seat {seat}, on turn {turn}: {cause}") from error
        return cause

    def _record(self, turn: int, seats: list[int]) -> None:
        notes: dict[int, dict[str, Any]] = {seat: {"fault": cause} for seat, cause in self.lost.items()}
        record = self.world.history[-1]
        try:
            for seat in seats:
                if note := self._call(turn, seat, "explain", _note_of, self.agents[seat]):
                    notes[seat] = {
                        "outcome": outcome_for(seat, record, record.report(seat)),
                        **note,
                        **notes.get(seat, {}),
                    }
        finally:
            if self._recorder:
                self._recorder.record(notes)


def _check_seating(agents: Sequence[Agent], scenario: Scenario, players: Sequence[str] | None) -> None:
    if len(agents) != scenario.config.num_agents:
        raise ValueError(f"num_agents is {scenario.config.num_agents}, but {len(agents)} agents were given")
    if players is not None and len(players) != len(agents):
        raise ValueError(f"{len(players)} names were given for {len(agents)} agents")
    if len(set(map(id, agents))) < len(agents):
        raise ValueError("one agent object was given for two seats; make one for each")
    for agent in agents:
        if isinstance(agent, type) or not hasattr(agent, "act"):
            raise ValueError(f"{agent!r} is not an agent: give an object with an act() method")
        check_can_play(agent, scenario)


def check_can_play(agent: Agent, scenario: Scenario) -> None:
    if hasattr(agent, "why_cannot_play") and (cause := agent.why_cannot_play(scenario)):
        raise ValueError(f"{type(agent).__name__} cannot play {scenario.name}: {cause}")


def _note_of(agent: Agent) -> dict[str, Any]:
    """A copy through JSON, so that a note that cannot be stored is the agent's fault and not the replay's."""
    note = agent.explain() if hasattr(agent, "explain") else None
    return json.loads(json.dumps(dict(note), allow_nan=False)) if note else {}


def play(
    agents: Sequence[Agent],
    *,
    seed: int | None,
    scenario: ScenarioSource = "default",
    timeout: float | None = None,
    replay: str | os.PathLike[str] | None = None,
    **overrides: Any,
) -> Result:
    """Seat the agents in order, reset them from the seed, and run one episode, recorded to `replay` if given."""
    loaded = load_scenario(scenario, **{"num_agents": len(agents)} | overrides)
    return Match(agents, loaded, seed, timeout, replay=replay).run()
