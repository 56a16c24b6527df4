"""The options for language models, which several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from settlement_wrappers.llm import LLMSettings

Command = Callable[..., Any]
_AS_JSON = ("extra_body", "extra_headers")


def llm_options(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Decorates a command: its keyword `llm` gets an `LLMSettings`, and each of their fields becomes an option."""
    options = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[
                str | None if name in _AS_JSON else field.annotation,
                typer.Option(
                    f"--{name.replace('_', '-')}",
                    help=field.description,
                    rich_help_panel=None if name == "action_mode" else "Language models",  # others heed that one too
                ),
            ],
        )
        for name, field in LLMSettings.model_fields.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(**given: Any) -> Any:
            settings = LLMSettings(**{option.name: given.pop(option.name) for option in options})
            return command(**given, llm=settings)

        own = [each for each in inspect.signature(command, eval_str=True).parameters.values() if each.name != "llm"]
        with_settings.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        with_settings.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
        return with_settings

    return decorate
