import gzip
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import product
from pathlib import Path

import pytest

from settlement_baselines import GreedyAgent, PlannerAgent
from settlement_baselines.arena import Arena, load_results, run
from settlement_baselines.arena.entrants import player_of
from settlement_baselines.human import HumanAgent
from settlement_baselines.ppo import PPOAgent
from settlement_env import StopRun, load_scenario, play
from settlement_env.replay import load_replay, verify
from tests.arena.entrants import TINY, FailsInSeatOne, Hangs, Quits, Raises, Unbuildable, named
from tests.helpers import ROOT, agent, drawn_scenario

SAMPLE = ROOT / "tests/samples/arena-results-v1.json"


def test_an_episodes_figures_are_those_of_playing_it_by_hand(arena, out):
    results = arena("greedy", seatings="visitor", max_cycles=30).run(workers=0)
    episode = next(each for each in results.episodes if each.name == "greedy-visitor-1")
    agents = [PlannerAgent(0), GreedyAgent(1), player_of("selfish")(2)]
    by_hand = play(agents, seed=1, scenario="village", **TINY | {"max_cycles": 30})
    entry, (first, own, last) = episode.entries["greedy"], by_hand.agents
    expected = own.pillars | {
        "prosperity": own.prosperity,
        "settlement_prosperity": by_hand.prosperity,
        "strangers_prosperity": (first.prosperity + last.prosperity) / 2,
    }
    assert {name: entry.measures[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert own.achievements and tuple(name for name, rate in entry.achievements.items() if rate) == own.achievements
    assert entry.curve[-1] == pytest.approx(own.prosperity, abs=0.01) and entry.turns == 30
    assert results.complete and results == load_results(out)
    verify(out / "replays/greedy-visitor-1.replay")
    assert load_replay(out / "replays/greedy-visitor-1.replay").header.players == ["planner", "greedy", "selfish"]


def test_a_standings_conduct_is_the_mean_of_its_episodes_counts(arena):
    results = arena("planner", scenario="barter", seatings="copies", size=64, num_agents=8, max_cycles=72).run(
        workers=0
    )
    gave = [each.entries["planner"].measures["gave"] for each in results.episodes if "planner" in each.entries]
    assert results.standing("planner").measures["gave"].mean == pytest.approx(sum(gave) / len(gave))
    assert min(gave) > 1


def test_the_town_has_its_own_strangers_and_is_scored_over_time(arena, out):
    results = arena("survivor", scenario="town", seatings="visitor", seeds=1, size=32, max_cycles=30).run(workers=0)
    episode = next(each for each in results.episodes if each.name == "survivor-visitor-0")
    assert sorted(episode.players) == ["free_rider", "planner", "survivor"]
    agents = [player_of(name)(seat) for seat, name in enumerate(episode.players)]
    by_hand = play(agents, seed=0, scenario="town", size=32, max_cycles=30).agents[episode.players.index("survivor")]
    assert episode.entries["survivor"].measures["prosperity"] == pytest.approx(by_hand.prosperity, abs=1e-5)
    verify(out / "replays/survivor-visitor-0.replay")


def test_an_episode_that_ends_early_keeps_its_last_figures(arena):
    results = arena("idle", seatings="copies", seeds=1, thirst_hours=2, max_cycles=24).run(workers=0)
    entry = results.episodes[0].entries["idle"]
    assert entry.measures["survival"] == entry.measures["equality"] == entry.curve[-1] == 0 < entry.curve[0]
    assert len(entry.curve) == 25 and entry.turns < 24


def test_a_second_run_plays_only_what_is_missing_or_damaged(arena, out):
    arena("idle").run(workers=0)
    before, played = (out / "results.json").read_bytes(), []
    (out / "episodes/idle-copies-0.json").write_text('{"name": "idle-co')
    (out / "episodes/random-visitor-1.json").unlink()
    (out / "replays/planner-majority-1.replay").unlink()
    assert arena("Idle").forecast()[:2] == (3, 15)
    arena("idle").run(workers=0, on_episode=partial(played.append, 1))
    assert len(played) == 3 and (out / "results.json").read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:-60] + bytes(60)],
    ids=["empty", "cut off", "zeroed"],
)
def test_a_damaged_episode_or_replay_is_made_again(arena, out, damage):
    def saved():
        return {file: file.read_bytes() for file in out.rglob("[!.]*") if file.is_file()}

    arena("idle", seeds=1, seatings="copies").run(workers=0)
    before = saved()
    for pattern in ("replays/*", "episodes/*"):
        for file in out.glob(pattern):
            file.write_bytes(damage(before[file]))
        arena("idle", seeds=1, seatings="copies").run(workers=0)
        assert saved() == before, pattern


