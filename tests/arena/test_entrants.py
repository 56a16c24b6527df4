import shlex
from html import unescape
from pathlib import Path

import pytest

from settlement_baselines.arena import Arena, Overview, load_results
from settlement_baselines.arena.lineup import checked_lineup
from settlement_env import StopRun
from settlement_env.replay import load_replay
from settlement_wrappers.llm import LLMSettings
from tests.arena.entrants import TINY, Scripted, named
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid

SAMPLE = ROOT / "tests/samples/entrants-v1.toml"


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, verb in (("a.txt", "wait"), ("b.txt", "move")):
        Path(name).write_text(verb)


def verbs_of(out, episode, label):
    replay = load_replay(out / "replays" / f"{episode.name}.replay")
    return {act.verb for turn in replay.turns for act in turn.acts if replay.header.players[act.seat] == label}


def test_a_file_gives_each_entrant_its_arguments_its_group_and_its_strangers(arena, out):
    results = arena(SAMPLE, seatings="visitor").run(workers=0)
    for label, verb in (("Mine 0", "wait"), ("mine-1", "move")):
        episode = next(each for each in results.episodes if label in each.entries)
        assert sorted(episode.players) == sorted([label, "idle", "hermit"]) and verbs_of(out, episode, label) == {verb}
    assert {each.entrant for each in results.ranked("visitor")} == {"mine", "hermit", "planner", "random"}
    group, *members = (results.standing(name).measures["prosperity"].mean for name in ("mine", "Mine 0", "mine-1"))
    assert group == pytest.approx(sum(members) / 2, abs=1e-5) and load_results(out) == results


@pytest.mark.slow
def test_the_command_in_the_report_plays_the_same_on_workers(settlement, out, tmp_path):
    results = Arena(["greedy", SAMPLE], out, seeds=1, seatings="mixed", **TINY | {"num_agents": 4}).run(workers=0)
    page = (out / "report.html").read_text(encoding="utf-8")
    command = unescape(page.partition('id="command">')[2].partition("<")[0])
    words = shlex.split(command.replace("entrants.toml", str(out / "entrants.toml")))
    status, printed, _ = settlement(*words[1:], "--out", "again", "--workers", "1")
    assert status == 0 and load_results("again") == results and "Mine 0" in printed and "Mine 0" in page


@pytest.mark.parametrize("listed", ["a.txt", "."])
def test_a_replaced_checkpoint_is_refused_and_the_same_one_saved_again_is_not(arena, tmp_path, listed):
    (folder := tmp_path / "model").mkdir()
    (checkpoint := folder / "a.txt").write_text("wait")
    mine = {"mine": {"player": named(Scripted), "arguments": {"checkpoint": checkpoint}, "files": folder / listed}}
    arena(mine, seatings="copies").run(workers=0)
    checkpoint.write_text("wait")
    assert arena(mine, seatings="copies").forecast().episodes == 0
    checkpoint.write_text("move")
    with pytest.raises(ValueError, match="files of mine have changed"):
        arena(mine, seatings="copies").run(workers=0)


def test_a_checkpoint_that_is_replaced_during_a_run_plays_no_more(arena):
    mine = {"mine": {"player": named(Scripted), "arguments": {"checkpoint": "a.txt"}, "files": ["a.txt"]}}
    results = arena(mine, seatings="copies").run(workers=0, on_episode=lambda: Path("a.txt").write_text("move"))
    assert results.standing("mine").seeds == 1 and "not those that the run began with" in results.problems[0].cause


