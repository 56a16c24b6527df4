"""What a user may set for a language model. It holds no key, so it may be pickled, logged and saved."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, field_validator, model_validator

from settlement_env import Config, TextSeat
from settlement_env.errors import in_one_line
from settlement_env.scenarios.fields import Strict
from settlement_env.text.formats import ReplyFormat

# The settings that mean nothing outside a game, and all those that change how a model plays one.
PLAYER_ONLY = ("reply_format", "action_mode", "go_to", "errands", "image", "persona", "retries")
OF_PLAY = (*PLAYER_ONLY, "temperature", "max_reply_tokens", "extra_body")
CAPS = ("max_calls", "max_tokens", "max_cost")
VARIABLE = re.compile(r"\$\{(\w+)\}")  # in a header's value
_A_DAY = 86_400
_OURS_TO_SEND = ("model", "messages", "stream", "tools")
_SECRET_NAME = re.compile(r"(^|[-_])(apikey|key|auth|authorization|token|secret|password|cookie)$", re.I)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_PRICES = ("input_price", "output_price", "cached_input_price", "cache_write_price")
_FOR_ONE_SERVER = ("api_key_env", "extra_headers")
_FROM_JSON = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
_CACHE_WRITE_MARKUP = 1.25  # what Anthropic and the gateways to it charge, as a multiple of the input price


class Prices(NamedTuple):
    """Of a million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None

    def cost(self, read: float, written: float, cached: float = 0, cache_writes: float = 0) -> float:
        """`cached` and `cache_writes` are among the tokens read."""
        of_cached = self.input if self.cached_input is None else self.cached_input
        of_writes = self.input * _CACHE_WRITE_MARKUP if self.cache_write is None else self.cache_write
        fresh = read - cached - cache_writes
        return (fresh * self.input + cached * of_cached + cache_writes * of_writes + written * self.output) / 1e6