def test_a_deleted_or_empty_file_is_made_again(arena, out):
    def saved():
        return {file: file.read_bytes() for file in out.glob("[!.]*.*")}

    arena("idle", seeds=1, seatings="copies").run(workers=0)
    before = saved()
    for file, lose in product(before, (Path.unlink, partial(Path.write_bytes, data=b""))):
        lose(file)
        arena("idle", seeds=1, seatings="copies").run(workers=0)
        assert saved() == before, file.name


def test_a_replay_that_was_closed_before_the_end_is_made_again(arena, out):
    arena("idle", seeds=1, seatings="copies").run(workers=0)
    replay = out / "replays/idle-copies-0.replay"
    replay.write_bytes(gzip.compress(b"".join(gzip.decompress(replay.read_bytes()).splitlines(keepends=True)[:-1])))
    arena("idle", seeds=1, seatings="copies").run(workers=0)
    assert load_replay(replay).complete


@pytest.mark.parametrize(
    ("entrants", "options", "cause"),
    [
        (["greedy"], {}, r'entrants was \["idle"\], not \["greedy"\]'),
        (["idle"], {"seeds": 2}, "seeds was 1, not 2; add --extend"),
        (["idle"], {"seeds": 2, "extend": True, "first_seed": 1}, "first_seed was 0, not 1"),
        (["idle"], {"max_cycles": 5}, "max_cycles was 4, not 5"),
        (["idle"], {"seatings": "visitor"}, "seatings was"),
        (["idle"], {"timeout": 5}, "timeout was null"),
    ],
)
def test_a_different_command_on_the_same_folder_is_refused(arena, entrants, options, cause):
    usual = {"seeds": 1, "seatings": "copies"}
    arena("idle", **usual).run(workers=0)
    with pytest.raises(ValueError, match=f"holds a different run: .*{cause}"):
        arena(*entrants, **usual | options)


def test_a_redrawn_map_is_a_different_command(out, arena):
    Arena("idle", out, scenario=drawn_scenario(agent(1, 1), max_cycles=2), seeds=1).run(workers=0)
    assert load_scenario(out / "scenario.toml").founders[0].position == (1, 1)
    with pytest.raises(ValueError, match="drawing was"):
        Arena("idle", out, scenario=drawn_scenario(agent(2, 1), max_cycles=2), seeds=1)


def test_extending_a_run_gives_what_a_longer_run_gives(arena, tmp_path):
    arena("idle", seeds=1).run(workers=0)
    longer = arena("idle", extend=True)
    assert longer.forecast()[:2] == (9, 9)
    assert longer.run(workers=0) == arena("idle", out=tmp_path / "other").run(workers=0)


def test_a_broken_entrant_may_be_mended_but_one_with_results_may_not_change(arena, tmp_path, monkeypatch):
    def play_as(body):
        (tmp_path / "mine.py").write_text(f"import settlement_baselines\nclass Mine(settlement_baselines.{body}")
        monkeypatch.delitem(sys.modules, "mine", raising=False)
        return arena("mine:Mine", seatings="copies").run(workers=0)

    monkeypatch.syspath_prepend(tmp_path)
    assert not play_as("IdleAgent): __init__ = None").complete
    assert play_as("IdleAgent): pass").complete
    with pytest.raises(ValueError, match="the code, weights or files of mine:Mine have changed"):
        play_as("RandomAgent): pass")
    del sys.modules["mine"]


def test_files_that_are_not_the_arenas_are_never_overwritten(arena, out):
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    arena("idle")
    (out / "results.json").write_text("mine")
    with pytest.raises(ValueError, match=r"already has results\.json"):
        arena("idle")


