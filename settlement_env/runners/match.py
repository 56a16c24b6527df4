"""Running an episode of `Agent`s."""

import json
import os
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO, Self

from ..engine.data.kinds import ILLEGAL, PILLARS
from ..errors import StopRun, unknown
from ..runtime.action import WAIT, Action
from ..runtime.job import Job
from ..runtime.world import LiveWorld
from ..scenarios import Scenario, ScenarioSource
from ..text.jobs import choice_from_json
from ..text.memories import outcome_for
from ..text.words import outcome
from .agent import ACTION_MODES, Agent, AgentState, BatchPolicy
from .batches import actions_of, batch_policy_of, batches_among
from .results import AgentResult, Fault, Result
from .starting import Snapshot, SnapshotSource, load_snapshot, scenario_to_play
from .threads import Timekeeper

_AN_AGENTS_OWN = (Exception, SystemExit)  # errors that cost an agent its turn, and not the game


class Match:
    """An episode in progress. It is the one runner: `play`, `SettlementGame` and the commands all use it.

    With `replay`, each turn is recorded as it is played, under the names in `players`. `run` closes the replay
    however the episode ends; so does a `with` block, for a runner that calls `step` itself.

    An agent that raises loses its turn. In one of the `strict` seats it raises `StopRun` instead: a score that was
    earned beside a broken partner would mislead.

    With a `snapshot`, the world is that one's, and `seed` is only the agents'.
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
        snapshot: Snapshot | None = None,
    ) -> None:
        _check_seating(agents, scenario, players)
        self._clock, self._strict = Timekeeper(timeout), strict
        self.agents = list(agents)
        self.players = list(players or (type(agent).__name__ for agent in agents))
        self.world = LiveWorld(scenario, seed)
        seed = self.world.seed
        self._by_jobs = {seat for seat, agent in enumerate(agents) if _plays_by_jobs(agent, scenario)}
        if snapshot:
            self.world.resume(snapshot.world(scenario, self._by_jobs))
        self.log: list[Fault] = []
        self.chosen: dict[int, Action | Job] = {}  # on the latest turn, by the seats that were asked
        self.lost: dict[int, str] = {}  # the seats that gave no action on the latest turn, and why
        self._first_scores = self.world.agents["score"].copy()
        self._illegal, self._decisions = [0] * len(agents), [0] * len(agents)
        self._off_the_menu: set[int] = set()
        self._observers = {seat for seat, agent in enumerate(agents) if _observes(agent)}
        readers = tuple(seat for seat, agent in enumerate(agents) if getattr(agent, "reads_words", False))
        for seat, agent in enumerate(agents):
            if seat in readers:
                agent.readers = readers
            seat_for_an_episode(agent, seat, seed)
        if self._by_jobs:
            self.world.use_jobs(*self._by_jobs)
        # A timeout is each seat's own, so under one they are asked one by one.
        self._batches = batches_among(agents, scenario) if timeout is None else {}
        self._batched = {seat for seats in self._batches.values() for seat in seats}
        # One who plays by turns is asked even if a snapshot left its seat a job, which an action then interrupts.
        self._asked = [seat for seat in self.world.living if seat not in self._by_jobs or seat not in self.world.busy]
        self._states = {seat: AgentState.of(self.world, seat) for seat in self._asked if seat not in self._batched}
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

    @property
    def asked(self) -> set[int]:
        """The seats that choose on the coming turn."""
        return set(self._asked)

    def run(self, after_turn: Callable[[], object] | None = None) -> Result:
        """Play to the end."""
        with self:
            while not self.world.over:
                self.step()
                if after_turn:
                    after_turn()
        return self.result()

    def step(self) -> None:
        """Ask each agent that has no job in hand, and play a turn. A `StopRun` from `act` leaves the turn unplayed."""
        world, turn, playing = self.world, self.world.turn, self.world.living
        self.lost = {}
        self.chosen = self._ask_everyone()
        for seat in self._asked:
            self._decisions[seat] += 1
        for seat, state in self._states.items():
            if seat not in self._off_the_menu and not _is_on_the_menu(self.chosen.get(seat, WAIT), state):
                self._off_the_menu.add(seat)
        world.step(self.chosen)
        self.log += (Fault(turn, seat, cause) for seat, cause in self.lost.items())
        asked, self._asked = self._asked, world.deciding
        for seat in asked:
            if cause := self._why_it_was_illegal(seat):
                self._illegal[seat] += 1
                self.log.append(Fault(turn, seat, cause))
        alone = [seat for seat in self._asked if seat not in self._batched]
        states = {seat: AgentState.of(world, seat) for seat in playing if seat in alone or seat in self._observers}
        self._states = {seat: states[seat] for seat in alone}
        # An agent is never called from two threads at once.
        overrunning = set(self._clock.busy)
        if self._recorder:
            self._record(turn, [seat for seat in asked if seat not in overrunning])
        for seat in states:
            if seat in self._observers and seat not in overrunning:
                self._call(turn, seat, "observe", self.agents[seat].observe, seat, states[seat])

    def _why_it_was_illegal(self, seat: int) -> str | None:
        if isinstance(job := self.chosen.get(seat), Job):
            cause = self.world.why_impossible(seat)
            return cause and f"The job {job.name} was impossible: {cause}."
        illegal = self.world.simulation.results.outcome[seat] == ILLEGAL
        return outcome(self.world.history[-1].report(seat)) if illegal else None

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
                self._decisions[seat],
                seat not in self._off_the_menu,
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

    def _ask_everyone(self) -> dict[int, Action | Job]:
        actions: dict[int, Action | Job] = {}
        together = []
        for seat in self._states:
            if getattr(self.agents[seat], "concurrent", False):
                together.append(seat)
            elif self._clock.timeout is None:
                actions[seat] = self._answer(seat, self._ask, seat)
            else:
                actions |= self._ask_on_threads([seat])
        for policy, seats in self._batches.items():
            actions |= self._ask_a_batch(policy, [seat for seat in seats if seat in self._asked])
        return actions | self._ask_on_threads(together) if together else actions

    def _ask_a_batch(self, policy: BatchPolicy, seats: list[int]) -> dict[int, Action]:
        try:
            return actions_of(policy, seats, self.agents, self.world) if seats else {}
        except _AN_AGENTS_OWN as error:
            self.lost |= {seat: self._blame(self.world.turn, seat, "act", error) for seat in seats}
            return dict.fromkeys(seats, WAIT)

    def _ask(self, seat: int) -> Action | Job:
        state = self._states[seat]
        legal = state.legal_jobs if seat in self._by_jobs else state.legal_actions
        action: Any = self.agents[seat].act(state, legal, timeout=self._clock.timeout)
        if isinstance(action, Job):
            self.world.job_codec.task(action)
        elif not isinstance(action, Action) and isinstance(action, Mapping):
            return choice_from_json(action, state)
        else:
            self.world.codec.checked(action)
        return action

    def _ask_on_threads(self, seats: list[int]) -> dict[int, Action | Job]:
        answers = self._clock.ask(seats, self._ask)
        overran = f"act() overran the timeout of {self._clock.timeout} s"
        self.lost |= {seat: overran for seat in seats if seat not in answers}
        return {seat: self._answer(seat, future.result) for seat, future in answers.items()}

    def _answer(self, seat: int, ask: Callable[..., Action | Job], *arguments: Any) -> Action | Job:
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
        for seat in (seat for seat in seats if isinstance(self.chosen.get(seat), Job)):
            if cause := self._why_it_was_illegal(seat):  # which no action of the turn shows
                notes[seat] = {"fault": cause}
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


def _plays_by_jobs(agent: Agent, scenario: Scenario) -> bool:
    """The batch policy knows if the agent hands this scenario over to one that does."""
    return getattr(batch_policy_of(agent, scenario) or agent, "action_mode", Agent.action_mode) == "jobs"


def _observes(agent: Agent) -> bool:
    """States are made for a busy agent only if it looks at them."""
    return hasattr(agent, "observe") and getattr(agent.observe, "__func__", None) is not Agent.observe


def _is_on_the_menu(choice: Action | Job, state: AgentState) -> bool:
    return choice.is_on_the_menu if isinstance(choice, Job) else choice is WAIT or choice in state.legal_actions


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
        if (mode := getattr(agent, "action_mode", Agent.action_mode)) not in ACTION_MODES:
            raise ValueError(unknown("action_mode", mode, ACTION_MODES))
        check_can_play(agent, scenario)


def seat_for_an_episode(agent: Agent, seat: int, seed: int) -> None:
    agent.seat_id = seat
    if hasattr(agent, "reset"):
        # Hashed, since the world's own seed would let an agent draw the unseen map.
        agent.reset(random.Random(f"{seed} {seat}").getrandbits(32))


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
    scenario: ScenarioSource | None = None,
    snapshot: SnapshotSource | None = None,
    timeout: float | None = None,
    replay: str | os.PathLike[str] | None = None,
    **overrides: Any,
) -> Result:
    """Seat the agents in order, reset them from the seed, and run one episode, recorded to `replay` if given.

    The scenario is the snapshot's if there is one, and else `default`.
    """
    start = load_snapshot(snapshot)
    loaded = scenario_to_play(scenario, start, "default", **({} if start else {"num_agents": len(agents)}) | overrides)
    return Match(agents, loaded, seed, timeout, replay=replay, snapshot=start).run()