@pytest.mark.parametrize("saved", [lambda text: "\N{BYTE ORDER MARK}" + text, lambda text: text.replace("\n", "\r\n")])
def test_a_file_saved_on_windows_is_the_same(saved):
    Path("saved.toml").write_bytes(saved(SAMPLE.read_text(encoding="utf-8")).encode())
    assert checked_lineup(Path("saved.toml")) == checked_lineup(SAMPLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "name at least one entrant"),
        ("[entrant.a]", "unknown key 'entrant'; did you mean 'entrants'"),
        ("[[entrants]]\nplayer = 'idle'", "a table of its own"),
        ("[entrants.a]\nplayer = idle", "bad.toml: line 2"),
        ("[entrants.a]\ngroup = 'x'", "entrants.a: player: is required"),
        ("[entrants.a]\nplayer = 'idel'", "entrants.a: unknown player 'idel'; did you mean 'idle'"),
        ("[entrants.a]\nplayer = 'idle'\nfile = 'a.txt'", "did you mean 'files'"),
        ("[entrants.a]\nplayer = 'idle'\nfiles = ['c.txt']", "there is no file c.txt"),
        ("[entrants.a]\nplayer = 'idle'\narguments.depth = 2", "unexpected keyword argument 'depth'"),
        ("[entrants.gpt-4.1]\nplayer = 'llm:gpt-4.1'", r'needs quotes, as in \[entrants."gpt-4.1"\]'),
        ("[entrants.qwen3:8b]\nplayer = 'llm:qwen3:8b'", r'needs quotes, as in \[entrants."qwen3:8b"\]'),
        ("[entrants.a]\nplayer = 'idle'\n[entrants.a.arguments]\ndepth = 2", "unexpected keyword argument 'depth'$"),
        ("[entrants.a]\nplayer = 'idle'\ngroup = 'x'", "the group x has one member"),
        ("[entrants.a]\nplayer = 'idle'\nbackground = ['idle']", "background belongs above the first table"),
        ("[entrants.planner]\nplayer = 'idle'", "choose another label"),
        ("background = ['human']\nentrants.a = 'idle'", "human cannot be a stranger"),
        ("background = ['ppo:town']\nentrants.a = 'idle'", "cannot play village"),
        ("format_version = 2", "this Settlement reads 1"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_leaves_no_folder(arena, out, text, cause):
    Path("bad.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        arena(Path("bad.toml"))
    assert not out.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        {"api_key": "hush"},
        {"client": {"api_key": "hush"}},
        {"openai_api_key": "hush"},
        {"servers": [{"apiKey": "hush"}]},
        {"headers": {"X-Api-Key": "hush"}},
        {"hf_token": "hush"},
        {"client_secret": "hush"},
        {"azure_key": "hush0123456789abcdef0123"},
        {"login": "sk-hush0123456789abcdef"},
        {"url": "https://me:hush@example.com"},
    ],
)
def test_a_secret_in_the_arguments_is_refused_and_not_repeated(arguments):
    with pytest.raises(ValueError, match="give the key in the environment") as refusal:
        checked_lineup({"a": {"player": named(Scripted), "arguments": arguments}})
    assert "hush" not in str(refusal.value)


def test_what_only_resembles_a_secret_is_taken():
    arguments = {"obs_key": "observation", "pad_token": "<pad>", "max_tokens": 5, "api_key_env": "MY_KEY"}
    assert (
        checked_lineup({"a": {"player": named(Scripted), "arguments": arguments}}).entrants["a"].arguments == arguments
    )


def test_it_says_when_a_policy_was_trained_on_something_else(arena, out):
    assert Arena(["ppo"], out).warnings == Arena(["ppo"], out, scenario="town").warnings == []
    assert Arena(["ppo"], out, scenario="winter").warnings == ["ppo was not trained on this scenario, but on village."]
    (note,) = (note for note in arena("ppo", seeds=1, seatings="copies").run(workers=0).notes if "trained" in note)
    assert all(field in note for field in TINY)


@pytest.mark.slow
def test_several_scenarios_are_each_their_own_run_and_overall_is_their_mean(out):
    options = {"seeds": 2, "seatings": "copies", "num_agents": 1, "max_cycles": 80}
    overview = Arena(["greedy"], out, scenario=["village", "winter"], **options).run(workers=0)
    assert isinstance(overview, Overview) and overview.complete and load_results(out) == overview
    assert Arena(["greedy"], out / "winter", scenario="winter", **options).forecast().episodes == 0
    scores = [results.standing("greedy").score.mean for results in overview.scenarios.values()]
    assert overview.standing("greedy").score.mean == pytest.approx(sum(scores) / 2, abs=1e-5)
    assert 'href="winter/report.html"' in (out / "report.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="already has"):
        Arena(["greedy"], out, **options)
    with pytest.raises(ValueError, match="holds a run of one scenario"):
        Arena(["greedy"], out / "winter", scenario=["village", "winter"], **options)


@pytest.mark.slow
def test_the_notes_over_several_scenarios_give_the_whole_runs_counts(arena, out):
    with LLMServer(then=lambda request: "No.") as server, pytest.raises(StopRun):
        llm = LLMSettings(base_url=server.url, max_calls=10, retries=0)
        scenarios = ["village", "winter", "barter", "commons"]
        arena("llm:a", scenario=scenarios, seeds=1, seatings="visitor", llm=llm).run(workers=0)
    notes = load_results(out).notes
    assert notes[0].startswith("llm:a stopped with 2 episodes left")
    assert [note for note in notes if "waited" in note] == ["llm:a waited on 8 turns after invalid replies."]
    (spent,) = (note for note in notes if "has used" in note)
    assert "the whole run has used 10 model calls" in spent
    assert any(note.startswith("In every scenario: Too few seeds") for note in notes)


@pytest.mark.slow
def test_a_cap_covers_all_the_scenarios_and_a_labelled_model(arena):
    with LLMServer(then=first_valid) as server:
        for _ in range(2):
            llm = LLMSettings(base_url=server.url, max_calls=6)
            with pytest.raises(StopRun):
                arena({"mine": "llm:a"}, scenario=["village", "winter"], seeds=1, seatings="visitor", llm=llm).run(
                    workers=0
                )
            assert len(server.requests) == 6
