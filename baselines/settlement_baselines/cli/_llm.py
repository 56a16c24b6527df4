"""The options for language models, which several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from settlement_wrappers.llm import LLMSettings

from ._common import USUAL_MODE, ActionMode

Command = Callable[..., Any]
_TYPES = {"extra_body": str | None, "extra_headers": str | None, "action_mode": ActionMode | None}  # two are JSON


def llm_options(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Decorates a command: its keyword `llm` gets an `LLMSettings`, and each of their fields becomes an option."""
    options = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None if name == "action_mode" else field.default,
            annotation=Annotated[
                _TYPES.get(name, field.annotation),
                typer.Option(
                    f"--{name.replace('_', '-')}",
                    help=field.description,
                    show_default=USUAL_MODE if name == "action_mode" else True,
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
            fields = {option.name: given.pop(option.name) for option in options}
            if fields.get("action_mode") is None:  # it then follows from the scenario
                fields.pop("action_mode", None)
            return command(**given, llm=LLMSettings(**fields))

        own = [each for each in inspect.signature(command, eval_str=True).parameters.values() if each.name != "llm"]
        with_settings.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        with_settings.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
        return with_settings

    return decorate
