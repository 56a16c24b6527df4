"""No command loses a file, its own or anybody else's."""

import errno
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from settlement_baselines.cli._episodes import Episodes
from settlement_env.output import LEDGER, Output
from settlement_env.replay import load_replay
from tests.helpers import ROOT
from tests.llm_server import LLMServer

pytestmark = pytest.mark.slow

PLAY = ("play", "--players", "idle", "--set", "size=32", "--set", "max_cycles=2")
VIEW = ("view", str(ROOT / "tests/samples/replay-v1.replay"), "--out", "a.html")
ARCHITECT = ("architect", "one room", "--glb")
BALANCE = ("bench", "balance", "--only", "village", "--seeds", "2", "--set", "max_cycles=2", "--plot", "a.png")
WRITTEN = {
    (*PLAY, "--out", "."): ("episode.replay", "episode.html", "episode.gif"),
    (*VIEW, "--gif", "a.gif", "--until", "1"): ("a.html", "a.gif"),
    ARCHITECT: ("level.toml", "level.png", "level.level.json", "level.report.txt", "level.glb"),
    BALANCE: ("a.png",),
}


def files(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def seeds(folder):
    return {path.stem: load_replay(path).header.seed for path in Path(folder).glob("*.replay")}


@pytest.mark.parametrize("command", WRITTEN, ids=lambda command: command[0])
def test_a_command_replaces_its_own_files_and_no_others(settlement, command):
    def refuses(name):
        before = files()
        status, out, error = settlement(*command)
        return (status, out, error.count("\n"), files()) == (1, "", 1, before) and f"{name} is in the way" in error

    for name in WRITTEN[command]:
        Path(name).write_bytes(b"mine")
        assert refuses(name)
        Path(name).unlink()
    assert settlement(*command)[0] == 0 and set(files()) == set(WRITTEN[command])
    for name in WRITTEN[command]:
        made = Path(name).read_bytes()
        Path(name).write_bytes(made + b" ")
        assert refuses(name)
        Path(name).write_bytes(made)
    assert settlement(*command)[0] == 0


def test_a_file_that_no_ledger_lists_is_kept(settlement):
    settlement(*VIEW)
    Path(LEDGER).unlink()
    assert "a.html is in the way" in settlement(*VIEW)[2]


def test_a_file_that_is_written_in_pieces_is_whole_or_as_it_was(tmp_path):
    output = Output(tmp_path / "a.csv", "events")
    with output.open() as file:
        file.writelines([b"one", b"two"])
    with pytest.raises(KeyError), output.open() as file:
        file.write(b"three")
        raise KeyError
    assert output.ours and files(tmp_path) == {"a.csv": b"onetwo"} and not list(tmp_path.glob("*.part"))


@pytest.mark.parametrize("command", [PLAY, ("arena", "idle")], ids=lambda command: command[0])
def test_a_filesystem_without_locks_is_named_as_the_cause(settlement, monkeypatch, command):
    def flock(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr("fcntl.flock", flock)
    status, _, error = settlement(*command)
    assert status == 1 and f"the filesystem of runs/{command[0]} has no file locks" in error


def test_a_version_1_ledger_is_read(tmp_path):
    for name, sample in ((LEDGER, "ledger-v1.jsonl"), ("level.toml", "scenario-v1.toml")):
        shutil.copy(ROOT / "tests/samples" / sample, tmp_path / name)
    assert Output(tmp_path / "level.toml", "scenario").ours
    assert not Output(tmp_path / "level.toml", "page").ours


def test_no_model_is_paid_for_a_level_that_cannot_be_saved(settlement):
    Path("level.toml").write_text("size = 20")
    with LLMServer() as server:
        assert "level.toml is in the way" in settlement(*ARCHITECT, "--model", "tiny", "--base-url", server.url)[2]
    assert not server.requests


def test_an_edited_level_is_laid_out_again_and_left_as_it_is(settlement):
    settlement(*ARCHITECT)
    level, before = Path("level.level.json"), files()
    level.write_text(edited := json.dumps(json.loads(level.read_text()) | {"climate": "arid"}))
    assert settlement("architect", "--level", level.name)[0] == 0
    assert files()["level.toml"] != before["level.toml"]
    assert "level.level.json is in the way" in settlement("architect", "--level", level.name, "--seed", "5")[2]
    assert level.read_text() == edited


def test_a_page_may_go_to_an_empty_file_or_a_pipe(settlement):
    Path("a.html").touch()
    assert settlement(*VIEW)[0] == 0 and Path("a.html").stat().st_size
    os.mkfifo("pipe")
    with subprocess.Popen(["cmp", "pipe", "a.html"]) as reader:
        assert settlement(*VIEW, "--out", "pipe")[0] == 0
    assert reader.returncode == 0 and Path("pipe").is_fifo()


def test_a_seed_loop_keeps_every_episode_under_the_name_that_it_printed(settlement):
    printed = [json.loads(settlement(*PLAY, "--seed", seed, "--json")[1])["files"] for seed in "012"]
    assert [load_replay(each["replay"]).header.seed for each in printed] == [0, 1, 2]
    assert seeds("runs/play") == {"episode-1": 0, "episode-2": 1, "episode-3": 2, "episode": 2}
    assert settlement("view", "runs/play/episode.replay")[0] == 0


def test_a_named_folder_has_the_latest_episode_under_the_usual_names(settlement):
    settlement(*PLAY, "--out", "x")
    first = files("x")
    printed = json.loads(settlement(*PLAY, "--out", "x", "--seed", "1", "--no-gif", "--json")[1])
    assert printed["files"] == {"replay": "x/episode.replay", "html": "x/episode.html"}
    assert seeds("x") == {"episode-1": 0, "episode": 1} and "episode.gif" not in files("x")
    assert all(files("x")[name.replace(".", "-1.")] == content for name, content in first.items())


@pytest.mark.parametrize("numbered", [True, False])
def test_runs_that_overlap_share_no_file(tmp_path, numbered):
    with Episodes(tmp_path, numbered=numbered).new(gif=False) as slow:
        with Episodes(tmp_path, numbered=numbered).new(gif=False) as quick:
            for file in quick.values():
                file.write(b"quick")
        for file in slow.values():
            file.write(b"slow")
    assert {path.read_bytes() for path in tmp_path.glob("*.replay")} == {b"quick", b"slow"}
    assert files(tmp_path)["episode.replay"] == files(tmp_path)["episode.html"] == b"slow"


@pytest.mark.parametrize(("command", "name"), [(PLAY, "runs/play/episode-2.replay"), (VIEW, "a.html")])
def test_a_write_that_fails_names_its_file_and_loses_nothing(settlement, tmp_path, command, name):
    settlement(*command)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}
    run = subprocess.run(
        [sys.executable, "-m", "settlement_baselines.cli", *command],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (run.returncode, run.stderr) == (1, f"settlement: {name}: File too large\n")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert not list(tmp_path.rglob("*.part"))
