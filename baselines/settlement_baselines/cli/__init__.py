"""The `settlement` command. Each public file here is a subcommand, and imports what is slow only when it runs."""

import importlib
import io
import logging
import pkgutil
import sys

import typer

from settlement_env import StopRun

from ._common import printable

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


class _Warnings(logging.Handler):
    """What the library logs may quote a server."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(self.format(record)), file=sys.stderr)


def main() -> None:
    """Run the command, and report a user's mistake in one line."""
    logging.lastResort = _Warnings(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does with what it cannot encode
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code)
    except MemoryError as error:
        _fail(f"out of memory: {str(error) or 'use a smaller map, or fewer agents, turns or worlds'}", 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except (ValueError, StopRun) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    if message:
        print(f"settlement: {' '.join(printable(message).split())}", file=sys.stderr)
    sys.exit(status)
