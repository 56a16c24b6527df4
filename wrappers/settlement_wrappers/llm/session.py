"""What all the seats of a run share: the server, the limit on concurrency, the budget and the transcripts."""

import logging
import math
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from settlement_env import StopRun
from settlement_env.text.actions import Json

from .answers import Completion, Failure, prompt_tokens, warnings_about
from .server import Server
from .settings import CAPS, LLMSettings
from .transcript import Record, Transcript, fingerprint
from .usage import Budget, Meter, Usage

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0  # seconds
_PATIENCE_WITH_A_STRANGER = 3.0  # a server that has never answered is more likely mistyped than down
_log = logging.getLogger(__name__)


class Call(NamedTuple):
    model: str
    messages: Sequence[Json]
    meter: Meter
    transcript: Transcript
    about: Json  # for the transcript: whose call it is
    options: Json  # further parameters of the request
    until: float = math.inf  # on the monotonic clock: when the runner stops waiting


class LLMSession:
    """`spent` is what earlier parts of the run used, for a runner that keeps its own accounts."""

    def __init__(self, settings: LLMSettings, *, api_key: str | None = None, spent: Usage | None = None) -> None:
        self.settings = settings
        self._server = Server(settings, api_key)
        self._budget = Budget(settings.model_dump(include=set(CAPS)), spent)
        self._budgets = [self._budget]  # that each call is charged to
        self._slots = threading.Semaphore(settings.concurrency)
        self._transcripts: dict[Path | None, Transcript] = {}
        self._lock = threading.Lock()
        self._stops: dict[str, tuple[float, str]] = {}  # by model: when it last stopped a run, and why
        self._reached = False  # whether the server has ever answered
        self._known_good: dict[str, Json] = {}  # by model: the latest request that it answered
        self._dropped_earlier: set[tuple[str, str]] = set()  # a model and a parameter, from the calls read back
        self._jitter = random.Random()

    @property
    def spent(self) -> Usage:
        """What counts toward the caps: every call made, and every call in the transcripts."""
        return self._budget.total

    @property
    def warnings(self) -> tuple[str, ...]:
        """Signs that a server is set up wrongly, from calls made and read back. Each is logged once."""
        return self._budget.warnings

    def dropped(self, model: str) -> list[str]:
        """The parameters that the server rejected, in this run or in the calls read back."""
        earlier = {name for owner, name in self._dropped_earlier.copy() if owner == model}
        return sorted(earlier.union(self._server.dropped.get(model, ())))

    def transcript(self, path: str | os.PathLike[str] | None = None) -> Transcript:
        chosen = path or self.settings.transcript
        file = Path(chosen).expanduser().resolve() if chosen else None
        with self._lock:
            if file not in self._transcripts:
                self._transcripts[file] = Transcript(file)
                self._budget.add(sum(map(self._usage_of, self._transcripts[file].earlier), Usage()))
            return self._transcripts[file]

    def complete(self, call: Call, judge: Callable[[Completion], Json]) -> str:
        """Get the model's answer, have `judge` say what became of it, and record both. Returns the call's id.

        Raises `StopRun` if there is no answer to be had, and `TimeoutError` if the model is too slow for `call.until`.
        """
        optional = {"temperature": self.settings.temperature, "max_completion_tokens": self.settings.max_reply_tokens}
        body: Json = {"model": call.model, "messages": list(call.messages)}
        body |= {name: value for name, value in (optional | call.options).items() if value is not None}
        body |= self.settings.extra_body or {}
        call_id = fingerprint(body)
        if record := call.transcript.recall(call_id):
            self._read_back(call, record)
            self._learn_from(call, body, record.completion)
            judge(record.completion)
            return call_id
        call.transcript.refuse_to_pay_again(call.about)
        try:
            completion, outages = self._pay_for(call, call_id, body)
        except StopRun as stop:
            saved = f"; run it again to resume from {call.transcript.path}" if call.transcript.path else ""
            raise StopRun(f"{stop}{saved}") from None
        self._learn_from(call, body, completion)
        verdict: Json = {}
        try:
            verdict = judge(completion)
        finally:
            fields = call.about | {"model": call.model, "prompt": list(map(_without_pictures, call.messages))}
            fields |= completion._asdict() | verdict | {"outages": outages, "dropped": self.dropped(call.model)}
            call.transcript.write("call", call_id, **fields)
        return call_id

    def _read_back(self, call: Call, record: Record) -> None:
        paid = [record.completion, *record.extras]
        call.meter.add(sum(map(self._usage_of, paid), Usage(outages=record.outages, resumed_calls=len(paid))))
        self._dropped_earlier.update([(call.model, name) for name in record.dropped])

    def _learn_from(self, call: Call, body: Json, completion: Completion) -> None:
        if not completion.failure:
            self._known_good[call.model] = body
        for sign in warnings_about(body, completion):
            warning = f"{call.model} {sign}."
            call.meter.note(warning)
            self._warn(warning)

    def _warn(self, warning: str) -> None:
        if self._budget.note(warning):
            _log.warning("%s", warning)

    def _pay_for(self, call: Call, call_id: str, body: Json) -> tuple[Completion, int]:
        began = time.monotonic()
        if not self._slots.acquire(timeout=None if call.until == math.inf else max(call.until - began, 0)):
            call.meter.add(Usage(outages=1))
            raise TimeoutError("the turn ended before a request could be made; raise concurrency")
        # The slot is kept while backing off, so that a server that asked for less gets less.
        try:
            return self._persist(call, call_id, body, began)
        finally:
            self._slots.release()

    def _persist(self, call: Call, call_id: str, body: Json, began: float) -> tuple[Completion, int]:
        failures: list[Failure] = []
        failing_since, server_works = math.inf, False
        while True:
            stopped_at, why = self._stops.get(call.model, (-math.inf, ""))
            if stopped_at > began:
                raise StopRun(why)
            answer = self._request(call, call_id, body)
            if isinstance(answer, Completion):
                return answer, len(failures)
            failures.append(answer)
            call.meter.add(Usage(outages=1))
            call.transcript.write("outage", call_id, **call.about, model=call.model, error=answer.cause)
            now, pause = time.monotonic(), self._pause(failures)
            failing_since = min(failing_since, now)
            if now + pause > call.until and all(failure.kind == "slow" for failure in failures):
                raise TimeoutError(answer.cause)
            if server_works and answer.may_be_the_prompts:
                return self._blame_the_prompt(call, body, failures), len(failures)
            if answer.kind != "fatal" and now + pause <= min(call.until, failing_since + self._patience(failures)):
                server_works = False
                _log.warning("%s: %s; trying again in %.1f s", call.model, answer.cause, pause)
                time.sleep(pause)
            elif not (server_works := answer.may_be_the_prompts and self._answers_another(call, call_id)):
                raise self._stop(call.model, failures)

    def _request(self, call: Call, call_id: str, body: Json) -> Completion | Failure:
        """One attempt, charged to the caps."""
        with self._one_call(call) as charges:
            answer = self._server.request(body, min(self.settings.deadline, call.until - time.monotonic()))
            if billed := answer if isinstance(answer, Completion) else answer.billed:
                self._reached = True
                charges.append(self._usage_of(billed))
        if billed and billed is not answer:
            call.transcript.write("extra", call_id, **call.about, model=call.model, **billed._asdict())
        return answer

    def _answers_another(self, call: Call, call_id: str) -> bool:
        """Tells a bad prompt from an outage, by repeating a request that the model is known to answer."""
        answer = self._request(call, call_id, good) if (good := self._known_good.get(call.model)) else None
        if not isinstance(answer, Completion):
            return False
        call.transcript.write("extra", call_id, **call.about, model=call.model, **answer._asdict())
        return not answer.failure

    def _blame_the_prompt(self, call: Call, body: Json, failures: list[Failure]) -> Completion:
        """A working server was writing each reply that we abandoned, so those are charged as far as can be known."""
        abandoned = sum(failure.kind == "slow" for failure in failures)
        read, written = abandoned * prompt_tokens(body), abandoned * (self.settings.max_reply_tokens or 0)
        completion = Completion("", None, read, written, estimated=True, failure=failures[-1].cause)
        with self._one_call(call) as charges:
            charges.append(self._usage_of(completion))
        return completion

    @contextmanager
    def _one_call(self, call: Call) -> Iterator[list[Usage]]:
        """What is put in the list is charged at the end."""
        charges: list[Usage] = []
        with ExitStack() as places:
            for budget in self._budgets:
                places.enter_context(budget.one_call(charges))
            yield charges
        call.meter.add(sum(charges, Usage()))

    def _pause(self, failures: list[Failure]) -> float:
        first = min(_FIRST_PAUSE, self.settings.patience / 20) or _FIRST_PAUSE
        doubled = min(first * 2 ** min(len(failures) - 1, 32), _LONGEST_PAUSE)
        return max(failures[-1].retry_after, doubled * self._jitter.uniform(0.75, 1))

    def _patience(self, failures: list[Failure]) -> float:
        if self._reached or any(failure.kind != "unreachable" for failure in failures):
            return self.settings.patience
        return min(self.settings.patience, _PATIENCE_WITH_A_STRANGER)

    def _stop(self, model: str, failures: list[Failure]) -> StopRun:
        """Calls that are queued or backing off stop too, so that a crowd does not each wait out the same outage."""
        why = f"{model} at {self._server.url}: {failures[-1].cause}"
        if failures[-1].kind != "fatal":
            why += f", after {len(failures)} attempt(s)"
        if failures[-1].kind == "slow":
            why += "; if the server is up, raise deadline or set max_reply_tokens"
        self._stops[model] = time.monotonic(), why
        return StopRun(why)

    def _usage_of(self, completion: Completion) -> Usage:
        read, written, cached = completion.input_tokens, completion.output_tokens, completion.cached_tokens
        return Usage(
            calls=1,
            input_tokens=read,
            output_tokens=written,
            cost=self.settings.cost(read, written, cached),
            estimated_calls=int(completion.estimated),
            cached_tokens=cached,
            reasoning_tokens=completion.reasoning_tokens,
        )


