"""A run's results as files, for people and for programs."""

from ..folder import REPORT_FILE, Folder
from ..results import RESULTS_FILE, Results
from .page import report_page, write_replay_pages
from .sheets import sheets


def write_report(results: Results, folder: Folder) -> None:
    folder.write(RESULTS_FILE, results.model_dump_json() + "\n")
    for name, sheet in sheets(results).items():
        folder.write(name, sheet)
    folder.write(REPORT_FILE, report_page(results, write_replay_pages(results, folder)))
