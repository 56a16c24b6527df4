"""The `settlement` command. Each public file here is a subcommand, and imports what is slow only when it runs."""

import importlib
import pkgutil
import sys

import typer

from settlement_env import StopRun

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """Play, train and compare agents in Settlement."""


for _file in pkgutil.iter_modules(__path__):
    if not _file.name.startswith("_"):
        _command = importlib.import_module(f"{__name__}.{_file.name}").command
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_file.name)
        else:
            app.command(_file.name)(_command)


def main() -> None:
    """Run the command, and report a user's mistake in one line."""
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code)
    except (ValueError, OSError, StopRun) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    if message:
        print(f"settlement: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(status)
