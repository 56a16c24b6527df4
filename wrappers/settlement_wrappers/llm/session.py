"""What all the seats of a run share: the server, the limit on concurrency, the budget and the transcripts."""

import logging
import math
import os
import random
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from settlement_env import StopRun
from settlement_env.text.actions import Json

from .server import Completion, Failure, Server
from .settings import LLMSettings
from .transcript import Transcript, fingerprint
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
        self._budget = Budget(settings, spent)
        self._slots = threading.Semaphore(settings.concurrency)
        self._transcripts: dict[Path | None, Transcript] = {}
        self._lock = threading.Lock()
        self._stops: dict[str, tuple[float, str]] = {}  # by model: when it last stopped a run, and why
        self._answered = False
        self._jitter = random.Random()

    @property
    def spent(self) -> Usage:
        """What counts toward the caps: every call made, and every call in the transcripts."""
        return self._budget.total

    def dropped(self, model: str) -> list[str]:
        """The parameters that the server rejected, and that are no longer sent."""
        return sorted(self._server.dropped.get(model, ()))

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
        call_id = fingerprint(body)
        if recalled := call.transcript.recall(call_id):
            completion, outages = recalled
            call.meter.add(self._usage_of(completion) + Usage(outages=outages, resumed_calls=1))
            judge(completion)
            return call_id
        try:
            completion, outages = self._pay_for(call, call_id, body)
        except StopRun as stop:
            saved = f"; run it again to resume from {call.transcript.path}" if call.transcript.path else ""
            raise StopRun(f"{stop}{saved}") from None
        verdict: Json = {}
        try:
            verdict = judge(completion)
        finally:
            fields = call.about | {"model": call.model, "prompt": list(map(_without_pictures, call.messages))}
            fields |= completion._asdict() | verdict | {"outages": outages, "dropped": self.dropped(call.model)}
            call.transcript.write("call", call_id, **fields)
        return call_id

    def _pay_for(self, call: Call, call_id: str, body: Json) -> tuple[Completion, int]:
        began = time.monotonic()
        if not self._slots.acquire(timeout=None if call.until == math.inf else max(call.until - began, 0)):
            call.meter.add(Usage(outages=1))
            raise TimeoutError("the turn ended before a request could be made; raise concurrency")
        # The slot is kept while backing off, so that a server that asked for less gets less.
        try:
            with self._budget.one_call() as charges:
                completion, outages = self._persist(call, call_id, body, began)
                charges.append(self._usage_of(completion))
                call.meter.add(charges[0])
                return completion, outages
        finally:
            self._slots.release()

    def _persist(self, call: Call, call_id: str, body: Json, began: float) -> tuple[Completion, int]:
        failures: list[Failure] = []
        failing_since = math.inf
        while True:
            stopped_at, why = self._stops.get(call.model, (-math.inf, ""))
            if stopped_at > began:
                raise StopRun(why)
            answer = self._server.request(body, min(self.settings.deadline, call.until - time.monotonic()))
            if isinstance(answer, Completion):
                self._answered = True
                return answer, len(failures)
            failures.append(answer)
            call.meter.add(Usage(outages=1))
            call.transcript.write("outage", call_id, **call.about, model=call.model, error=answer.cause)
            now = time.monotonic()
            failing_since = min(failing_since, now)
            if answer.kind == "fatal":
                raise self._stop(call.model, answer.cause)
            pause = self._pause(failures)
            if now + pause > call.until and all(failure.kind == "slow" for failure in failures):
                raise TimeoutError(answer.cause)
            if now + pause > min(call.until, failing_since + self._patience(failures)):
                raise self._stop(call.model, f"{answer.cause}, after {len(failures)} attempt(s)")
            _log.warning("%s: %s; trying again in %.1f s", call.model, answer.cause, pause)
            time.sleep(pause)

    def _pause(self, failures: list[Failure]) -> float:
        first = min(_FIRST_PAUSE, self.settings.patience / 20) or _FIRST_PAUSE
        doubled = min(first * 2 ** min(len(failures) - 1, 32), _LONGEST_PAUSE)
        return max(failures[-1].retry_after, doubled * self._jitter.uniform(0.75, 1))

    def _patience(self, failures: list[Failure]) -> float:
        if self._answered or any(failure.kind != "unreachable" for failure in failures):
            return self.settings.patience
        return min(self.settings.patience, _PATIENCE_WITH_A_STRANGER)

    def _stop(self, model: str, cause: str) -> StopRun:
        """Calls that are queued or backing off stop too, so that a crowd does not each wait out the same outage."""
        why = f"{model} at {self._server.url}: {cause}"
        self._stops[model] = time.monotonic(), why
        return StopRun(why)

    def _usage_of(self, completion: Completion) -> Usage:
        read, written = completion.input_tokens, completion.output_tokens
        cost = self.settings.cost(read, written)
        return Usage(1, input_tokens=read, output_tokens=written, cost=cost, estimated_calls=int(completion.estimated))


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

    def __call__(self, messages: str | Sequence[Json]) -> str:
        replies = []

        def keep(completion: Completion) -> Json:
            replies.append(completion.reply)
            return {}

        chat = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        self.session.complete(Call(self.model, chat, self._meter, self._transcript, {}, {}), keep)
        return replies[0]


def _without_pictures(message: Json) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    parts = [{"type": "image_url"} if part.get("type") == "image_url" else part for part in message["content"]]
    return message | {"content": parts}
