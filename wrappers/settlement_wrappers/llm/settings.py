"""What a user may set for a language model. It holds no key, so it may be pickled, logged and saved."""

from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, ValidationError, field_validator, model_validator

from settlement_env.errors import in_one_line
from settlement_env.scenarios.fields import Strict

ReplyFormat = Literal["plain", "schema", "menu"]
PLAYER_ONLY = ("reply_format", "go_to", "image")  # the settings that mean nothing outside a game
_A_DAY = 86_400


class LLMSettings(Strict):
    """Each field is also a keyword of `LLMPolicy`, and an option of the commands."""

    base_url: str | None = Field(None, description="An OpenAI-compatible server, such as http://127.0.0.1:8080/v1.")
    api_key_env: str | None = Field(
        None, description="The environment variable that holds the key. OPENAI_API_KEY goes to OpenAI only."
    )
    reply_format: ReplyFormat = Field(
        "plain", description="Free text, a strict JSON schema, or a choice among the flat actions."
    )
    go_to: bool = Field(False, description="Let the model walk to a place over several turns with one call.")
    image: bool = Field(False, description="Also send the agent's view as a picture.")
    temperature: float | None = Field(None, ge=0, description="Sampling temperature; unset, the server's.")
    max_reply_tokens: int | None = Field(None, ge=1, description="Most tokens in a reply, reasoning included.")
    legacy_max_tokens: bool = Field(False, description="Send that limit by its old name, max_tokens, as Ollama needs.")
    deadline: float = Field(120.0, gt=0, le=_A_DAY, description="Seconds until one request is abandoned.")
    patience: float = Field(120.0, ge=0, le=_A_DAY, description="Seconds of retrying until an outage stops the run.")
    max_failed_turns: int = Field(3, ge=1, description="Stop the run when this many of a seat's prompts fail in a row.")
    concurrency: int = Field(8, ge=1, description="Most requests at once.")
    max_calls: int | None = Field(None, ge=0, description="Stop the run at this many calls.")
    max_tokens: int | None = Field(None, ge=0, description="Stop the run at this many tokens, in and out.")
    max_cost: float | None = Field(None, ge=0, description="Stop the run at this much money; needs both prices.")
    input_price: float | None = Field(None, ge=0, description="Price of a million input tokens.")
    output_price: float | None = Field(None, ge=0, description="Price of a million output tokens.")
    transcript: Path | None = Field(None, description="A JSONL file of every call, from which a stopped run resumes.")

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            # Pydantic's own report repeats its input, which may be a key in the wrong place.
            raise ValueError(in_one_line(error)) from None

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """0 without prices."""
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6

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

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        if self.max_cost is not None and self.input_price is None:
            raise ValueError("max_cost needs input_price and output_price")
        if self.go_to and self.reply_format == "menu":
            raise ValueError("the menu holds exactly the flat actions, so it cannot be used with go_to")
        return self
