import json

import pytest
from PIL import Image

from settlement_env.replay import load_replay, verify
from tests.llm_server import LLMServer, first_valid

SHORT = ("--scenario", "village", "--set", "max_cycles=6")


def test_play_prints_the_scores_and_saves_a_replay_a_page_and_a_gif(settlement, tmp_path):
    status, out, _ = settlement("play", "--set", "max_cycles=6")
    assert status == 0 and "4 of 4 survived" in out
    folder = tmp_path / "runs/play"
    verify(load_replay(folder / "episode.replay"))
    assert Image.open(folder / "episode.gif").n_frames == 7
    assert "<canvas" in (folder / "episode.html").read_text(encoding="utf-8")


def test_the_last_player_fills_the_remaining_seats(settlement):
    _, out, _ = settlement("play", *SHORT, "--players", "idle, Random", "--no-gif", "--json")
    assert [agent["player"] for agent in json.loads(out)["agents"]] == ["idle"] + ["Random"] * 7


def test_a_player_can_come_from_a_module_in_the_current_folder(settlement, tmp_path):
    (tmp_path / "my_bot.py").write_text("import settlement_env\nclass Bot(settlement_env.Agent): pass")
    status, out, _ = settlement("play", *SHORT, "--players", "my_bot:Bot,idle", "--no-gif")
    assert status == 0 and "6 turns were wasted" in out and "does not define act" in " ".join(out.split())


def test_an_episode_can_be_watched(settlement, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert settlement("play", *SHORT, "--watch", "--no-gif")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--players", "gredy"], "did you mean 'greedy'"),
        (["--players", "nowhere:Bot"], "No module named 'nowhere'"),
        (["--players", "idle,idle,idle,idle,idle"], "there are 4 seats"),
        (["--scenario", "vilage"], "did you mean 'village'"),
        (["--scenario", "missing.toml"], "no scenario file missing.toml"),
        (["--set", "max_cycle=3"], "did you mean 'max_cycles'"),
        (["--set", "size"], "FIELD=VALUE"),
        (["--set", "size=5000"], "4096"),
        (["--seed", "-1"], "--seed"),
        (["--sed", "1"], "--seed"),
    ],
)
def test_a_mistake_is_one_line_and_a_failing_status(settlement, tmp_path, arguments, cause):
    status, out, err = settlement("play", *arguments)
    assert status != 0 and out == "" and cause in err and len(err.splitlines()) == 1
    assert not (tmp_path / "runs").exists()


def test_a_model_plays_beside_bots_and_a_stopped_run_resumes_without_paying_again(settlement, tmp_path):
    with LLMServer(then=first_valid) as server:
        mixed = ("play", *SHORT, "--players", "llm:org/model:7b,greedy", "--base-url", server.url, "--no-gif")
        status, _, err = settlement(*mixed, "--max-calls", "4")
        assert status == 1 and len(err.splitlines()) == 1 and (tmp_path / "runs/play/episode.html").exists()
        status, out, _ = settlement(*mixed)
    assert status == 0 and "llm:org/model:7b" in out and len(server.requests) == 6
