"""One request to an OpenAI-compatible server, and what its answer means."""

import asyncio
import json
import logging
import os
import threading
import time
import weakref
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from settlement_env.text.actions import Json
from settlement_env.text.replies import REPLY_LIMIT
from settlement_env.text.words import quoted

from .settings import LLMSettings

_OPENAI = "https://api.openai.com/v1"
_BODY_LIMIT = 16 * REPLY_LIMIT  # a reply at its limit, escaped, beside as much reasoning
_CHARACTERS_PER_TOKEN = 3  # for servers that report no usage; low, so that a cap errs on the safe side
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, such as "ollama", and may be an honest word of a reply
# The parameters that a server may do without, and the words by which its error names each.
_OPTIONAL = {
    "response_format": ("response_format", "json_schema", "structured output"),
    "max_completion_tokens": ("max_completion_tokens",),
    "seed": ("seed",),
}
_log = logging.getLogger(__name__)
_starting = threading.Lock()


class Completion(NamedTuple):
    reply: str
    finish_reason: str | None
    input_tokens: int
    output_tokens: int
    estimated: bool  # whether the tokens are a guess
    latency: float  # seconds


class Failure(NamedTuple):
    """A request that got no answer from the model."""

    cause: str
    kind: str  # fatal, transient, slow or unreachable
    retry_after: float = 0.0


