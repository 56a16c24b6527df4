"""A folder of each version: one seed was played and reported, and a run extended to three was killed in mid-episode.

Their pages are left out, for their size.
"""

import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from settlement_baselines import TownPlanner
from settlement_baselines.arena import Arena, compare, load_results
from settlement_wrappers.llm import LLMSettings
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid


@pytest.mark.parametrize("version", [1, 2])
def test_it_opens_and_is_refused_before_any_call_since_its_prompt_is_gone(arena, out, version):
    shutil.copytree(ROOT / f"tests/samples/arena-folder-v{version}", out)
    stored = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert [(model.calls, model.prompt_version) for model in load_results(out).models] == [(4, 1)]
    refusal = "prompt_version was 1, not 3; .* finish it with the release that began it"
    with LLMServer(then=first_valid) as server, pytest.raises(ValueError, match=refusal):
        arena("llm:stand-in", out=out, seeds=3, seatings="visitor", llm=LLMSettings(base_url=server.url)).run(workers=0)
    assert not server.requests and stored == {file: file.read_bytes() for file in stored}


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Samples of whole folders, without their pages and plots, into the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def unpack(name):
        with tarfile.open(ROOT / f"tests/samples/arena-{name}.tar.xz") as archive:
            archive.extractall(filter="data")

    yield unpack
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("sample", "folder"),
    [("several-v2", "several"), ("several-v2", "joined"), ("suite-v2", "suite"), ("models-v3", "models")],
)
def test_a_finished_folder_opens_whole(unpack, sample, folder):
    unpack(sample)
    for file in Path(folder).rglob("results.json"):
        opened, stored = load_results(file), json.loads(file.read_bytes())
        assert opened.complete and opened.model_dump(mode="json", exclude_unset=True).items() >= stored.items()
        assert all(note in " ".join(opened.notes) for each in opened.scenarios.values() for note in each.notes)


def test_a_folder_without_models_is_carried_on_and_its_edited_report_is_kept(arena, unpack):
    unpack("several-v2")
    Path("several/winter/summary.csv").write_text("mine")
    kept = {file: file.stat().st_mtime_ns for file in Path("several").glob("*/episodes/*")}
    options = {"scenario": ["village", "winter"], "seatings": "visitor"}
    entrants = Path("several/village/entrants.toml")
    resumed = arena(entrants, out="several", extend=True, **options).run(workers=0)
    unbroken = arena(entrants, out="unbroken", **options).run(workers=0)
    assert (resumed.standings, resumed.members) == (unbroken.standings, unbroken.members) and resumed.members
    assert len(kept) == 8 and kept == {file: file.stat().st_mtime_ns for file in kept}
    assert zipfile.Path("several/winter/earlier-1.zip", "summary.csv").read_text() == "mine"
    assert load_results("several") == resumed and resumed.version == 3


def test_a_comparison_can_be_joined_again(arena, unpack):
    unpack("several-v2")
    arena("greedy", out="new", scenario=["village", "winter"], seatings="visitor", seeds=1).run(workers=0)
    assert {"mine", "idle", "greedy"} < {each.entrant for each in compare(["joined", "new"], "again").standings}


def test_a_later_version_of_the_towns_planner_is_never_mixed_with_the_first(unpack, undrawn, monkeypatch):
    unpack("suite-v2")
    monkeypatch.setattr(TownPlanner, "version", 9)
    with pytest.raises(ValueError, match=r"planner was version 1, not 9.*finish it with the release that began it"):
        Arena("idle", "suite", suite="standard", seeds=2, extend=True)
    new = Arena("greedy", "new", suite="standard", seeds=1).run(workers=0)
    assert [new.scenarios[trial].plan.versions["planner"] for trial in ("call", "build")] == [9, 1]
    with pytest.raises(ValueError, match="planner is version 1 in the first and 9 in the second"):
        compare(["suite", "new"], "joined")
    assert compare(["suite/build", "new/build"], "joined").complete
