"""What a server's answer means: a completion and its tokens, or a failure and whose it may be."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from settlement_env.text.actions import Json
from settlement_env.text.words import quoted

from .truncation import SHORTEST_CUT, SMALLEST_CONTEXT, length_of

_CHARACTERS_PER_TOKEN = 3  # for servers that report no usage; low, so that a cap errs on the safe side
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, such as "ollama", and may be an honest word of a reply
# The parameters that a server may do without, and the words by which its error names each.
_OPTIONAL = {
    "response_format": re.compile("response_format|json_schema|structured output", re.I),
    "max_completion_tokens": re.compile("max_completion_tokens", re.I),
    "seed": re.compile("seed", re.I),
    "tool_choice": re.compile("tool.choice", re.I),
    "parallel_tool_calls": re.compile("parallel.tool.calls", re.I),
}
# Where servers count them, within `usage`.
_CACHE_READS = (("prompt_tokens_details", "cached_tokens"), ("prompt_cache_hit_tokens",), ("cache_read_input_tokens",))
_CACHE_WRITES = (("prompt_tokens_details", "cache_write_tokens"), ("cache_creation_input_tokens",))
_PROMPTS_OWN = ("invalid_prompt", "content_filter", "json_validate_failed", "tool_use_failed")  # codes of errors
_MAY_BE_THE_PROMPTS = (200, 400, 403, 408, 413, 422, 500, 504)  # statuses; the rest tell of the server or the account


class Completion(NamedTuple):
    """A model's answer to one request, and what it used."""

    reply: str
    finish_reason: str | None
    input_tokens: int
    output_tokens: int
    estimated: bool  # whether the tokens are a guess
    latency: float = 0.0  # seconds
    reasoning: str = ""  # what the server gave apart from the reply
    failure: str | None = None  # why this prompt, and not the server, failed
    error: str | None = None  # why an earlier run could not use the reply
    cached_tokens: int = 0  # among the input
    reasoning_tokens: int = 0  # among the output
    served_model: str | None = None  # the name that the server gave, which may carry a date or be a fallback's
    cache_write_tokens: int = 0  # among the input
    cost: float | None = None  # as the server stated it, or at the prices of the time


class Failure(NamedTuple):
    """A request that got no answer from the model."""

    cause: str
    kind: Literal["fatal", "transient", "slow", "unreachable"]
    may_be_the_prompts: bool = False
    retry_after: float = 0.0
    billed: Completion | None = None  # the tokens of a generation that broke off


class Reader(NamedTuple):
    """Reads the answers to one request, and keeps the keys out of all that it returns."""

    request: Json
    keys: tuple[str, ...]

    def answer(self, text: str) -> Completion | Failure:
        """From the body of a 200."""
        answer = parsed if isinstance(parsed := _parsed(text), dict) else {}
        match answer:
            case {"choices": [{"finish_reason": "error"} as choice, *_]}:
                billed = self._completion(choice, answer)
                cause = f"the generation failed: {self.excerpt(choice.get('error', text))}"
                return Failure(cause, "transient", True, billed=None if billed.estimated else billed)
            case {"choices": [{"finish_reason": "content_filter"} as choice, *_]}:
                return self._completion(choice, answer)._replace(failure="a filter withheld the reply")
            case {"choices": [{"message": dict()} as choice, *_]}:
                return self._completion(choice, answer)
            case {"error": error} if error:
                code = str(error.get("code")) if isinstance(error, dict) else ""
                return self.error(int(code) if code.isdecimal() else 200, error, {})
        return Failure(f"the response holds no completion: {self.excerpt(text)}", "transient", True)

    def error(self, status: int, error: object, headers: Mapping[str, str]) -> Completion | Failure:
        whole, doubt = str(error), status in _MAY_BE_THE_PROMPTS
        details = error if isinstance(error, dict) else {}
        said = self.excerpt(details.get("message", error))
        if details.get("code") in _PROMPTS_OWN:
            written = len(_text_of(details.get("failed_generation"))) // _CHARACTERS_PER_TOKEN
            return Completion(
                "", None, prompt_tokens(self.request), written, True, failure=f"{details['code']}: {said}"
            )
        if status == 401 or "invalid_api_key" in whole:
            # Not the server's words, which often show part of the key.
            cause = "the key was rejected" if self.keys else "the server wants a key; name its variable in api_key_env"
            return Failure(f"{cause} (HTTP {status})", "fatal")
        if status == 402 or "insufficient_quota" in whole:
            return Failure(f"the account's quota is spent: {said}", "fatal")
        if status == 404 or "model_not_found" in whole:
            return Failure(f"unknown model, or a wrong base_url (most end in /v1): {said}", "fatal")
        if 300 <= status < 500 and status not in (408, 409, 425, 429):
            return Failure(f"the request was rejected (HTTP {status}): {said}", "fatal", doubt)
        retry_after = 0.0
        with suppress(ValueError):  # it may be a date, and then the usual back-off serves
            retry_after = max(0.0, float(headers.get("retry-after", 0)))
        return Failure(f"HTTP {status}: {said}", "transient", doubt, retry_after)

    def refused(self, text: str) -> set[str]:
        """The optional parameters that the body of an error names, whatever its shape."""
        # A validation report repeats the request under "input", which names every parameter.
        said = _parsed(text, lambda fields: fields | {"input": None}) or text
        return {name for name in _OPTIONAL.keys() & self.request if _OPTIONAL[name].search(str(said))}

    def excerpt(self, said: object) -> str:
        return quoted(self._scrubbed(str(said), 1)[:200])

    def _scrubbed(self, text: str, shortest: int = _SHORTEST_SECRET) -> str:
        for key in self.keys:
            text = text.replace(key, "[key]") if len(key) >= shortest else text
        return text

    def _completion(self, choice: Json, answer: Json) -> Completion:
        message = choice["message"] if isinstance(choice.get("message"), dict) else {}
        words = _text_of(message.get("content")) or _text_of(message.get("refusal"))
        thoughts = [_text_of(message.get("reasoning_content")) or _text_of(message.get("reasoning"))]
        calls = list(_tool_calls_in(message, named="tools" in self.request))
        if calls and "tools" in self.request:  # beside a tool call, words are thinking aloud
            words, thoughts = "", [*thoughts, words]
        reply, reasoning = ("\n".join(filter(None, parts)) for parts in ([words, *calls], thoughts))
        usage, finish = answer.get("usage"), choice.get("finish_reason")
        read, written, estimated = _tokens(usage, self.request, reply + reasoning)
        cached, writes = (max(_count(usage, *path) for path in paths) for paths in (_CACHE_READS, _CACHE_WRITES))
        if cached + writes > read:  # so they cannot be among them
            read += cached + writes
        return Completion(
            self._scrubbed(reply),
            finish and str(finish),
            read,
            written,
            estimated,
            reasoning=self._scrubbed(reasoning),
            cached_tokens=cached,
            cache_write_tokens=writes,
            cost=_stated_cost(usage),
            reasoning_tokens=_count(usage, "completion_tokens_details", "reasoning_tokens"),
            served_model=self._scrubbed(_text_of(answer.get("model")))[:200] or None,
        )


