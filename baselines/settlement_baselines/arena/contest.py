"""The part of a run that is played in one scenario, from its plan to its report."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from operator import sub
from typing import Any, NamedTuple

from pydantic import ValidationError

from settlement_env import AgentState, Scenario, parallel_env
from settlement_env.errors import in_one_line
from settlement_env.scenarios import to_toml
from settlement_env.text import rulebook, turn_prompt
from settlement_wrappers.llm import LLMSession, LLMSettings, Usage
from settlement_wrappers.llm.settings import PLAYER_ONLY

from . import lineup
from .accounts import Accounts
from .entrants import background_of, digest
from .episode import Job
from .folder import ENTRANTS_FILE, SCENARIO_FILE, Folder
from .plan import Episode, Plan, checked_seatings
from .report import write_report
from .results import Played, Results
from .schedule import Schedule
from .summary import summarise
from .workers import Submit

# The rest say only where the calls go, how fast and how many, so they may change when a run is resumed.
_SETTINGS_OF_PLAY = {*PLAYER_ONLY, "temperature", "max_reply_tokens"}
_CHARACTERS_PER_TOKEN = 4


class Forecast(NamedTuple):
    """What is left to do."""

    episodes: int
    finished: int  # episodes that the folder already holds
    calls: int  # to language models: one a seat a turn, less those that the transcripts already hold
    input_tokens: int  # rough and low, since it goes by the first turn's prompt


class Contest:
    def __init__(
        self, who: lineup.Lineup, scenario: Scenario, folder: Folder, llm: LLMSettings, extend: bool, **options: Any
    ) -> None:
        """`options` are the plan's seeds, seatings and timeout."""
        self._scenario, self._folder, self._llm, self._extend = scenario, folder, llm, extend
        entrants, config, drawing = who.entrants, scenario.config, scenario.drawing
        players = [entrant.player for entrant in entrants.values()]
        asks = any(entrant.model for entrant in entrants.values())
        options["seatings"] = checked_seatings(options["seatings"], players, config.num_agents)
        try:
            self._plan = plan = Plan(
                entrants=tuple(entrants),
                described=who.described,
                scenario=scenario.name,
                config=config.model_dump(mode="json"),
                drawing=digest([drawing.model_dump_json().encode()]) if drawing else None,
                background=who.background or background_of(config),
                llm=llm.model_dump(include=_SETTINGS_OF_PLAY) if asks else None,
                **options,
            )
        except ValidationError as error:
            raise ValueError(in_one_line(error)) from None
        for entrant in plan.cast.values():
            entrant.check(scenario)
        self._fingerprints = {name: entrant.fingerprint(scenario) for name, entrant in plan.cast.items()}
        self.warnings = [
            f"{name} was not trained on this scenario, but on {elsewhere}."
            for name, entrant in plan.cast.items()
            if (elsewhere := entrant.trained_elsewhere(scenario))
        ]
        folder.check(plan, extend=extend)

    def forecast(self) -> Forecast:
        left = self.unfinished()
        calls = sum(
            max(0, episode.model_seats * self._scenario.config.max_cycles - len(self._folder.calls(episode.name)))
            for episode in left
        )
        tokens = calls and calls * self._first_prompt_length() // _CHARACTERS_PER_TOKEN
        return Forecast(len(left), len(self._plan.episodes) - len(left), calls, tokens)

    def spent(self) -> Usage:
        """By its `llm:` entrants so far."""
        return Accounts(self._folder, self._plan, self._finished(), self._llm).capped

    def run(self, submit: Submit | None, on_episode: Callable[[], object], spent_elsewhere: Usage) -> Results:
        """Play what is left, and write the report."""
        plan, folder = self._plan, self._folder
        with folder.claimed(plan, extend=self._extend):
            folder.keep(SCENARIO_FILE, to_toml(self._scenario))
            if plan.needs_a_file:
                entrants = {name: plan.cast[name] for name in plan.entrants}
                folder.keep(ENTRANTS_FILE, lineup.to_toml(entrants, plan.background))
            finished = self._finished()
            left = [episode for episode in plan.episodes if episode.name not in finished]
            accounts = Accounts(folder, plan, finished, self._llm)
            accounts.begin(left)
            asking = any(episode.model_seats for episode in left)
            session = self._session(left, accounts.capped + spent_elsewhere) if asking else None
            problems = Schedule(folder, accounts, session, submit, on_episode).play(list(map(self._job, left)))
            accounts.end()
            played = list(self._finished().values())
            warnings = [*self.warnings, *(session.warnings if session else ())]
            results = summarise(plan, played, problems, accounts, warnings)
            write_report(results, folder)
        return results

    def unfinished(self) -> list[Episode]:
        finished = self._finished()
        return [episode for episode in self._plan.episodes if episode.name not in finished]

    def _finished(self) -> dict[str, Played]:
        return self._folder.finished(self._plan, self._fingerprints)

    def _job(self, episode: Episode) -> Job:
        fingerprints = {name: self._fingerprints[name] for name in episode.cast}
        return Job(episode, self._scenario, self._plan.timeout, fingerprints)

    def _session(self, left: Sequence[Episode], spent: Usage) -> LLMSession:
        """A session whose caps begin at `spent`.

        A session charges each transcript that it opens, at today's prices. `fresh` finds how much, to leave that out.
        """
        fresh = LLMSession(self._llm)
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
