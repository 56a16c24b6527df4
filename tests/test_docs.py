import re
import runpy

import pytest
from PIL import Image

import settlement_baselines
import settlement_env
import settlement_wrappers
from tests.helpers import ROOT, run_doc

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BUILD = runpy.run_path(str(ROOT / "docs/templates/build.py"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if "```python" in PAGES[page]], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page):
    if runner := re.search(r"<!-- run by (\S+) -->", PAGES[page]):
        assert page.name in (ROOT / runner[1]).read_text(encoding="utf-8")
    else:
        run_doc(page)


def test_the_generated_pages_are_up_to_date():
    stale = [path.name for path, text in BUILD["pages"]() if PAGES.get(path) != text]
    assert not stale, "run python docs/templates/build.py"


@pytest.mark.parametrize("package", [settlement_env, settlement_wrappers, settlement_baselines])
def test_every_export_is_in_the_api_reference(package):
    listed = {part for *_, names in BUILD["public_names"]() for name in names for part in name.split(".")}
    assert set(package.__all__) <= listed


def test_every_link_between_pages_leads_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.M)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in PAGES[ROOT / "README.md"]] == ["README.md"]


def test_the_quickstart_saves_a_frame_and_greedy_beats_random():
    example = runpy.run_path(str(ROOT / "examples/quickstart.py"))
    assert example["result"].prosperity > example["info"]["settlement_prosperity"]
    assert Image.open("quickstart.png").mode == "RGB"


def test_the_custom_reward_charges_for_illegal_actions():
    assert runpy.run_path(str(ROOT / "examples/custom_reward.py"))["total"] < 0