def prompt_tokens(request: Json) -> int:
    """An estimate."""
    return prompt_length(request) // _CHARACTERS_PER_TOKEN + 1


def warnings_about(request: Json, completion: Completion) -> Iterator[str]:
    """Signs of a server that is set up wrongly. Each follows the model's name, and is the same for every call."""
    length, limit = prompt_length(request), request.get("max_completion_tokens")
    if completion.input_tokens < SMALLEST_CONTEXT and length > SHORTEST_CUT and not completion.estimated:
        yield "counts too few tokens for its prompts, so either its context is too small or its usage is understated"
    if limit and completion.output_tokens > limit and not completion.estimated:
        yield f"wrote more than max_reply_tokens={limit}; set legacy_max_tokens, or else limit replies on the server"
    only_reasoned = completion.reasoning and not completion.reply.strip()
    if only_reasoned and completion.finish_reason == "length":
        yield "ran out of tokens while reasoning, which loses turns; raise max_reply_tokens or the server's context"
    elif only_reasoned:
        yield "sent reasoning and no reply, which loses turns; check the server's reasoning parser and chat template"


def _parsed(text: str, object_hook: Callable[[Json], Json] | None = None) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text, object_hook=object_hook)
    return None


def _text_of(content: object) -> str:
    if isinstance(content, list):
        parts = (
            part.get("text") if isinstance(part, dict) and part.get("type") == "text" else part for part in content
        )
        return "".join(_text_of(part) for part in parts if isinstance(part, str))
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _tool_calls_in(message: Json, named: bool) -> Iterator[str]:
    """Each as a JSON action. Some servers take a JSON reply for a tool call, although no tool was offered."""
    calls = message.get("tool_calls")
    for call in calls if isinstance(calls, list) else ():
        match call:
            case {"function": {"arguments": arguments} as function}:
                text = json.dumps(arguments) if isinstance(arguments, dict) else _text_of(arguments)
                name = json.dumps(_text_of(function.get("name")))
                yield f'{{"action_type": {name}, "parameters": {text.strip() or "{}"}}}' if named else text


def prompt_length(request: Json) -> int:
    return length_of(_text_of(message.get("content")) for message in request["messages"])


def _tokens(usage: object, request: Json, text: str) -> tuple[int, int, bool]:
    """In, out, and whether either is a guess. Reasoning is output, wherever the server counts it."""
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    total, reasoning = _count(usage, "total_tokens"), _count(usage, "completion_tokens_details", "reasoning_tokens")
    if reasoning > written:  # so it cannot be among them
        written += reasoning
    estimated = not read or bool(text and not written and total <= read)
    read = read or prompt_tokens(request)
    return read, max(written, total - read) or len(text) // _CHARACTERS_PER_TOKEN, estimated


def _stated_cost(usage: object) -> float | None:
    """A gateway that passes on the user's own key states only its fee, or 0, and the provider's bill apart."""
    match usage:
        case {"cost": {"total_cost": int() | float() as cost}} | {"cost": int() | float() as cost}:
            match usage:
                case {"is_byok": True, "cost_details": {"upstream_inference_cost": int() | float() as upstream}}:
                    cost += upstream
            return cost if 0 < cost < math.inf else None
    return None


def _count(usage: object, *path: str) -> int:
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return max(usage, 0) if isinstance(usage, int) else 0
