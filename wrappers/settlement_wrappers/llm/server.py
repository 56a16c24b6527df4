"""Sending one request to an OpenAI-compatible server."""

import asyncio
import logging
import os
import threading
import time
import weakref
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from settlement_env.text.actions import Json
from settlement_env.text.replies import REPLY_LIMIT

from .answers import Completion, Failure, Reader
from .settings import VARIABLE, LLMSettings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_BODY_LIMIT = 16 * REPLY_LIMIT  # a reply at its limit, escaped, beside as much reasoning
_log = logging.getLogger(__name__)
_starting = threading.Lock()


class Server:
    def __init__(self, settings: LLMSettings, api_key: str | None) -> None:
        self.url = str(settings.base_url or LLMSettings(base_url=os.environ.get("OPENAI_BASE_URL") or _OPENAI).base_url)
        self.dropped: dict[str, frozenset[str]] = {}  # by model: the parameters that the server rejected
        self.reached = False  # whether it has ever answered
        self._settings = settings
        self._key = _find_key(settings, api_key)
        headers = settings.extra_headers or {}
        variables = {name: _key_in(name) for value in headers.values() for name in VARIABLE.findall(value)}
        self._headers = {name: VARIABLE.sub(lambda found: variables[found[1]], text) for name, text in headers.items()}
        self._keys = tuple(filter(None, (self._key, *variables.values())))
        self._clients: dict[int, AsyncOpenAI] = {}  # by process, since a fork would share its parent's connections

    def request(self, body: Json, seconds: float) -> Completion | Failure:
        """Returns within `seconds`, however slowly the server drips its answer."""
        process = os.getpid()
        try:
            with _starting:
                loop = _event_loop(process)
                if process not in self._clients:
                    self._clients[process] = self._connect(loop)
        except Exception as error:
            cause = f"{type(error).__name__} {Reader(body, self._keys).excerpt(error)}"
            return Failure(f"no request can be sent: {cause}; check the proxy and certificate variables", "fatal")
        began = time.monotonic()
        answer = asyncio.run_coroutine_threadsafe(self._within(self._clients[process], body, seconds), loop).result()
        self.reached |= isinstance(answer, Completion) or bool(answer.billed)
        return answer._replace(latency=round(time.monotonic() - began, 3)) if isinstance(answer, Completion) else answer

    def _connect(self, loop: asyncio.AbstractEventLoop) -> "AsyncOpenAI":
        import openai

        address, _, query = self.url.partition("?")
        key, own = self._key or "none", _is_openais(self._settings)
        headers: Json = dict.fromkeys(() if own else _openais_headers(), openai.Omit())
        headers["Content-Type"] = "application/json"
        if self._key or not own:
            headers["Authorization"] = f"Bearer {key}"
        # The client's own timeout starts afresh with each byte, and its retries repeat hopeless requests.
        client = openai.AsyncOpenAI(
            api_key=key,
            base_url=address,
            default_query=dict(parse_qsl(query)),
            default_headers=headers | {name.title(): value for name, value in self._headers.items()},
            timeout=None,
            max_retries=0,
        )
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(client.close(), loop)).atexit = False
        client.chat.completions  # noqa: B018  # imported on first use, which would count toward the deadline
        return client

    async def _within(self, client: "AsyncOpenAI", body: Json, seconds: float) -> Completion | Failure:
        try:
            async with asyncio.timeout(seconds):
                return await self._negotiate(client, body)
        except TimeoutError:
            return Failure(f"no answer within {seconds:.3g} s", "slow", may_be_the_prompts=True)
        except Exception as error:  # while the body is read, the client passes on whatever its transport raises
            cause = error.__cause__ or error
            said = Reader(body, self._keys).excerpt(cause)
            return Failure(f"the connection failed: {type(cause).__name__} {said}", "unreachable")

    async def _negotiate(self, client: "AsyncOpenAI", body: Json) -> Completion | Failure:
        """Sends it again without any optional parameter that the server refuses."""
        import openai

        while True:
            reader = Reader(self._as_sent(body), self._keys)
            try:
                return await _send(client, reader)
            except openai.APIStatusError as error:
                answer = reader.error(error.status_code, error.body, error.response.headers)
                negotiable = isinstance(answer, Failure) and error.status_code in (400, 404, 422)
                if not (negotiable and (refused := reader.refused(error.response.text))):
                    return answer
                self._drop(body["model"], refused)

    def _as_sent(self, body: Json) -> Json:
        """What suits this server. The transcript knows a call by `body`, so nothing here affects resuming."""
        dropped = self.dropped.get(body["model"], frozenset())
        if self._settings.legacy_max_tokens:
            dropped |= {"max_completion_tokens"}
        sent = {name: value for name, value in body.items() if name not in dropped}
        if "max_completion_tokens" in dropped & body.keys():
            sent["max_tokens"] = body["max_completion_tokens"]  # its older name
        messages = [each for each in body["messages"] if each.get("role") != "system" or each.get("content")]
        return sent | {"messages": messages, "stream": False}

    def _drop(self, model: str, refused: set[str]) -> None:
        known = self.dropped.get(model, frozenset())
        for name in refused - known:
            _log.warning("%s rejects %s for %s, so it is no longer sent", self.url, name, model)
        self.dropped[model] = known | refused


async def _send(client: "AsyncOpenAI", reader: Reader) -> Completion | Failure:
    received = bytearray()
    rest = dict(reader.request)
    create = client.chat.completions.with_streaming_response.create
    async with create(model=rest.pop("model"), messages=rest.pop("messages"), extra_body=rest) as response:
        async for chunk in response.iter_bytes():
            received += chunk
            if len(received) > _BODY_LIMIT:
                cause = f"the response is over the limit of {_BODY_LIMIT / 1e6:g} MB"
                return Failure(cause, "fatal", may_be_the_prompts=True)
    return reader.answer(received.decode("utf-8-sig", "replace"))


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """Only an asynchronous request can be cancelled. The loop has its own thread, so callers may be running one too."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name="llm-requests").start()
    return loop


def _is_openais(settings: LLMSettings) -> bool:
    """Whether the OPENAI_ variables are meant for this server. Left alone, the client would send them to any."""
    return settings.base_url is None or urlsplit(settings.base_url).hostname == urlsplit(_OPENAI).hostname


def _openais_headers() -> list[str]:
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    return ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in custom if line)]


def _find_key(settings: LLMSettings, given: str | None) -> str:
    for_openai = _is_openais(settings)
    variable = settings.api_key_env or ("OPENAI_API_KEY" if for_openai else None)
    key = (given or (os.environ.get(variable, "") if variable else "")).strip()
    if not key and (settings.api_key_env or (for_openai and not os.environ.get("OPENAI_BASE_URL"))):
        raise ValueError(f"{variable} is not set; set it, or give the base_url of a server that needs no key")
    return _checked(key)


def _key_in(variable: str) -> str:
    if not (key := os.environ.get(variable, "").strip()):
        raise ValueError(f"{variable} is not set, and extra_headers needs it")
    return _checked(key)


def _checked(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("the key holds a line break or a character outside ASCII")
    return key
