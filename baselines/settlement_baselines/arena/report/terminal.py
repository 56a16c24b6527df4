"""The results in a terminal."""

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from settlement_env.spaces import PILLARS

from ..results import Results, plain
from ..summary import headline
from . import tables


def print_results(results: Results, console: Console) -> None:
    plan, seating = results.plan, headline(results.plan)
    about = f"{plain(plan.scenario)}, {tables.seeds(results, seating)}, with 95% intervals"
    averaging = tables.averaging(results, seating)
    shown = {
        f"{seating.capitalize()}: {about}\n{averaging}".strip(): tables.standings(
            results, seating, ("score", "prosperity", "survival", "win_rate", "equality")
        ),
        "Pillars, averaged likewise" if averaging else "Pillars": tables.standings(results, seating, PILLARS),
        "Prosperity in each seating": tables.by_seating(results),
        "Paired differences": tables.differences(results, seating),
        "Language models, in finished episodes": tables.models(results),
    }
    for title, table in shown.items():
        if table.rows:
            console.print(Text(title, "bold"), _drawn(table, console))
    for note in results.notes:
        console.print(Text(note, "yellow"), soft_wrap=True)


def _drawn(table: tables.Table, console: Console) -> rich.table.Table:
    """Intervals go beside their means if there is room, and else below them."""
    for gap in " \n":
        drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in table.headings:
            drawn.add_column(Text(heading), overflow="fold")
        for row in table.rows:
            drawn.add_row(*(_cell(cell, gap) for cell in row))
        if console.measure(drawn, options=console.options.update_width(10 * console.width)).maximum <= console.width:
            break
    return drawn


def _cell(cell: str | tables.Figure, gap: str) -> Text:
    if isinstance(cell, str):
        return Text(cell)
    return Text.assemble(cell.mean, (cell.spread and gap + cell.spread, "dim"))
