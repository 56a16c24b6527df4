"""One call to a model: read back from a transcript, or else asked until it is answered; charged and recorded."""

import logging
import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from settlement_env import StopRun
from settlement_env.text.actions import Json

from .answers import Completion, Failure, prompt_length, prompt_tokens, warnings_about
from .scope import Scope
from .session import LLMSession
from .transcript import Record, Transcript, fingerprint
from .truncation import TruncationCheck
from .usage import Meter, Usage, cost_of, usage_of

Judge = Callable[[Completion], Json]  # says, for the transcript, what became of an answer

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0  # seconds
_PATIENCE_IF_NEVER_REACHED = 3.0  # such a server is more likely mistyped than down
_jitter = random.Random()
_log = logging.getLogger(__name__)


class Call:
    """`about` says whose it is, for the transcript. `until` is when the runner stops waiting, by `time.monotonic`."""

    def __init__(
        self,
        session: LLMSession,
        scope: Scope | None,
        transcripts: list[Transcript],
        meters: list[Meter],
        body: Json,
        about: Json,
        until: float,
    ) -> None:
        self.id = fingerprint(body)
        self._session, self._scope, self._transcripts, self._meters = session, scope, transcripts, meters
        self._body, self._about, self._until = body, about, until
        self._settings, self._model = session.settings, body["model"]
        self._state = session.models[self._model]
        self._failures: list[Failure] = []

    def make(self, judge: Judge) -> None:
        """Raises `StopRun` if there is no answer to be had, and `TimeoutError` if the model is too slow."""
        records = [transcript.recall(self.id, self._about.get("seat")) for transcript in self._transcripts]
        if record := next(filter(None, records), None):
            self._read_back(record, already_charged=any(records[bool(self._scope) :]))
            self._stop_if_cut(self._inspect(record.completion))
            judge(record.completion)
            return
        completion, verdict, cut = self._pay(), {}, []
        try:
            cut = self._inspect(completion)
            verdict = {} if cut else judge(completion)
        finally:
            prompt = list(map(_without_pictures, self._body["messages"]))
            on_the_way = {"outages": len(self._failures), "dropped": self._session.dropped(self._model)}
            self._write("call", prompt=prompt, **completion._asdict() | verdict | on_the_way)
        self._stop_if_cut(cut)

    def _read_back(self, record: Record, already_charged: bool) -> None:
        """A session's own transcripts were charged to it when they were opened, but a run's were not."""
        paid = [usage_of(each, self._settings.prices) for each in (record.completion, *record.extras)]
        self._count(sum(paid, Usage(outages=record.outages, resumed_calls=len(paid))))
        if not (already_charged or self._session.has_accounts):
            self._session.budget.add(sum(paid, Usage()))
        self._state.dropped.update(record.dropped)

    def _inspect(self, completion: Completion) -> list[tuple[str, list[Transcript]]]:
        """Notes the signs of a badly set up server. Returns the calls whose prompts were cut, if that ends the run."""
        signs, cut = list(warnings_about(self._body, completion)), []
        if not completion.failure:
            self._state.answered = self._body
        if not completion.estimated:
            this = self.id, self._transcripts
            cut = self._state.truncation.cut_calls(this, prompt_length(self._body), completion.input_tokens)
        if cut and self._settings.allow_cut_prompts:
            signs, cut = [*signs, TruncationCheck.WARNING], []
        for warning in (f"{self._model} {sign}." for sign in signs):
            budgets = [self._session.budget, *([self._scope.budget] if self._scope else [])]
            if all([each.note(warning) for each in (*self._meters, *budgets)][-len(budgets) :]):
                _log.warning("%s", warning)
        return cut

    def _stop_if_cut(self, cut: list[tuple[str, list[Transcript]]]) -> None:
        """Those replies were to prompts that the model never saw, so a resumed run asks again."""
        for call_id, transcripts in cut:
            for transcript in transcripts:
                transcript.write("retracted", call_id)
        if cut:
            with self._ending_the_episode():
                raise self._stop(f"it {TruncationCheck.STOP}")

    def _pay(self) -> Completion:
        with self._ending_the_episode():
            for transcript in self._transcripts:
                transcript.before_paying(self._about.get("seat"), self._about.get("turn"))
            if self._scope and self._scope.budget.caps.max_cost is not None and not self._settings.prices:
                raise StopRun(f"max_cost needs input_price and output_price, and the session of {self._model} has none")
        began, slots = time.monotonic(), self._session.slots
        if not slots.acquire(timeout=None if self._until == math.inf else max(self._until - began, 0)):
            self._count(Usage(outages=1))
            raise TimeoutError("the turn ended before a request could be made; raise concurrency")
        # The slot is kept while backing off, so that a server that asked for less gets less.
        try:
            return self._retry_until_answered(began)
        except StopRun as stop:
            saved = f"; run it again to resume from {self._transcripts[0].path}" if self._transcripts else ""
            raise StopRun(f"{stop}{saved}") from None
        finally:
            slots.release()

    def _retry_until_answered(self, began: float) -> Completion:
        failures, failing_since, server_works = self._failures, math.inf, False
        while True:
            if self._state.stopped_at > began:
                raise StopRun(self._state.stop_cause)
            answer = self._request(self._body)
            if isinstance(answer, Completion):
                return answer
            failures.append(answer)
            self._count(Usage(outages=1))
            self._write("outage", error=answer.cause)
            now, pause = time.monotonic(), self._pause()
            failing_since = min(failing_since, now)
            if now + pause > self._until and all(failure.kind == "slow" for failure in failures):
                raise TimeoutError(answer.cause)
            if server_works and answer.may_be_the_prompts:
                return self._failed_prompt()
            if answer.kind != "fatal" and now + pause <= min(self._until, failing_since + self._patience()):
                server_works = False
                _log.warning("%s: %s; trying again in %.1f s", self._model, answer.cause, pause)
                time.sleep(pause)
            elif not (server_works := answer.may_be_the_prompts and self._server_answers_another()):
                attempts = "" if answer.kind == "fatal" else f", after {len(failures)} attempt(s)"
                advice = "; if the server is up, raise deadline or set max_reply_tokens"
                raise self._stop(answer.cause + attempts + (advice if answer.kind == "slow" else ""))

    def _request(self, body: Json) -> Completion | Failure:
        """One attempt, charged to the caps."""
        with self._under_the_caps() as charge:
            answer = self._session.server.request(body, min(self._settings.deadline, self._until - time.monotonic()))
            if isinstance(answer, Completion):
                return charge(answer)
            if answer.billed:
                self._write("extra", **charge(answer.billed)._asdict())
            return answer

    def _server_answers_another(self) -> bool:
        """Tells a bad prompt from an outage, by repeating a request that the model is known to answer."""
        answer = self._request(self._state.answered) if self._state.answered else None
        if not isinstance(answer, Completion):
            return False
        self._write("extra", **answer._asdict())
        return not answer.failure

    def _failed_prompt(self) -> Completion:
        """A working server was writing each reply that we abandoned, so those are charged as far as can be known."""
        abandoned = sum(failure.kind == "slow" for failure in self._failures)
        read, written = abandoned * prompt_tokens(self._body), abandoned * (self._settings.max_reply_tokens or 0)
        with self._under_the_caps() as charge:
            return charge(Completion("", None, read, written, estimated=True, failure=self._failures[-1].cause))

    @contextmanager
    def _under_the_caps(self) -> Iterator[Callable[[Completion], Completion]]:
        """Holds a place for one call. Yields a function that charges an answer, and returns it with its cost."""
        charges: list[Usage] = []

        def charge(completion: Completion) -> Completion:
            charges.append(usage_of(completion, self._settings.prices))
            self._count(charges[-1])
            return completion._replace(cost=cost_of(completion, self._settings.prices))

        with ExitStack() as places:
            places.enter_context(self._session.budget.one_call(charges))
            if self._scope:
                with self._scope.stopping():
                    places.enter_context(self._scope.budget.one_call(charges))
            yield charge

    def _ending_the_episode(self) -> AbstractContextManager[None]:
        return self._scope.stopping() if self._scope else nullcontext()

    def _pause(self) -> float:
        first = min(_FIRST_PAUSE, self._settings.patience / 20) or _FIRST_PAUSE
        doubled = min(first * 2 ** min(len(self._failures) - 1, 32), _LONGEST_PAUSE)
        return max(self._failures[-1].retry_after, doubled * _jitter.uniform(0.75, 1))

    def _patience(self) -> float:
        if self._session.server.reached or any(failure.kind != "unreachable" for failure in self._failures):
            return self._settings.patience
        return min(self._settings.patience, _PATIENCE_IF_NEVER_REACHED)

    def _stop(self, cause: str) -> StopRun:
        """Calls that are queued or backing off stop too, so that a crowd does not each wait out the same outage."""
        self._state.stop_cause = f"{self._model} at {self._session.server.url}: {cause}"
        self._state.stopped_at = time.monotonic()
        return StopRun(self._state.stop_cause)

    def _count(self, usage: Usage) -> None:
        for meter in self._meters:
            meter.add(usage)

    def _write(self, kind: str, **fields: object) -> None:
        for transcript in self._transcripts:
            transcript.write(kind, self.id, **self._about, model=self._model, **fields)


def _without_pictures(message: Json) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    parts = [{"type": "image_url"} if part.get("type") == "image_url" else part for part in message["content"]]
    return message | {"content": parts}
