import csv
import io
import shlex
import shutil
from html.parser import HTMLParser

import pytest
from rich.console import Console

from settlement_baselines.arena import Arena, load_results
from settlement_baselines.arena.report.sheets import sheets
from settlement_baselines.arena.report.terminal import print_results
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.arena.entrants import TINY, Raises, Unbuildable, named
from tests.llm_server import LLMServer, first_valid

pytestmark = pytest.mark.slow

MODEL = 'llm:<img src=x>"[red]$a^$模'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    with LLMServer(then=first_valid) as server:
        llm = LLMSettings(base_url=server.url, reply_format="menu")
        Arena([MODEL, named(Raises)], out, seeds=4, seatings="visitor,mixed", llm=llm, **TINY).run(workers=0)
    return out


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def test_the_report_holds_its_plots_and_links_only_to_files_in_its_folder(folder):
    page = Page(folder / "report.html")
    assert page.tags.count("svg") == 4
    assert all((folder / link).is_file() for link in page.links)
    assert {link for link in page.links if link.startswith("pages/")} == {
        f"pages/{file.name}" for file in (folder / "pages").iterdir()
    }
    assert 0 < len(list((folder / "pages").iterdir())) < len(list((folder / "replays").iterdir()))


def test_names_and_errors_stay_text_in_the_page_and_its_plots(folder):
    page = Page(folder / "report.html")
    assert not {"script", "img"} & set(page.tags)
    assert MODEL in page.texts and any("<script>alert(1)</script>" in text for text in page.texts)


def test_names_and_errors_stay_text_in_the_terminal(folder):
    console = Console(file=io.StringIO(), width=200)  # which would obey markup
    print_results(load_results(folder), console)
    printed = console.file.getvalue()
    assert printed.count(MODEL) > 3 and r"[red]$x^$\x1b[2J" in printed and "\x1b" not in printed


def test_text_that_begins_as_a_formula_stays_text_in_csv(folder):
    results = load_results(folder)
    results.episodes[0].entries["=cmd|calc"] = results.episodes[0].entries.pop(MODEL)
    assert rows(sheets(results)["episodes.csv"])[0]["entrant"] == "'=cmd|calc"


def test_the_sheets_agree_with_the_results(folder):
    results = load_results(folder)
    summary, episodes, pairs = (
        rows((folder / f"{name}.csv").read_bytes()) for name in ("summary", "episodes", "differences")
    )
    wanted = {"entrant": MODEL, "seating": "visitor"}
    (row,) = (row for row in summary if (wanted | {"measure": "prosperity"}).items() <= row.items())
    by_seed = [float(row["prosperity"]) for row in episodes if wanted.items() <= row.items()]
    assert float(row["mean"]) == results.standing(MODEL, "visitor").measures["prosperity"].mean
    assert float(row["mean"]) == pytest.approx(sum(by_seed) / 4)
    assert [float(row["mean"]) for row in pairs] == [each.difference.mean for each in results.differences]


def test_the_command_in_the_report_is_the_runs_own(folder, settlement):
    (command,) = (text for text in Page(folder / "report.html").texts if text.startswith("settlement arena"))
    status, _, notes = settlement(*shlex.split(command)[1:], "--out", str(folder), "--dry-run")
    assert status == 0 and "Episodes to play: 0, and 20 already saved" in notes


def test_a_capped_run_shows_its_common_seeds_and_warnings_everywhere_and_heals_its_pages(out):
    def run():
        with LLMServer(then=first_valid) as server, pytest.raises(StopRun):
            llm = LLMSettings(base_url=server.url, max_calls=4, concurrency=1)
            Arena("llm:a", out, seeds=3, seatings="visitor", llm=llm, **TINY).run(workers=0)
        return {file: file.read_bytes() for file in out.rglob("*.html")}

    pages = run()
    console = Console(file=io.StringIO(), width=200)
    print_results(load_results(out), console)
    for shown in (console.file.getvalue(), "".join(Page(out / "report.html").texts)):
        assert "Visitor (1 of 3 seeds)" in shown and shown.count("context is too small") == 1
        assert "Turns lost to a failed prompt" in shown
    for sheet in ("summary.csv", "differences.csv"):
        assert {row["seeds"] for row in rows((out / sheet).read_bytes())} == {"1"}
    for file in (*pages, *out.glob("replays/*")):
        file.write_bytes(file.read_bytes()[:1000])
    assert run() == pages


def test_a_run_in_which_nothing_finished_still_says_why(out):
    Arena([named(Unbuildable), "idle"], out, seeds=1, seatings="mixed", **TINY).run(workers=0)
    assert any("The mixed seating failed in 1 episode" in text for text in Page(out / "report.html").texts)


def test_in_a_browser_the_report_needs_no_network_fits_a_phone_and_leads_to_a_replay(folder):
    sync_api = pytest.importorskip("playwright.sync_api")
    from tests.replay.test_page import QUIET

    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        page = playwright.chromium.launch(executable_path=chromium, args=arguments).new_page(offline=True)
        asked, complaints = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((folder / "report.html").as_uri())
        assert len(asked) == 1 and not complaints
        assert MODEL in page.inner_text("h1") and MODEL in page.text_content("#standings svg")
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 400
        page.set_viewport_size({"width": 1280, "height": 720})
        page.locator("#replays tr", has_text=MODEL).get_by_role("link").first.click()
        sync_api.expect(page.locator("body")).to_contain_text(MODEL, timeout=30_000)
        assert "/pages/" in page.url