class LLMSettings(Strict):
    """Each field is also a keyword of `LLMPolicy`, and an option of the commands."""

    base_url: str | None = Field(None, description="An OpenAI-compatible server, such as http://127.0.0.1:8080/v1.")
    api_key_env: str | None = Field(
        None, description="The environment variable that holds the key. OPENAI_API_KEY goes to OpenAI only."
    )
    reply_format: ReplyFormat = Field(
        "plain", description="Free text, a strict JSON schema, tool calls, or a choice among the flat actions."
    )
    action_mode: Literal["turns", "jobs"] = Field(
        "turns", description="Choose an action on every turn, or a job that lasts many turns."
    )
    go_to: bool = Field(False, description="Another way to have a model play by jobs.")
    errands: bool = Field(False, description="Another way to have a model play by jobs.")
    image: bool = Field(False, description="Also send the agent's view as a picture.")
    persona: str | None = Field(None, description="Words on who the model is to be, added to its system prompt.")
    retries: int = Field(1, ge=0, le=1, description="Times that it is asked again in a turn, after an invalid reply.")
    temperature: float | None = Field(None, ge=0, description="Sampling temperature; unset, the server's.")
    max_reply_tokens: int | None = Field(None, ge=1, description="Most tokens in a reply, reasoning included.")
    legacy_max_tokens: bool = Field(False, description="Send that limit by its old name, max_tokens, as Ollama needs.")
    extra_body: Annotated[dict[str, JsonValue] | None, _FROM_JSON] = Field(
        None, description="A JSON object of further fields for each request, such as reasoning_effort."
    )
    extra_headers: Annotated[dict[str, str] | None, _FROM_JSON] = Field(
        None, description="A JSON object of further headers, in which ${NAME} is an environment variable."
    )
    deadline: float = Field(120.0, gt=0, le=_A_DAY, description="Seconds until one request is abandoned.")
    patience: float = Field(120.0, ge=0, le=_A_DAY, description="Seconds of retrying until an outage stops the run.")
    max_failed_turns: int = Field(3, ge=1, description="Stop the run when this many of a seat's prompts fail in a row.")
    concurrency: int = Field(8, ge=1, description="Most requests at once.")
    max_calls: int | None = Field(None, ge=0, description="Stop the run at this many calls.")
    max_tokens: int | None = Field(None, ge=0, description="Stop the run at this many tokens, in and out.")
    max_cost: float | None = Field(None, ge=0, description="Stop the run at this much money; needs both prices.")
    input_price: float | None = Field(None, ge=0, description="Price of a million input tokens.")
    output_price: float | None = Field(None, ge=0, description="Price of a million output tokens.")
    cached_input_price: float | None = Field(
        None, ge=0, description="Price of a million input tokens that the server had cached; unset, input_price."
    )
    cache_write_price: float | None = Field(
        None, ge=0, description="Price of a million input tokens written to its cache; unset, 1.25 times input_price."
    )
    allow_cut_prompts: bool = Field(False, description="Only warn when the token counts show that prompts are cut.")
    transcript: Path | None = Field(None, description="A JSONL file of every call, from which a stopped run resumes.")

    def __init__(self, **settings: object) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            # Pydantic's own report repeats its input, which may be a key in the wrong place.
            raise ValueError(in_one_line(error)) from None

    @property
    def plays_by(self) -> str:
        """The action mode that these settings come to."""
        return "jobs" if self.errands or self.go_to else self.action_mode

    def in_game(self, config: Config) -> "LLMSettings":
        """With that game's usual action mode, unless one was given."""
        given = "action_mode" in self.model_fields_set
        return self if given else self.model_copy(update={"action_mode": config.usual_action_mode})

    def seat(self, **options: Any) -> TextSeat:
        """`options` are further keywords of `TextSeat`."""
        own: dict[str, Any] = {"action_mode": self.plays_by, "retries": self.retries, "persona": self.persona}
        return TextSeat(self.reply_format, **own | options)

    @property
    def prices(self) -> Prices | None:
        return None if self.input_price is None else Prices(*(getattr(self, name) for name in _PRICES))

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        """0 without prices."""
        return self.prices.cost(input_tokens, output_tokens, cached_tokens) if self.prices else 0.0

    def under(self, own: dict[str, JsonValue]) -> "LLMSettings":
        """One player's settings, with these as the defaults. No key follows it to another server, and no cap does."""
        moves = "base_url" in own and LLMSettings(base_url=own["base_url"]).base_url != self.base_url
        left_out = {*CAPS, *(_FOR_ONE_SERVER if moves else ()), *(_PRICES if "input_price" in own else ())}
        return LLMSettings(**self.model_dump(exclude=left_out) | own)

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must begin with http:// or https://, as in http://127.0.0.1:8080/v1")
        if parts.username or parts.password or parse_qs(parts.query, keep_blank_values=True).keys() - {"api-version"}:
            raise ValueError(
                "may hold no password or query but api-version, since it is logged; give a key with api_key_env"
            )
        return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"), fragment="").geturl()

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.isupper()):
            raise ValueError("is the name of an environment variable, in capitals, and not the key itself")
        return name

    @field_validator("extra_body")
    @classmethod
    def _holds_no_key(cls, body: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        for name in set(body or ()) & set(_OURS_TO_SEND):
            raise ValueError(f"cannot set {name}")
        for name in filter(_SECRET_NAME.search, _names_in(body)):
            raise ValueError(f"is saved with the results, so cannot hold {name}; use api_key_env or extra_headers")
        return body

    @field_validator("extra_headers")
    @classmethod
    def _name_their_keys(cls, headers: dict[str, str] | None) -> dict[str, str] | None:
        for name, value in (headers or {}).items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError("a header's name is one word, and its value one line of ASCII")
            if _SECRET_NAME.search(name) and not VARIABLE.search(value):
                raise ValueError(f"{name} would hold a key; put that in a variable, and write ${{ITS_NAME}} here")
        return headers

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        for name in ("max_cost", *_PRICES[2:]):
            if getattr(self, name) is not None and self.input_price is None:
                raise ValueError(f"{name} needs input_price and output_price")
        return self


def _names_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _names_in(inner)
