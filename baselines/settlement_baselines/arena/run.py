"""A run, from its command to its report."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import astuple
from operator import sub
from typing import Any, NamedTuple

from pydantic import ValidationError

from settlement_env import AgentState, StopRun, load_scenario, parallel_env
from settlement_env.errors import in_one_line
from settlement_env.scenarios import ScenarioSource, to_toml
from settlement_env.text import rulebook, turn_prompt
from settlement_wrappers.llm import LLMSession, LLMSettings, Usage
from settlement_wrappers.llm.settings import PLAYER_ONLY

from .accounts import Accounts
from .entrants import background_of, check_entrant, checked_names, digest, fingerprint, model_of
from .episode import Job
from .folder import Folder
from .plan import Episode, Plan, checked_seatings
from .report import write_report
from .results import Results
from .schedule import Schedule
from .summary import summarise
from .workers import on_a_cluster, on_this_machine

# The rest say only where the calls go, how fast and how many, so they may change when a run is resumed.
_SETTINGS_OF_PLAY = {*PLAYER_ONLY, "temperature", "max_reply_tokens"}
_CHARACTERS_PER_TOKEN = 4


class Forecast(NamedTuple):
    """What is left to do."""

    episodes: int
    finished: int  # episodes that the folder already holds
    calls: int  # to language models: one a seat a turn, less those that the transcripts already hold
    input_tokens: int  # rough and low, since it goes by the first turn's prompt


class Stopped(StopRun):
    """An entrant raised `StopRun`. The others have finished, and the report is written."""

    def __init__(self, results: Results) -> None:
        super().__init__(next(problem.cause for problem in results.problems if problem.stopped))
        self.results = results


class Arena:
    """A comparison of entrants, kept in the folder `out`. Making one checks it all and writes nothing.

    `extend` lets the folder of a run with fewer seeds be carried on. Other keywords override config fields.
    """

    def __init__(
        self,
        entrants: str | Sequence[str],
        out: str | os.PathLike[str],
        *,
        scenario: ScenarioSource = "village",
        seeds: int = 20,
        first_seed: int = 0,
        seatings: str | Sequence[str] | None = None,
        timeout: float | None = None,
        llm: LLMSettings | None = None,
        extend: bool = False,
        **overrides: Any,
    ) -> None:
        self._folder, self._extend, self._llm = Folder(out), extend, llm or LLMSettings()
        if self._llm.transcript:
            raise ValueError("the arena keeps a transcript for each episode in its folder, so leave transcript unset")
        self._scenario = load_scenario(scenario, **overrides)
        names, config, drawing = checked_names(entrants), self._scenario.config, self._scenario.drawing
        try:
            self._plan = Plan(
                entrants=names,
                scenario=self._scenario.name,
                config=config.model_dump(mode="json"),
                drawing=digest([drawing.model_dump_json().encode()]) if drawing else None,
                seeds=seeds,
                first_seed=first_seed,
                seatings=checked_seatings(seatings, names, config.num_agents),
                background=background_of(self._scenario),
                timeout=timeout,
                llm=self._llm.model_dump(include=_SETTINGS_OF_PLAY) if any(map(model_of, names)) else None,
            )
        except ValidationError as error:
            raise ValueError(in_one_line(error)) from None
        self._fingerprints = {
            name: fingerprint(name, self._scenario) for name in (*self._plan.contenders, *self._plan.background)
        }
        for name in self._fingerprints:
            check_entrant(name, self._scenario)
        self._folder.check(self._plan, extend=extend)

    def forecast(self) -> Forecast:
        left = self._unfinished()
        calls = sum(
            max(0, episode.model_seats * self._scenario.config.max_cycles - len(self._folder.calls(episode.name)))
            for episode in left
        )
        tokens = calls and calls * self._first_prompt_length() // _CHARACTERS_PER_TOKEN
        return Forecast(len(left), len(self._plan.episodes) - len(left), calls, tokens)

    def run(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        on_episode: Callable[[], object] | None = None,
    ) -> Results:
        """Play what is left, and write the report. A `StopRun` ends its entrant's part, and is raised at the end.

        `workers` is a number of processes: by default one a core, and 0 to play in this one.
        """
        if workers is not None and (scheduler or workers < 0):
            raise ValueError("give either a scheduler, or a number of workers that is 0 or more")
        plan, folder, left = self._plan, self._folder, self._unfinished()
        # What can be refused comes first, so that a mistake leaves no folder behind.
        session = LLMSession(self._llm) if any(episode.model_seats for episode in left) else None
        with ExitStack() as stack:
            submit = None
            if left and workers != 0:
                submit = stack.enter_context(on_a_cluster(scheduler) if scheduler else on_this_machine(workers))
            stack.enter_context(folder.claimed(plan, extend=self._extend))
            folder.keep_scenario(to_toml(self._scenario))
            finished = folder.finished(plan, self._fingerprints)
            left = [episode for episode in plan.episodes if episode.name not in finished]
            accounts = Accounts(folder, plan, finished, self._llm)
            accounts.begin(left)
            session = session and self._carrying_on(session, left, accounts.capped)
            schedule = Schedule(folder, accounts, session, submit, on_episode or (lambda: None))
            problems = schedule.play([self._job(episode) for episode in left])
            accounts.end()
            played = list(folder.finished(plan, self._fingerprints).values())
            results = summarise(plan, played, problems, accounts, session.warnings if session else ())
            write_report(results, folder)
        if any(problem.stopped for problem in problems):
            raise Stopped(results)
        return results

    def _unfinished(self) -> list[Episode]:
        finished = self._folder.finished(self._plan, self._fingerprints)
        return [episode for episode in self._plan.episodes if episode.name not in finished]

    def _job(self, episode: Episode) -> Job:
        fingerprints = {name: self._fingerprints[name] for name in sorted(set(episode.players))}
        return Job(episode, self._scenario, self._plan.timeout, fingerprints)

    def _carrying_on(self, fresh: LLMSession, left: Sequence[Episode], spent: Usage) -> LLMSession:
        """A session whose caps begin at `spent`.

        A session charges each transcript that it opens, at today's prices. `fresh` finds how much, to leave that out.
        """
        transcripts = [path for episode in left if (path := self._folder.transcript(episode.name)).exists()]
        for path in transcripts:
            fresh.transcript(path)
        session = LLMSession(self._llm, spent=Usage(*map(sub, astuple(spent), astuple(fresh.spent))))
        for path in transcripts:
            session.transcript(path)
        return session

    def _first_prompt_length(self) -> int:
        env = parallel_env(scenario=self._scenario, action_mode="flat")
        env.reset(seed=self._plan.first_seed)
        state = AgentState.from_env(env, env.agents[0])
        return len(rulebook(self._scenario.config)) + len(turn_prompt(state))
