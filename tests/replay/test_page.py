"""The page, in headless Chromium."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from settlement_env.replay import load_replay, write_page
from tests.helpers import ROOT, building, deposit
from tests.replay.episodes import MARKUP, record_random, record_story, rewrite

pytestmark = pytest.mark.slow
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=30_000)  # for busy machines

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        )


@pytest.fixture
def view(browser):
    """Opens a replay's page, offline. The test fails if the page reports an error or asks for anything."""
    context, complaints = browser.new_context(offline=True, viewport={"width": 1280, "height": 720}), []

    def view(replay):
        page, address = context.new_page(), write_page(replay, replay.with_suffix(".html")).as_uri()
        page.on("pageerror", complaints.append)
        page.on("console", complaints.append)
        page.on("request", lambda request: request.url.startswith((address, "data:")) or complaints.append(request))
        page.goto(address)
        page.wait_for_selector("#feed > *")
        return page

    yield view
    context.close()
    assert not complaints


@pytest.fixture
def story(tmp_path):
    return record_story(tmp_path / "story.replay")


def go_to(page, turn):
    page.fill("#scrub", str(turn))
    expect(page.locator("#turn")).to_have_text(re.compile(rf"^{turn} /"))


def follow(page, seat):
    page.locator(".row").nth(seat).click()
    expect(page.locator("#whose")).to_contain_text(f"agent {seat}")


def picture(page):
    """The map, once the agents have finished sliding."""
    page.mouse.move(0, 0)
    page.wait_for_timeout(250)
    page.evaluate("new Promise(requestAnimationFrame)")
    return np.array(Image.open(io.BytesIO(page.locator("#map").screenshot())))


def goods(page, seat):
    return page.locator(".row").nth(seat).locator(".goods span")


def tip_at(page, x, y):
    page.mouse.move(x, y)
    return page.inner_text("#tip")


def test_scrubbing_either_way_shows_that_turns_inventories_and_events(view, story):
    page = view(story)
    go_to(page, 2)
    expect(goods(page, 0)).to_have_text(["15", "20", "5", "0"])
    expect(page.locator("#feed")).to_contain_text("0 traded 5 wood to 1 for 5 food")
    page.get_by_role("button", name="Alliances").click()
    expect(page.locator("#feed li")).to_have_text([re.compile("became allies")])
    go_to(page, 0)
    expect(goods(page, 0)).to_have_text(["20", "20", "0", "0"])
    expect(page.locator("#feed")).to_have_text("Nothing yet.")


def test_play_runs_to_the_end_and_keys_step(view, story):
    page = view(story)
    page.click("#play")
    expect(page.locator("#turn")).to_have_text("4 / 4")
    expect(page.locator("#play")).to_have_text("Play")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#clock")).to_have_text("Day 1, 09:00")


def test_the_map_pans_and_zooms_about_the_pointer(view, story):
    page = view(story)
    here, there = tip_at(page, 300, 300), tip_at(page, 450, 300)
    page.mouse.move(300, 300)
    page.mouse.wheel(0, -300)
    picture(page)
    assert tip_at(page, 450, 300) != there and tip_at(page, 300, 300) == here
    page.mouse.down()
    page.mouse.move(450, 400)
    page.mouse.up()
    assert tip_at(page, 300, 300) != here and tip_at(page, 450, 400) == here


def test_a_followed_agent_shows_its_prompt_reasoning_outcome_and_allies(view, story):
    page = view(story)
    follow(page, 0)
    go_to(page, 4)
    page.get_by_text("prompt", exact=True).click()
    expect(page.locator("#notes pre:visible")).to_have_text(["prompt 4", MARKUP])
    expect(page.locator("#notes")).to_contain_text("tokens 12")
    expect(page.locator("#agent-facts")).to_contain_text("Allies 1")
    expect(page.locator("#agent-facts .failed")).to_contain_text("no adjacent deposit")


