"""A run's results as files, for people and for programs."""

from ..folder import REPORT_FILE, Folder
from ..results import RESULTS_FILE, Overview, Results
from .page import overview_page, report_page, write_replay_pages
from .sheets import overview_sheets, sheets


def write_report(results: Results, folder: Folder) -> None:
    folder.write(RESULTS_FILE, results.model_dump_json() + "\n")
    for name, sheet in sheets(results).items():
        folder.write(name, sheet)
    folder.write(REPORT_FILE, report_page(results, write_replay_pages(results, folder)))


def write_overview(overview: Overview, folder: Folder) -> None:
    folder.write(RESULTS_FILE, overview.model_dump_json() + "\n")
    for name, sheet in overview_sheets(overview).items():
        folder.write(name, sheet)
    folder.write(REPORT_FILE, overview_page(overview))
