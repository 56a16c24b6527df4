"""`ChatModel`: a model as a function, through which every call of this package is made."""

import math
import os
from collections.abc import Sequence

from settlement_env import StopRun
from settlement_env.text.actions import Json

from .answers import Completion
from .call import Call, Judge
from .scope import current_caller
from .session import LLMSession
from .transcript import Transcript
from .usage import Meter, Usage


class ChatModel:
    """A model as a function from a prompt, or chat messages, to its reply; under the session's caps and retries."""

    def __init__(self, model: str, session: LLMSession, *, transcript: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ValueError(f"give the name of a model, not {model!r}")
        self.model, self.session = model.strip(), session
        self._transcript = session.transcript(transcript)
        self._meter = Meter()
        self._maker = current_caller()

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
        call_id = self.complete(chat, keep)
        if answers[0].failure and not answers[0].finish_reason:  # what a filter left of a reply is still one
            raise self.give_up([call_id], f"failed on this prompt: {answers[0].failure}")
        return answers[0].reply

    def complete(
        self,
        messages: Sequence[Json],
        judge: Judge,
        *,
        about: Json | None = None,
        options: Json | None = None,
        until: float = math.inf,
    ) -> str:
        """Get the answer, have `judge` say what became of it, and record both. Returns the call's id.

        `options` are further parameters of the request; `about` and `until` are as for `Call`.
        """
        settings, (scope, seat) = self.session.settings, current_caller(self._maker) or (None, None)
        optional = {"temperature": settings.temperature, "max_completion_tokens": settings.max_reply_tokens}
        body: Json = {"model": self.model, "messages": list(messages)}
        body |= {name: value for name, value in (optional | (options or {})).items() if value is not None}
        about = ({} if seat is None else {"seat": seat}) | (about or {})
        meters = self._meters(about.get("seat"))
        call = Call(self.session, scope, self._transcripts(), meters, body | (settings.extra_body or {}), about, until)
        call.make(judge)
        return call.id

    def count(self, usage: Usage, seat: int) -> None:
        """What only a player can tell, such as that a reply was invalid."""
        for meter in self._meters(seat):
            meter.add(usage)

    def record_outcome(self, call_id: str, **fields: object) -> None:
        for transcript in self._transcripts():
            transcript.write("outcome", call_id, **fields)

    def give_up(self, failed: Sequence[str], why: str) -> StopRun:
        """Failures that stop a run were no play, so a resumed run asks those calls again."""
        for transcript in self._transcripts():
            for call_id in failed:
                transcript.write("retracted", call_id)
        return StopRun(f"{self.model} {why}")

    def _meters(self, seat: int | None) -> list[Meter]:
        caller = current_caller(self._maker)
        return [self._meter, caller.scope.meter(seat)] if caller else [self._meter]

    def _transcripts(self) -> list[Transcript]:
        """The run's, and then its own."""
        caller, own = current_caller(self._maker), self._transcript
        of_the_run = [caller.scope.transcript()] if caller else []
        return [*of_the_run, own] if own and all(each.path != own.path for each in of_the_run) else of_the_run
