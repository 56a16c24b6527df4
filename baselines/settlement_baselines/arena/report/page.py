"""The HTML report, and the replay pages that it links to."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2

from settlement_env.memory import seldom_collecting
from settlement_env.render import palette
from settlement_env.replay import load_replay
from settlement_env.replay.page import page_bytes
from settlement_env.spaces import PILLARS

from .. import folder as files
from ..results import AnyResults
from ..scoring import FEWEST_SEEDS
from ..summary import counted, main_notes
from ..workers import Submit, here
from . import tables, words
from .drawing import Plot
from .plots import colours


class Pick(NamedTuple):
    """An episode worth watching."""

    label: str
    player: str  # the entrant, or a member of the group
    seed: int
    prosperity: float
    page: str
    seat: int


Picks = dict[tuple[str, str], list[Pick]]  # by entrant and seating


def write_replay_pages(results: AnyResults, folder: files.Folder, submit: Submit = here) -> Picks:
    """A page is several times its replay's size, so only the worst, median and best episodes get one."""
    picks, pages = {}, dict[str, Future[bytes]]()
    for standing in (each for each in results.standings if each.seating in results.plan.main_seatings):
        name, members = standing.entrant, results.plan.members(standing.entrant)
        episodes = [each for each in results.episodes if each.seating == standing.seating]
        own = [(each, who, entry) for each in episodes for who, entry in each.entries.items() if who in members]
        own.sort(key=lambda part: part[-1].measures["prosperity"])
        places = {0: "worst", len(own) - 1: "best"} if members[0] in results.plan.entrants else {}
        places |= {len(own) // 2: "median"} if len(own) != 2 or not places else {}
        chosen = picks[name, standing.seating] = list[Pick]()
        for place, label in sorted(places.items()) if own else ():
            episode, who, entry = own[place]
            page = folder.page(episode.name)
            if episode.name not in pages and folder.has_replay(episode.name) and not page.in_the_way:
                pages[episode.name] = submit(_page_of, folder.replay(episode.name).resolve())
            if episode.name in pages or page.path.exists():
                link = page.path.relative_to(folder.path).as_posix()
                chosen.append(Pick(label, who, episode.seed, entry.measures["prosperity"], link, entry.seats[0]))
    for name, content in pages.items():
        folder.page(name).write(content.result())
    return picks


@seldom_collecting()
def _page_of(replay: Path) -> bytes:
    return page_bytes(load_replay(replay))


def report_page(
    results: AnyResults,
    folder: files.Folder,
    picks: Picks,
    plots: Mapping[str, Plot],
    data: Sequence[str],
    paper: Sequence[str],
    command: str,
) -> str:
    """`data` and `paper` name the files that were written."""
    return (
        _templates()
        .get_template("report.html")
        .render(
            results=results,
            plan=results.plan,
            headline=results.plan.headline,
            notes=main_notes(results),
            colours=colours(results.plan),
            picks=picks,
            plots=plots,
            data=[*data, files.SCENARIO_FILE]
            if results.episodes and (folder.path / files.SCENARIO_FILE).exists()
            else data,
            paper=paper,
            command=command,
            is_a_part=folder.is_a_part,
        )
    )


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
    templates.globals.update(FEWEST_SEEDS=FEWEST_SEEDS, PILLARS=PILLARS, files=files)
    return templates