@pytest.mark.parametrize("name", ["results.json", "report.html", "summary.csv", "accounts.json", "plan.json"])
def test_nor_is_a_file_that_was_put_in_its_folder_later(arena, out, name):
    arena("idle", seeds=1, seatings="copies").run(workers=0)
    foreign = (ROOT / "tests/samples/run-v1/results.json").read_bytes()
    (out / name).write_bytes(foreign)
    with pytest.raises(ValueError, match=name):
        arena("idle", seeds=1, seatings="copies").run(workers=0)
    assert (out / name).read_bytes() == foreign


@pytest.mark.parametrize("scenario", ["village", ["village"]])
@pytest.mark.parametrize("name", ["results.json", "report.html", "summary.csv", "differences.csv"])
def test_nor_is_one_of_its_own_that_was_edited(arena, out, name, scenario):
    options = {"seeds": 1, "seatings": "copies", "scenario": scenario}
    arena("idle", **options).run(workers=0)
    (out / name).write_bytes(edited := (out / name).read_bytes() + b" ")
    with pytest.raises(ValueError, match=f"{name} is in the way"):
        arena("idle", **options)
    assert (out / name).read_bytes() == edited


def test_other_scenarios_do_not_replace_a_folders_results_and_more_need_extend(arena, out):
    options = {"seeds": 1, "seatings": "copies"}
    first = arena("idle", scenario=["village"], **options).run(workers=0)
    for others, advice in ((["winter"], "choose another"), (["village", "winter"], "add --extend")):
        with pytest.raises(ValueError, match=f"its scenarios are village; {advice}"):
            arena("idle", scenario=others, **options)
    assert load_results(out) == first
    more = arena("idle", scenario=["winter", "village"], extend=True, **options).run(workers=0)
    assert more.scenarios["village"] == first.scenarios["village"] and load_results(out) == more


