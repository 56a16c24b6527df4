"""A run's results as files, for people and for programs."""

from ..folder import REPORT_FILE, Folder
from ..results import RESULTS_FILE, Overview, Results
from .command import command_of
from .page import overview_page, report_page, write_replay_pages
from .paper import write_paper
from .plots import plots_of
from .sheets import overview_sheets, sheets

__all__ = ["command_of", "write_overview", "write_report"]


def write_report(results: Results, folder: Folder, command: str) -> None:
    folder.write(RESULTS_FILE, results.model_dump_json() + "\n")
    for name, sheet in sheets(results).items():
        folder.write(name, sheet)
    plots, picks = plots_of(results), write_replay_pages(results, folder)
    folder.write(REPORT_FILE, report_page(results, picks, plots, write_paper(results, plots, folder), command))


def write_overview(overview: Overview, folder: Folder, command: str) -> None:
    folder.write(RESULTS_FILE, overview.model_dump_json() + "\n")
    for name, sheet in overview_sheets(overview).items():
        folder.write(name, sheet)
    plots = plots_of(overview)
    folder.write(REPORT_FILE, overview_page(overview, plots, write_paper(overview, plots, folder), command))