def test_names_and_model_text_stay_text(view, story):
    page = view(rewrite(story, lambda lines: lines[0].update(scenario=MARKUP)))
    follow(page, 0)
    go_to(page, 2)
    for place in ("#title", ".row .name", "#agent-name", "#feed q", "#notes"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    assert page.evaluate("window.ran") is None and not page.locator("img[onerror]").count()


def test_an_agents_own_eyes_show_nothing_beyond_its_sight(view, story, tmp_path):
    beyond = deposit(9, 3, "stone"), building(3, 9, "market")
    pages = [view(story), view(record_story(tmp_path / "more.replay", beyond))]
    for page in pages:
        follow(page, 0)
        go_to(page, 2)
    assert not np.array_equal(*map(picture, pages))
    for page in pages:
        page.check("#own-eyes")
    assert np.array_equal(*map(picture, pages))
    expect(page.locator(".row:visible")).to_have_count(3)
    expect(goods(page, 1)).to_have_text(["5", "0", "20", "0"])
    expect(goods(page, 2)).to_have_text(["?"] * 4)  # in sight, but past trade range
    expect(page.locator("#feed")).not_to_contain_text("specialized")
    go_to(page, 4)
    expect(page.locator(".row:visible")).to_have_count(2)  # night has fallen


def test_the_map_looks_the_same_however_a_turn_was_reached(view, tmp_path):
    path = tmp_path / "game.replay"
    record_random(path, 60, deposit_min=5, deposit_max=30, house_cost=(0, 0))
    page = view(path)
    start = picture(page)
    go_to(page, 60)
    assert not np.array_equal(picture(page), start)
    go_to(page, 0)
    assert np.array_equal(picture(page), start)


def test_a_metropolis_cut_short_opens_and_any_agent_can_be_followed(view, tmp_path):
    path = tmp_path / "game.replay"
    world = record_random(path, 15, scenario="metropolis")
    page = view(path)
    expect(page.locator("#cut-short")).to_be_visible()
    go_to(page, 15)
    expect(page.locator("#prosperity")).to_have_text(f"{world.prosperity:.1f}")
    follow(page, 255)
    expect(page.locator("#agent-facts")).to_contain_text(str(world.positions[255].tolist()))
    expect(goods(page, 255)).to_have_text(list(map(str, world.agents[255].inventory)))


def test_a_tables_own_things_have_icons_and_its_goods_are_counted(view, tmp_path):
    page = view(Path(shutil.copy(ROOT / "tests" / "samples" / "replay-economy-v1.replay", tmp_path)))
    go_to(page, 2)
    icons = [
        page.locator("#legend span", has_text=name).locator("img").get_attribute("src")
        for name in ("clay", "pots", "kiln")
    ]
    assert len(set(icons)) == 3 and all(icon.startswith("data:image/png") for icon in icons)
    expect(page.locator("#roster .goods span")).to_have_text(["2", "0", "0", "0", "8", "1"])
    assert page.locator("#roster .row").evaluate("row => row.scrollHeight <= row.clientHeight")


def test_a_town_shows_its_works_market_enjoyment_and_events(view, tmp_path):
    page = view(Path(shutil.copy(ROOT / "tests" / "samples" / "replay-v2.replay", tmp_path)))
    hall, planks = page.locator(".work").first, page.locator(".shelf", has_text="planks")
    go_to(page, 1)
    expect(hall).to_contain_text("0%")
    expect(planks).to_contain_text("5 at 5.0")
    go_to(page, 2)
    expect(hall).to_contain_text(re.compile("50%.*4/4.*0/4"))
    go_to(page, 7)
    expect(hall).to_contain_text("stands")
    expect(page.locator("#age")).to_have_text("Age 2")
    mean = load_replay(tmp_path / "replay-v2.replay").turns[7].mean_prosperity
    expect(page.locator("#prosperity")).to_have_text(f"{mean:.1f}")
    for words in (
        "0 laid out the hall",
        "1 sold 5 planks for 28 coins",
        "0 delivered 4 planks to the hall",
        "2 reached level 2",
        f"0 called for help at the hall, heard by 1 2 {MARKUP}",
        "The hall stands",
        "1 enjoyed 2 bread",
    ):
        expect(page.locator("#feed li", has_text=words)).to_have_count(1)
    assert page.evaluate("window.ran") is None
    follow(page, 1)
    expect(page.locator("#agent-facts")).to_contain_text("Enjoyment bread 0.33")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("html, aside, .row").evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")
    page.check("#own-eyes")
    expect(page.locator("#market")).to_be_hidden()