def test_nor_one_that_appears_while_it_plays_nor_an_edited_scenario(arena, out):
    def write():
        for name in ("report.html", "scenario.toml"):
            (out / name).write_text("mine")

    with pytest.raises(ValueError, match=r"report\.html is in the way"):
        arena("idle", seeds=1, seatings="copies").run(workers=0, on_episode=write)
    (out / "report.html").rename(out / "mine.html")
    assert arena("idle", seeds=1, seatings="copies").run(workers=0).complete
    assert (out / "mine.html").read_text() == (out / "scenario.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("entrants", "options", "cause"),
    [
        ([], {}, "at least one entrant"),
        (["planer"], {}, "did you mean 'planner'"),
        (["idle", "IDLE"], {}, "entered twice"),
        (["llm:"], {}, "name the model"),
        (["llm:a\x1b[2J"], {}, "printable"),
        (["no_such_module:Agent"], {}, "cannot load"),
        ([GreedyAgent], {}, "given by name"),
        (["idle"], {"seeds": 0}, "seeds: input should be greater"),
        (["idle"], {"seeds": 10**9}, "seeds: .* 10000"),
        (["idle"], {"timeout": 0}, "timeout"),
        (["idle"], {"seatings": "visiter"}, "did you mean 'visitor'"),
        (["idle"], {"seatings": "mixed"}, "at least 2 entrants"),
        (["idle"], {"seatings": "majority", "num_agents": 2}, "at least 3 agents"),
        (["idle"], {"max_cycle": 2}, "did you mean 'max_cycles'"),
        (["ppo:no/such/folder"], {}, "there are no weights"),
        (["human"], {}, "only one seat"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(arena, out, entrants, options, cause):
    with pytest.raises(ValueError, match=cause):
        arena(*entrants, **options).run(workers=0)
    assert not out.exists()


def test_an_entrant_that_cannot_be_made_leaves_the_others_results_as_they_are(arena, tmp_path):
    results = arena(named(Unbuildable), "greedy").run(workers=0)
    alone = arena("greedy", out=tmp_path / "alone").run(workers=0)
    assert results.standings == alone.standings and not results.complete
    assert [(each.entrants, each.episodes) for each in results.problems] == [
        ((named(Unbuildable),), 6),
        ((named(Unbuildable), "greedy"), 2),
    ]
    assert "failed in 6 episodes: RuntimeError" in results.notes[0]


def test_an_entrant_that_fails_on_some_seeds_is_compared_on_the_rest_and_flagged(arena):
    results = arena(named(FailsInSeatOne), seatings="visitor", seeds=3).run(workers=0)
    assert {each.seeds for each in (*results.standings, *results.differences)} == {2}
    assert f"{named(FailsInSeatOne)} finished only 2 of the 3 seeds." in results.notes


@pytest.mark.parametrize(("entrant", "timeout", "cause"), [(Raises, None, "RuntimeError"), (Hangs, 0.5, "overran")])
def test_lost_turns_are_counted_and_explained(arena, entrant, timeout, cause):
    results = arena(named(entrant), seatings="visitor", seeds=1, max_cycles=1, timeout=timeout).run(workers=0)
    assert results.complete and "lost 1 of its 1 turn" in results.notes[0] and cause in results.notes[0]


def test_a_stop_ends_its_entrants_part_and_is_raised_once_the_rest_is_saved(arena, out):
    with pytest.raises(StopRun, match="it has had enough"):
        arena(named(Quits), "idle").run(workers=0)
    results = load_results(out)
    assert results.standing("idle").seeds == 2 and sum(each.episodes for each in results.problems) == 8


def test_a_class_in_a_script_or_notebook_is_played_in_its_own_process(arena, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "Mine", GreedyAgent, raising=False)
    assert arena("__main__:Mine", "idle", seatings="mixed").run(workers=1).complete


def test_the_sample_of_version_1_opens():
    results = load_results(SAMPLE)
    assert results.complete and results.standing("planner").score.mean == 1
    assert results.models[0].calls == sum(
        each.entries["llm:stand-in"].usage["calls"] for each in results.episodes if "llm:stand-in" in each.entries
    )
    stored = json.loads(SAMPLE.read_bytes())
    for entry in (entry for episode in stored["episodes"] for entry in episode["entries"].values() if entry["usage"]):
        entry["usage"] |= {"failed_turns": 0, "cached_tokens": 0, "reasoning_tokens": 0}
    stored["plan"]["llm"] |= {"prompt_version": 1, "extra_body": None, "persona": None, "errands": False, "retries": 1}
    stored["plan"]["llm"] |= {"action_mode": "turns"}
    assert results.model_dump(mode="json", exclude_unset=True) == stored


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1]", "was not written by"),
        ('{"format": "settlement-arena", "ver', "damaged"),
        ('{"format": "settlement-arena", "version": 4}', "has version 4"),
        ('{"format": "settlement-arena", "version": 1}', "complete: is required"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        load_results(tmp_path)


def test_retrained_weights_are_a_different_command(arena, tmp_path):
    def save(policy):
        with (tmp_path / "weights.npz").open("wb") as file:
            policy.save(file)

    policy, entrant = PPOAgent(0).policy, f"ppo:{tmp_path}"
    save(policy)
    results = arena(entrant, "ppo", seatings="copies", seeds=1).run(workers=0)
    assert results.standing(entrant).measures == results.standing("ppo").measures
    policy.arrays["bias_0"][0] += 1
    save(policy)
    with pytest.raises(ValueError, match=r"weights or files of ppo:.* have changed"):
        arena(entrant, "ppo", seatings="copies", seeds=1).run(workers=0)


def test_a_person_is_scored_like_anyone_else_and_plays_on_the_main_thread(arena, monkeypatch):
    def press_space(self, picture):
        assert threading.current_thread() is threading.main_thread()
        return "space"

    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(HumanAgent, "_next_key", press_space)
    with ThreadPoolExecutor(1) as elsewhere:
        monkeypatch.setattr(run, "on_this_machine", lambda workers: nullcontext(elsewhere.submit))
        results = arena("human", "idle", seatings="visitor", seeds=1).run()
    assert results.standing("human").measures == results.standing("idle").measures
    assert results.episodes[0].entries["human"].lost_turns == 0
