"""What the subcommands share: options, and where output goes."""

import json
import tomllib
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

ScenarioOption = Annotated[str, typer.Option(help="A built-in scenario's name, or a scenario file.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Override a config field. May be repeated.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]


def console(*, stderr: bool = False) -> Console:
    """Results go to standard output, and all else to standard error. No markup, so that names stay text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def progress() -> Progress:
    notes = console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal)


def print_json(results: Any) -> None:
    print(json.dumps(results, indent=2))


def overrides(settings: list[str] | None) -> dict[str, Any]:
    """The values of `--set`, each written as in a scenario file."""
    fields: dict[str, Any] = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        try:
            fields |= tomllib.loads(f"{name}={value}".lower())
        except tomllib.TOMLDecodeError:
            raise ValueError(f"--set takes FIELD=VALUE, such as max_cycles=48, not {setting!r}") from None
    return fields
