import json
import sys

import pytest
from PIL import Image

from settlement_baselines.cli import main
from tests.replay.episodes import record_story, rewrite


@pytest.fixture
def view(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    record_story(tmp_path / "story.replay")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["settlement", "view", *arguments])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code or 0, *capsys.readouterr()

    return run


def test_view_writes_a_page_beside_the_replay(view, tmp_path):
    status, out, _ = view("story.replay")
    assert status == 0 and "Wrote story.html" in out and "Verified" not in out
    assert (tmp_path / "story.html").read_text(encoding="utf-8").startswith("<!doctype html>")


def test_view_verifies_and_exports_a_gif(view):
    status, out, _ = view("story.replay", "--verify", "--gif", "out/a.gif", "--every", "2", "--json")
    facts = json.loads(out)
    assert (status, facts["turns"], facts["verified"]) == (0, 4, True)
    with Image.open(facts["gif"]) as film:
        assert film.n_frames == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.replay"], "there is no replay file"),
        (["story.replay", "--verify"], "differs from its re-simulation at turn 1"),
        (["story.replay", "--out", "./story.replay"], "different files"),
        (["story.replay", "--gif", "a.gif", "--follow", "9"], "no seat 9"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(view, tmp_path, arguments, cause):
    before = rewrite(tmp_path / "story.replay", lambda lines: lines[2].update(prosperity=1)).read_bytes()
    status, out, error = view(*arguments)
    assert status == 1 and not out and cause in error and error.count("\n") == 1
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
