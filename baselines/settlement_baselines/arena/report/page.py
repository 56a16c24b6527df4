"""The HTML report, and the replay pages that it links to."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2

from settlement_env.render import palette
from settlement_env.replay import write_page
from settlement_env.spaces import PILLARS

from .. import folder as files
from ..plan import slug
from ..results import RESULTS_FILE, Overview, Results
from ..scoring import FEWEST_SEEDS
from ..summary import counted, headline
from . import tables, words
from .command import overrides
from .drawing import Plot
from .paper import PAPER
from .plots import colours


class Pick(NamedTuple):
    """An episode worth watching."""

    label: str
    player: str  # the entrant, or a member of the group
    seed: int
    prosperity: float
    link: str


Picks = dict[tuple[str, str], list[Pick]]  # by entrant and seating


def write_replay_pages(results: Results, folder: files.Folder) -> Picks:
    """A page is several times its replay's size, so only the worst, median and best episodes get one."""
    picks, written = {}, set[Path]()
    for standing in results.standings:
        name, members = standing.entrant, results.plan.members(standing.entrant)
        episodes = [each for each in results.episodes if each.seating == standing.seating]
        own = [(each, who, entry) for each in episodes for who, entry in each.entries.items() if who in members]
        own.sort(key=lambda part: part[-1].measures["prosperity"])
        places = {0: "worst", len(own) - 1: "best"} if members[0] in results.plan.entrants else {}
        places |= {len(own) // 2: "median"} if len(own) != 2 or not places else {}
        chosen = picks[name, standing.seating] = list[Pick]()
        for place, label in sorted(places.items()) if own else ():
            episode, who, entry = own[place]
            if (page := folder.page(episode.name)) not in written and folder.has_replay(episode.name):
                write_page(folder.replay(episode.name), page)
            if page.exists():
                written.add(page)
                link = f"{page.relative_to(folder.path).as_posix()}#agent={entry.seats[0]}"
                chosen.append(Pick(label, who, episode.seed, entry.measures["prosperity"], link))
    for episode in results.episodes:  # picked when fewer had finished
        if (page := folder.page(episode.name)) not in written:
            page.unlink(missing_ok=True)
    return picks


def report_page(results: Results, picks: Picks, plots: Mapping[str, Plot], paper: Sequence[str], command: str) -> str:
    return _render(
        "report.html",
        results,
        notes=words.notes(results),
        headline=headline(results.plan),
        modified=overrides(results.plan),
        picks=picks,
        plots=plots,
        paper=paper,
        command=command,
        data_files=(RESULTS_FILE, *files.CSV_FILES),
    )


def overview_page(overview: Overview, plots: Mapping[str, Plot], paper: Sequence[str], command: str) -> str:
    return _render(
        "overview.html",
        overview,
        notes=words.notes_over_all(overview),
        links={name: f"{slug(name)}/{files.REPORT_FILE}" for name in overview.scenarios},
        plots=plots,
        paper=paper,
        command=command,
        data_files=(RESULTS_FILE, files.SUMMARY_FILE, files.DIFFERENCES_FILE),
    )


def _render(template: str, results: Results | Overview, **facts: object) -> str:
    plan = tables.plan_of(results)
    return _templates().get_template(template).render(facts, results=results, plan=plan, colours=colours(plan))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(counted=counted, palette=palette, tables=tables, words=words)
    templates.globals.update(FEWEST_SEEDS=FEWEST_SEEDS, PAPER=PAPER, PILLARS=PILLARS, REPLAYS=files.REPLAYS)
    return templates
