import json
import runpy
import sys

import pytest
from PIL import Image

from settlement_baselines import GreedyAgent
from settlement_baselines.cli import main
from settlement_env import load_scenario, play
from tests.architect.briefs import LAKE_BRIEF, LEVEL, SAMPLE
from tests.helpers import ROOT
from tests.llm_server import LLMServer, error

pytestmark = pytest.mark.slow


@pytest.fixture
def architect(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["settlement", "architect", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def test_a_brief_becomes_a_playable_scenario_with_a_picture_and_a_report(architect, tmp_path):
    status, printed, _ = architect(f"{LAKE_BRIEF}, wolves", "--out", "maps/lake.toml")
    report = (tmp_path / "maps/lake.report.txt").read_text(encoding="utf-8")
    assert status == 0 and printed.startswith(report)
    assert "procedural, with no language model" in report
    used, unused = report.split("Required checks")[0].split("\nUsed\n")[1].split("Not used")
    assert '"stone on one side only"' in used and '"wolves"' in unused
    assert "pass  resources_reachable" in report and "no    fair_start" in report
    scenario = load_scenario("maps/lake.toml")
    with Image.open("maps/lake.png") as picture:
        assert picture.width * scenario.height == picture.height * scenario.width
    result = play([GreedyAgent(seat) for seat in range(8)], seed=0, scenario="maps/lake.toml", max_cycles=30)
    assert result.prosperity > scenario.config.base_prosperity


def test_flags_fill_the_structured_fields(architect, tmp_path):
    flags = "--level-type one-room --theme desert --feature well --difficulty Hard --agents 2 --seed 7 --glb --json"
    output = json.loads(architect(*flags.split(), "--constraint", "no_dead_ends")[1])
    level = output["level_data"]
    assert [level[key] for key in ("climate", "difficulty", "num_agents", "seed")] == ["arid", "hard", 2, 7]
    assert [room["buildings"] for room in level["rooms"]] == [["well"]]
    assert "no_dead_ends" in [check["constraint"] for check in output["checks"] if check["required"]]
    assert (tmp_path / output["files"]["scene"]).read_bytes().startswith(b"glTF")


def test_a_difficulty_in_the_brief_counts_unless_a_flag_outranks_it(architect):
    assert json.loads(architect("one easy room", "--json")[1])["level_data"]["difficulty"] == "easy"
    output = json.loads(architect("one easy room", "--difficulty", "hard", "--json")[1])
    assert output["unused"] == [{"asked": "easy", "outcome": "the difficulty is already hard"}]


def test_the_saved_level_lays_out_as_the_same_scenario(architect, tmp_path):
    architect("two rooms", "--out", "first.toml")
    assert architect("--level", "first.level.json", "--out", "second.toml")[0] == 0
    assert (tmp_path / "first.toml").read_bytes() == (tmp_path / "second.toml").read_bytes()


def test_a_level_can_be_restyled_and_a_failed_check_sets_the_status(architect):
    status, printed, errors = architect("winter", "--level", SAMPLE, "--constraint", "no_dead_ends")
    assert (status, errors) == (1, "settlement: the level fails no_dead_ends\n")
    assert "climate frozen" in printed and "FAIL  no_dead_ends" in printed


def test_a_model_on_a_server_designs_and_revises_and_its_words_stay_text(architect):
    report = [{"asked": "a quarry", "used": True, "outcome": "[bold]done\x1b[2J"}]
    with LLMServer(json.dumps({"rooms": [{"id": "a"}, {"id": "b"}]}), json.dumps(LEVEL | {"report": report})) as server:
        status, printed, errors = architect("a quarry", "--model", "tiny", "--base-url", server.url)
    assert status == 0 and [request["model"] for request in server.requests] == ["tiny"] * 2
    assert "the model tiny; attempts: 2" in printed and "[bold]done [2J" in printed
    assert "Attempt 2. Revising: connected failed" in errors


def test_a_server_that_refuses_leaves_no_files(architect, tmp_path):
    with LLMServer(then=error(404, "There is no such model.")) as server:
        status, _, errors = architect("a quarry", "--model", "tiny", "--base-url", server.url)
    assert status == 1 and "There is no such model" in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "describe the level"),
        (["a lake", "--out", "lake.png"], "must name a .toml file"),
        (["a lake", "--constraint", "pretty"], "unknown constraint 'pretty'"),
        (["a lake", "--agents", "0"], "num_agents"),
        (["a lake", "--temperature", "1"], "need --model"),
        (["--level", "lost.json"], "lost.json"),
        (["--level", ROOT / "tests/samples/scenario-v1.toml"], "neither JSON nor a Python literal"),
        (["--level", SAMPLE, "--genre", "noir"], "cannot be used with --level"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arguments, cause, architect, tmp_path):
    status, printed, errors = architect(*arguments)
    assert (status, printed, errors.count("\n")) == (1, "", 1) and cause in errors
    assert not list(tmp_path.iterdir())


def test_planners_score_less_as_levels_get_harder(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["level_difficulty.py", "12"])
    gaps = runpy.run_path(str(ROOT / "examples/level_difficulty.py"))["gaps"]
    assert len(gaps) == 2 and all(gap.above(0) for gap in gaps.values())
