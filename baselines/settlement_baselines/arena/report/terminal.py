"""The results in a terminal."""

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from settlement_env.spaces import PILLARS

from ..plan import OVERALL
from ..results import Overview, Results, plain
from ..summary import headline
from . import tables, words

_ENTRANTS_ACROSS = 4


def print_results(results: Results | Overview, console: Console) -> None:
    if isinstance(results, Results):
        return _print_one(results, console)
    if results.suite:
        return _print_suite(results, console)
    for each in results.scenarios.values():
        _print_one(each, console)
    pairs = tables.differences(results, OVERALL)
    _print({"Score in all the scenarios": tables.by_scenario(results), "Paired differences over all": pairs}, console)


def _print_suite(results: Overview, console: Console) -> None:
    """Only what is over all, with a row for each trial."""
    title = f"{words.suite(tables.plan_of(results))}, with 95% intervals: {words.SCALE}"
    for part in tables.by_scenario(results).turned().split(_ENTRANTS_ACROSS):
        _print({title: part}, console)
    pairs, models = tables.differences(results, OVERALL), tables.models(results)
    _print({"Paired differences over all": pairs, "Language models, in finished episodes": models}, console)
    for note in words.notes_over_all(results):
        console.print(Text(note, "yellow"), soft_wrap=True)


def _print_one(results: Results, console: Console) -> None:
    plan, seating = results.plan, headline(results.plan)
    about = f"{plain(plan.scenario)}, {tables.seeds(results, seating)}, with 95% intervals"
    averaging = tables.averaging(results, seating)
    shown = {
        f"{seating.capitalize()}: {about}\n{averaging}".strip(): tables.standings(
            results, seating, ("score", "prosperity", "survival", "win_rate", "equality")
        ),
        "Pillars, averaged likewise" if averaging else "Pillars": tables.standings(results, seating, PILLARS),
        "Prosperity in each seating": tables.by_seating(results),
        "Conduct, for each agent in an episode": tables.conduct(results),
        "The members of each group": tables.members(results),
        "Paired differences": tables.differences(results, seating),
        "Language models, in finished episodes": tables.models(results),
    }
    _print(shown, console)
    for note in results.notes:
        console.print(Text(note, "yellow"), soft_wrap=True)


def _print(shown: dict[str, tables.Table], console: Console) -> None:
    for title, table in shown.items():
        if table.rows:
            console.print(Text(title, "bold"), _drawn(table, console))


def _drawn(table: tables.Table, console: Console) -> rich.table.Table:
    """Intervals go beside their means if there is room, and else below them."""
    for gap in " \n":
        drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in table.headings:
            drawn.add_column(Text(str(heading)), overflow="fold")
        for row in table.rows:
            drawn.add_row(*(_cell(cell, gap) for cell in row))
        if console.measure(drawn, options=console.options.update_width(10 * console.width)).maximum <= console.width:
            break
    return drawn


def _cell(cell: tables.Cell, gap: str) -> Text:
    if not isinstance(cell, tables.Figure):
        return Text(str(cell))
    return Text.assemble(cell.mean, (cell.spread and gap + cell.spread, "dim"))
