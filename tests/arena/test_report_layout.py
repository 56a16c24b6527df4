"""The report in Chromium, on made-up figures: on paper, on a phone and in the dark."""

import io
from html import unescape

import numpy as np
import pytest
from PIL import Image

from settlement_baselines.arena.entrants import Entrant
from settlement_baselines.arena.folder import Folder
from settlement_baselines.arena.plan import Plan
from settlement_baselines.arena.report import words, write_report
from settlement_baselines.arena.results import Entry, Played, curve_turns
from settlement_baselines.arena.summary import overview_of, scored
from settlement_env import load_scenario
from settlement_env.runners.conduct import CONDUCT
from settlement_env.spaces import PILLARS

pytestmark = pytest.mark.slow

SMALL, LARGE = (f"llm:meta-llama/Llama-3.1-{size}B-Instruct-Turbo-2024-07-23" for size in (70, 405))
# The two runs of `ippo` are far apart, so its interval is many times the scale.
SCORES = {"planner": 1, SMALL: 0.97, LARGE: 0.68, "a": 0.6, "b": 0.5, "c": 0.45, "i0": 0.9, "i1": -0.1, "random": 0}
SCENARIOS = ("village", "thaw", "haggling", "outpost", "long_drought", "crowded_commons", "strangers", "market_day")
A4, PHONE = 703, 390  # pixels, within the margins
CUT = "tables => tables.filter(each => each.offsetWidth && each.scrollWidth > each.clientWidth).length"


def plan_of(name, seatings, rules="village"):
    return Plan(
        entrants=tuple(SCORES)[1:-1],
        described={member: Entrant(player="idle", group="ippo") for member in ("i0", "i1")},
        scenario=name,
        config=load_scenario(rules).config.model_dump(mode="json"),
        **{"drawing": None, "seeds": 2, "first_seed": 0, "seatings": seatings, "timeout": None, "llm": None},
    )


def made_up(plan, varied):
    """`varied` measures differ from seed to seed, and so have intervals."""

    def entry(episode, name):
        prosperity = 20 + 50 * SCORES[name] + episode.seed
        measures = dict.fromkeys(varied, 1 - episode.seed / 10) | {"prosperity": prosperity}
        curve = [prosperity for _ in curve_turns(plan.config["max_cycles"])]
        counts = {"turns": 1, "illegal_actions": 0, "lost_turns": 0, "first_fault": None}
        return Entry(seats=episode.seats[name], measures=measures, achievements={"trade": 1}, curve=curve, **counts)

    about = ("name", "seating", "seed", "players")
    played = [
        Played(
            **{field: getattr(episode, field) for field in about},
            fingerprints={},
            entries={name: entry(episode, name) for name in episode.seats},
        )
        for episode in plan.episodes
    ]
    return scored(plan, played)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    measures = (*PILLARS, *CONDUCT, "survival", "win_rate", "equality", "strangers_prosperity")
    results = made_up(plan_of("village", ("copies", "visitor")), measures)
    write_report(results, folder := Folder(tmp_path_factory.mktemp("report")), "")
    return folder.path


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    results = overview_of({name: made_up(plan_of(name, ("visitor",)), ()) for name in SCENARIOS})
    write_report(results, folder := Folder(tmp_path_factory.mktemp("overview")), "")
    return folder.path


def test_on_a4_no_column_is_cut_and_every_seatings_differences_are_printed(view, report, overview):
    for folder, tables_of_pairs in ((report, 3), (overview, 1)):
        page = view(folder, A4)
        page.emulate_media(media="print")
        assert page.locator(".scroll").evaluate_all(CUT) == 0
        assert page.locator("th:visible").get_by_text("p", exact=True).count() == tables_of_pairs


def test_on_a_phone_the_bars_are_whole_in_proportion_and_named_in_full(view, report, overview):
    for folder in (overview, report):
        page = view(folder, PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE
        assert page.locator("figure").evaluate_all(CUT) == 0
    bars = [bar.bounding_box() for bar in page.locator("#standings-plot path[style*='opacity: 0.3']:visible").all()]
    assert [bar["width"] / bars[0]["width"] for bar in bars[:3]] == pytest.approx([1, 0.97, 0.68], abs=0.01)
    assert bars[0]["width"] > PHONE / 5 and bars[0]["x"] + bars[0]["width"] < PHONE
    labels = page.locator("#standings-plot text:visible")
    assert all(name in "".join(labels.all_text_contents()) for name in (SMALL, LARGE))
    assert min(label.bounding_box()["height"] for label in labels.all()) > 10


@pytest.mark.parametrize("darkened", ["by the page", "by the browser", "by high contrast"])
def test_in_the_dark_a_plots_text_stands_out(view, report, darkened):
    page = view(report, color_scheme="dark", forced_colors="active" if darkened == "by high contrast" else "none")
    if darkened == "by the browser":
        page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    label = page.locator("#standings-plot text:visible", has_text="planner (anchor)")
    ground, text = np.percentile(Image.open(io.BytesIO(label.screenshot())).convert("L"), (50, 99))
    assert ground < 60 and text > 150


def test_terms_are_defined_no_later_than_the_first_table_or_plot_that_uses_them(view, report):
    page = view(report)
    for term in (*PILLARS, "copies", "visitor"):
        first = page.get_by_text(term.capitalize(), exact=True).first
        assert first.evaluate("element => element.tagName") == "DT", term
    marked = page.locator("#standings tbody th", has_text="anchor").all_inner_texts()
    assert marked == ["planner anchor", "random anchor"]
    assert "ippo 2 runs" in page.inner_text("#conduct") and "i0 in ippo" in page.inner_text("#groups")
    assert "too few seeds or runs" in page.locator("#differences tr", has_text="planner vs ippo").inner_text()


def test_the_method_says_which_intervals_are_students(report, overview):
    for folder in (report, overview):
        assert "a group's are Student's intervals" in unescape((folder / "report.html").read_text(encoding="utf-8"))


def test_the_towns_pillars_and_win_are_its_own():
    village, town = (plan_of(name, ("copies",), name) for name in ("village", "town"))
    assert "comforts" in words.pillars(town)["wealth"] and "comforts" not in words.pillars(village)["wealth"]
    assert (words.last_great_work(town), words.last_great_work(village)) == ("lighthouse", None)


def test_the_overview_has_every_entrants_score_in_every_scenario(view, overview):
    page = view(overview, 1100)
    assert page.locator(".scroll").evaluate_all(CUT) == 0
    assert page.locator("#standings thead th").all_text_contents() == ["Entrant", "Overall", *SCENARIOS]
    assert page.locator("#standings tr", has_text=LARGE).locator("b").all_inner_texts() == ["0.68"] * 9
    assert {*page.locator("#profile-plot text:visible").all_text_contents()} > {"Overall", *SCENARIOS}
    assert page.locator("#profile-plot .wide path[style*='opacity: 0.3']").count() == 6 * 9
    assert page.inner_text(".notes").count("Too few seeds") == 1
