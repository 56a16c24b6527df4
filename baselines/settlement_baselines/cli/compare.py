"""`settlement compare`: arena runs that were played apart, in one table."""

from pathlib import Path
from typing import Annotated

import typer

from ._common import JsonOption, console, print_json


def command(
    folders: Annotated[
        list[Path], typer.Argument(help="Two or more folders of `settlement arena`. They are only read.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the joined report.")] = Path("runs/compare"),
    as_json: JsonOption = False,
) -> None:
    """Rank the entrants of several arena runs together, if they played the same games."""
    from ..arena import compare
    from ..arena.folder import REPORT_FILE
    from ..arena.report.terminal import print_results

    results = compare(folders, out)
    if as_json:
        print_json(results.model_dump(mode="json"))
    else:
        print_results(results, console())
    console(stderr=True).print(f"Wrote {out / REPORT_FILE}", soft_wrap=True)