class Server:
    def __init__(self, settings: LLMSettings, api_key: str | None) -> None:
        self.url = settings.base_url or LLMSettings(base_url=os.environ.get("OPENAI_BASE_URL") or _OPENAI).base_url
        self.dropped: dict[str, frozenset[str]] = {}  # by model: the parameters that the server rejected
        self._key = _find_key(settings, api_key)
        self._client: Any = None

    def request(self, body: Json, seconds: float) -> Completion | Failure:
        """Returns within `seconds`, however slowly the server drips its answer."""
        with _starting:
            loop = _event_loop(os.getpid())
            if self._client is None:
                self._client = self._connect(loop)
        return asyncio.run_coroutine_threadsafe(self._within(body, seconds), loop).result()

    def _connect(self, loop: asyncio.AbstractEventLoop) -> Any:
        import openai

        # The client's own timeout starts afresh with each byte, and its retries repeat hopeless requests.
        client = openai.AsyncOpenAI(api_key=self._key or "none", base_url=self.url, timeout=None, max_retries=0)
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(client.close(), loop)).atexit = False
        return client.chat.completions.with_streaming_response

    async def _within(self, body: Json, seconds: float) -> Completion | Failure:
        import openai

        try:
            async with asyncio.timeout(seconds):
                while True:
                    sent = _without(self.dropped.get(body["model"], frozenset()), body)
                    try:
                        return await self._send(sent)
                    except openai.APIStatusError as error:
                        if not self._drop_rejected(sent, error.status_code, error.message):
                            return self._failure(error.status_code, error.body, error.response.headers)
        except TimeoutError:
            return Failure(f"no answer within {seconds:.3g} s", "slow")
        except Exception as error:  # while the body is read, the client passes on whatever its transport raises
            cause = error.__cause__ or error
            return Failure(f"the connection failed: {type(cause).__name__} {self._excerpt(cause)}", "unreachable")

    async def _send(self, body: Json) -> Completion | Failure:
        began, received = time.monotonic(), bytearray()
        async with self._client.create(**body) as response:
            async for chunk in response.iter_bytes():
                received += chunk
                if len(received) > _BODY_LIMIT:
                    return Failure(f"the response is over the limit of {_BODY_LIMIT / 1e6:g} MB", "fatal")
        text = received.decode("utf-8-sig", "replace")
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = None
        match answer:
            case {"choices": [{"message": dict(message)} as choice, *_]} if choice.get("finish_reason") != "error":
                reply = _text_of(message.get("content")) or _text_of(message.get("refusal"))
                if len(self._key) >= _SHORTEST_SECRET:
                    reply = self._redacted(reply)
                finish = choice.get("finish_reason")
                tokens = _tokens(answer.get("usage"), body, reply)
                return Completion(reply, finish and str(finish), *tokens, round(time.monotonic() - began, 3))
            case {"error": error} if error:
                code = error.get("code") if isinstance(error, dict) else None
                return self._failure(int(str(code)) if str(code).isdecimal() else 200, error, {})
        return Failure(f"the response holds no completion: {self._excerpt(text)}", "transient")

    def _drop_rejected(self, sent: Json, status: int, message: str) -> bool:
        named = {name for name in _OPTIONAL.keys() & sent if any(word in message.lower() for word in _OPTIONAL[name])}
        if status not in (400, 422) or not named:
            return False
        known = self.dropped.get(sent["model"], frozenset())
        for name in named - known:
            _log.warning("%s rejects %s for %s, so it is no longer sent", self.url, name, sent["model"])
        self.dropped[sent["model"]] = known | named
        return True

    def _failure(self, status: int, error: object, headers: Any) -> Failure:
        whole = str(error)
        said = self._excerpt(error.get("message", error) if isinstance(error, dict) else error)
        if status == 401 or "invalid_api_key" in whole:
            # Not the server's words, which often show part of the key.
            cause = "the key was rejected" if self._key else "the server wants a key; name its variable in api_key_env"
            return Failure(f"{cause} (HTTP {status})", "fatal")
        if status == 402 or "insufficient_quota" in whole:
            return Failure(f"the account's quota is spent: {said}", "fatal")
        if status == 404 or "model_not_found" in whole:
            return Failure(f"unknown model, or a wrong base_url (most end in /v1): {said}", "fatal")
        if 300 <= status < 500 and status not in (408, 409, 425, 429):
            return Failure(f"the request was rejected (HTTP {status}): {said}", "fatal")
        retry_after = 0.0
        with suppress(ValueError):  # it may be a date, and then the usual back-off serves
            retry_after = max(0.0, float(headers.get("retry-after", 0)))
        return Failure(f"HTTP {status}: {said}", "transient", retry_after)

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _excerpt(self, said: object) -> str:
        return quoted(self._redacted(str(said))[:200])


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """Only an asynchronous request can be cancelled. The loop has its own thread, so callers may be running one too."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name="llm-requests").start()
    return loop


def _find_key(settings: LLMSettings, given: str | None) -> str:
    """Left alone, the client would send OpenAI's key to any server."""
    for_openai = settings.base_url is None or urlsplit(settings.base_url).hostname == urlsplit(_OPENAI).hostname
    variable = settings.api_key_env or ("OPENAI_API_KEY" if for_openai else None)
    key = (given or (os.environ.get(variable, "") if variable else "")).strip()
    if not key and (settings.api_key_env or (for_openai and not os.environ.get("OPENAI_BASE_URL"))):
        raise ValueError(f"{variable} is not set; set it, or give the base_url of a server that needs no key")
    if not (key.isascii() and key.isprintable()):
        raise ValueError("the key holds a line break or a character outside ASCII")
    return key


def _without(dropped: frozenset[str], body: Json) -> Json:
    sent = {name: value for name, value in body.items() if name not in dropped}
    if "max_completion_tokens" in dropped & body.keys():
        sent["max_tokens"] = body["max_completion_tokens"]  # its older name
    return sent


def _text_of(content: object) -> str:
    if isinstance(content, list):
        parts = (
            part.get("text") if isinstance(part, dict) and part.get("type") == "text" else part for part in content
        )
        return "".join(_text_of(part) for part in parts if isinstance(part, str))
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _tokens(usage: object, body: Json, reply: str) -> tuple[int, int, bool]:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written)} if read > 0 and written >= 0:
            return read, written, False
    asked = sum(len(_text_of(message.get("content"))) for message in body["messages"])
    return asked // _CHARACTERS_PER_TOKEN + 1, len(reply) // _CHARACTERS_PER_TOKEN, True