class Sessions:
    """A session for each player of one run, under the run's caps as well as its own.

    The runner keeps the accounts, so `open` charges nothing. Players on one server share its slots.
    """

    def __init__(self, caps: Mapping[str, float | None], spent: Usage) -> None:
        self.by_player: dict[str, LLMSession] = {}
        self._budget = Budget(caps, spent)
        self._slots: dict[tuple[str, int], threading.Semaphore] = {}
        self._transcripts: dict[Path | None, Transcript] = {}

    @property
    def concurrency(self) -> int:
        return sum(limit for _, limit in self._slots)

    def add(self, player: str, settings: LLMSettings, spent: Usage) -> None:
        session = self.by_player[player] = LLMSession(settings, spent=spent)
        session._budgets.append(self._budget)
        session._slots = self._slots.setdefault((session._server.url, settings.concurrency), session._slots)
        session._transcripts = self._transcripts

    def open(self, path: Path) -> None:
        """Before any policy is given that transcript."""
        self._transcripts[path.resolve()] = Transcript(path.resolve())


class ChatModel:
    """A model as a function from a prompt, or chat messages, to its reply; under the session's caps and retries."""

    def __init__(self, model: str, session: LLMSession, *, transcript: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ValueError(f"give the name of a model, not {model!r}")
        self.model = model.strip()
        self.session = session
        self._transcript = session.transcript(transcript)
        self._meter = Meter()

    @property
    def usage(self) -> Usage:
        return self._meter.total

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._meter.warnings

    def __call__(self, messages: str | Sequence[Json]) -> str:
        answers = []

        def keep(completion: Completion) -> Json:
            answers.append(completion)
            return {}

        chat = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        call_id = self.session.complete(Call(self.model, chat, self._meter, self._transcript, {}, {}), keep)
        if answers[0].failure and not answers[0].finish_reason:  # what a filter left of a reply is still one
            raise self._give_up([call_id], f"failed on this prompt: {answers[0].failure}")
        return answers[0].reply

    def _give_up(self, failed: Sequence[str], why: str) -> StopRun:
        """Failures that stop a run were no play, so a resumed run asks those calls again."""
        for call_id in failed:
            self._transcript.write("retracted", call_id)
        return StopRun(f"{self.model} {why}")


def _without_pictures(message: Json) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    parts = [{"type": "image_url"} if part.get("type") == "image_url" else part for part in message["content"]]
    return message | {"content": parts}
