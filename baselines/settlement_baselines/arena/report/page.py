"""The HTML report, and the replay pages that it links to."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2

from settlement_env import load_scenario
from settlement_env.render import palette
from settlement_env.replay import write_page
from settlement_env.scenarios import BUILT_IN
from settlement_wrappers.llm import LLMSettings

from .. import folder as files
from ..plan import COPIES, MAJORITY, MIXED, VISITOR, Plan, checked_seatings, slug
from ..results import RESULTS_FILE, Overview, Results
from ..scoring import FEWEST_SEEDS
from ..summary import counted, headline
from . import plots, tables


class Pick(NamedTuple):
    """An episode worth watching."""

    label: str
    seed: int
    seats: tuple[int, ...]
    prosperity: float
    link: str


def write_replay_pages(results: Results, folder: files.Folder) -> dict[tuple[str, str], list[Pick]]:
    """A page is several times its replay's size, so only the worst, median and best episodes get one.

    Returns them by entrant and seating.
    """
    picks, written = {}, set[Path]()
    for standing in results.standings:
        name, members = standing.entrant, results.plan.members(standing.entrant)
        episodes = [each for each in results.episodes if each.seating == standing.seating]
        own = [(each, entry) for each in episodes for who, entry in each.entries.items() if who in members]
        own.sort(key=lambda pair: pair[1].measures["prosperity"])
        places = {0: "worst", len(own) - 1: "best"} if members[0] in results.plan.entrants else {}
        places |= {len(own) // 2: "median"} if len(own) != 2 or not places else {}
        chosen = picks[name, standing.seating] = list[Pick]()
        for place, label in sorted(places.items()) if own else ():
            episode, entry = own[place]
            link = f"{files.PAGES}/{episode.name}.html"
            if (page := folder.path / link) not in written and folder.has_replay(episode.name):
                write_page(folder.replay(episode.name), page)
            if page.exists():
                written.add(page)
                chosen.append(Pick(label, episode.seed, entry.seats, entry.measures["prosperity"], link))
    for episode in results.episodes:  # picked when fewer had finished
        if (page := folder.path / files.PAGES / f"{episode.name}.html") not in written:
            page.unlink(missing_ok=True)
    return picks


def _render(template: str, **facts: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(facts, counted=counted, palette=palette, tables=tables)


def overview_page(overview: Overview) -> str:
    first = next(iter(overview.scenarios.values()))
    links = {name: f"{slug(name)}/{files.REPORT_FILE}" for name in overview.scenarios}
    return _render("overview.html", results=overview, plan=first.plan, colours=plots.colours(first), links=links)


def report_page(results: Results, picks: dict[tuple[str, str], list[Pick]]) -> str:
    plan = results.plan
    return _render(
        "report.html",
        results=results,
        plan=plan,
        headline=headline(plan),
        lineups={seating: _lineup(plan, seating) for seating in plan.seatings},
        modified=plan.scenario in BUILT_IN and _overrides(plan),
        picks=picks,
        command=shlex.join(_command(plan)),
        data_files=(RESULTS_FILE, *files.CSV_FILES),
        replays=files.REPLAYS,
        fewest_seeds=FEWEST_SEEDS,
        colours=plots.colours(results),
        plots=plots,
    )


def _lineup(plan: Plan, seating: str) -> str:
    founders, strangers = plan.config["num_agents"], plan.strangers(seating)
    bots = ", ".join(f"{count} {name}" for name, count in Counter(strangers).items())
    return {
        COPIES: "The entrant takes every seat.",
        VISITOR: f"The entrant takes one seat, among strangers: {bots}.",
        MAJORITY: f"The entrant takes {founders - len(strangers)} seats, beside strangers: {bots}.",
        MIXED: "All the entrants share one settlement, and are dealt its seats in turn.",
    }[seating]


def _command(plan: Plan) -> Iterator[str]:
    """The words of a command that makes this plan."""
    entrants = ("--entrants", files.ENTRANTS_FILE) if plan.needs_a_file else plan.entrants
    yield from ("settlement", "arena", *entrants, "--seeds", str(plan.seeds))
    if plan.scenario in BUILT_IN and not plan.drawing and None not in (changed := _overrides(plan)).values():
        yield from ("--scenario", plan.scenario)
        for name, value in changed.items():
            yield from ("--set", f"{name}={value}".lower())
    else:
        yield from ("--scenario", files.SCENARIO_FILE)
    usual_seatings = checked_seatings(None, [""] * len(plan.entrants), plan.config["num_agents"])
    options = {
        "first_seed": plan.first_seed or None,
        "seatings": None if plan.seatings == usual_seatings else ",".join(plan.seatings),
        "timeout": plan.timeout,
        **{name: value for name, value in (plan.llm or {}).items() if value != LLMSettings.model_fields[name].default},
    }
    for name, value in options.items():
        if value is not None:
            yield f"--{name.replace('_', '-')}"
            yield from () if value is True else (json.dumps(value) if isinstance(value, dict) else str(value),)


def _overrides(plan: Plan) -> dict[str, object]:
    usual = load_scenario(plan.scenario).config.model_dump(mode="json")
    return {name: value for name, value in plan.config.items() if value != usual.get(name)}
