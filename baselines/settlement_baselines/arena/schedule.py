"""Playing the episodes that are left, each in the right place, and saving each as it ends.

Episodes with a language model run on threads of this process, so the caps cover the whole run,
and no key goes anywhere else. They mostly wait for the server, while the other episodes have the cores.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, wait
from queue import SimpleQueue
from typing import Any

from settlement_env import Agent, StopRun
from settlement_env.runners.threads import in_background
from settlement_wrappers.llm import LLMPolicy, Usage
from settlement_wrappers.llm.session import Sessions

from .accounts import Accounts
from .entrants import Entrant
from .episode import Failure, Job, Outcome, play, play_away
from .folder import Folder
from .results import Played, Problem
from .workers import Submit


class Schedule:
    """With no `submit`, every episode is played in this process. Only language models need accounts and sessions."""

    def __init__(
        self,
        folder: Folder,
        accounts: Accounts | None,
        sessions: Sessions | None,
        submit: Submit | None,
        on_episode: Callable[[], object],
    ) -> None:
        self._folder, self._submit, self._on_episode = folder, submit, on_episode
        self._accounts, self._sessions = accounts, sessions or Sessions({}, Usage())
        self._running: dict[Future[Outcome], Job] = {}
        self._asking: dict[Future[Outcome], int] = {}  # the running episodes that ask a model, and for how many seats
        self._ended = SimpleQueue[Future[Outcome]]()
        self._failures: dict[str, Failure] = {}  # by episode
        self._stops: dict[frozenset[str], Failure] = {}  # by the entrants who will play no more together
        self._closing = threading.Event()

    def play(self, jobs: Sequence[Job]) -> list[Problem]:
        asking, here = deque[Job](), deque[Job]()
        try:
            for job in jobs:
                if job.episode.models:
                    asking.append(job)
                elif self._submit is None or not all(each.can_travel for each in job.episode.cast.values()):
                    here.append(job)
                else:
                    self._watch(self._submit(play_away, job), job)
            while self._running or asking or here:
                self._begin_asking(asking)
                if here and self._ended.empty():
                    job = here.popleft()
                    self._settle(job, self._play_here(job))
                elif self._running:
                    self._collect(self._ended.get())
        finally:
            self._closing.set()
            wait(self._asking)  # calls in flight are paid for, so let them reach the transcripts
        failed = Counter((tuple(job.episode.seats), self._failures.get(job.episode.name)) for job in jobs)
        return _problems(failed)

    def _begin_asking(self, waiting: deque[Job]) -> None:
        """Only enough at once to keep the server busy, so that a cap leaves few episodes half played."""
        while waiting:
            room = self._sessions.concurrency - sum(self._asking.values())
            if self._asking and len(waiting[0].episode.models) > room:
                return
            job = waiting.popleft()
            future = in_background(self._play_here, job)
            self._asking[future] = len(job.episode.models)
            self._watch(future, job)

    def _watch(self, future: Future[Outcome], job: Job) -> None:
        self._running[future] = job
        future.add_done_callback(self._ended.put)

    def _play_here(self, job: Job) -> Outcome:
        name = job.episode.name
        if stop := self._stop_of(job):
            return Outcome(stop)
        if job.episode.models:
            self._sessions.open(self._folder.transcript(name))

        def make(entrant: Entrant, seat: int) -> Agent:
            if not entrant.model:
                return entrant.make(seat)
            session, transcript = self._sessions.by_player[job.episode.players[seat]], self._folder.transcript(name)
            return LLMPolicy(
                entrant.model, seat, session=session, transcript=transcript, system_prompt=entrant.system_prompt
            )

        def after_turn() -> None:
            if self._closing.is_set():
                raise StopRun("the run was interrupted")

        return play(job, self._folder.replay(name), make, after_turn)

    def _collect(self, future: Future[Any]) -> None:
        job = self._running.pop(future)
        self._asking.pop(future, None)
        try:
            outcome = future.result()
        except CancelledError:
            outcome = Outcome(self._stop_of(job) or Failure("the Dask scheduler went away, or cancelled the work"))
        except Exception as error:
            outcome = Outcome(Failure.of(error))
        self._settle(job, outcome)

    def _settle(self, job: Job, outcome: Outcome) -> None:
        if self._accounts and outcome.outside.calls:
            self._accounts.charge_outside(job.episode.name, outcome.outside)
        if isinstance(result := outcome.result, Played):
            self._folder.save(result, outcome.replay)
        else:
            self._failures[job.episode.name] = result._replace(cause=self._folder.portable(result.cause))
            if result.stops and not self._stop_of(job):
                self._stops = self._stops | {_may_stop(job): result}  # anew, as threads read it
                for future, other in self._running.items():
                    if self._stop_of(other) and future not in self._asking:
                        future.cancel()
        self._on_episode()

    def _stop_of(self, job: Job) -> Failure | None:
        return next((stop for entrants, stop in self._stops.items() if entrants <= _may_stop(job)), None)


def _may_stop(job: Job) -> frozenset[str]:
    return frozenset((*job.episode.seats, *job.episode.models))


def _problems(failed: Counter[tuple[tuple[str, ...], Failure | None]]) -> list[Problem]:
    """One for each entrant that stopped and each that failed, with the first cause."""
    found: dict[tuple[tuple[str, ...], bool], tuple[str, int]] = {}
    for (entrants, failure), episodes in failed.items():
        if failure:
            cause, earlier = found.get((entrants, failure.stops), (failure.cause, 0))
            found[entrants, failure.stops] = cause, earlier + episodes
    return [
        Problem(entrants=entrants, cause=cause, episodes=episodes, stopped=stopped)
        for (entrants, stopped), (cause, episodes) in found.items()
    ]
