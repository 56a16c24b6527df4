"""Players by job and by turn in the arena."""

import csv
import json
import threading

import pytest

from settlement_baselines.arena import Arena, compare
from settlement_baselines.arena.report import tables
from settlement_baselines.arena.report.command import command_of
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.llm_server import LLMServer, completion, job
from tests.tables import POTTERY

LONGER = {"max_cycles": 48, "seatings": "visitor"}


def test_each_plays_as_the_run_or_its_entry_says_unless_it_has_one_way(arena, out):
    stepper = {"stepper": {"player": "random", "action_mode": "turns"}}
    results = arena("idle", "greedy", stepper, action_mode="jobs", max_cycles=48, seatings="copies,mixed").run(
        workers=0
    )
    entries = {name: entry for episode in results.episodes for name, entry in episode.entries.items()}
    assert {name for name, entry in entries.items() if entry.action_mode == "jobs"} == {"idle", "random"}
    assert entries["idle"].decisions < 10 < 48 == entries["stepper"].decisions and entries["idle"].kept_to_the_menu
    assert not entries["planner"].kept_to_the_menu
    assert command_of(results, LLMSettings()).endswith("--action-mode jobs")
    told = {str(name): (mode, kept) for name, mode, _, kept in tables.exhibits(results)["decisions"].table.rows}
    assert (told["idle"], told["planner (anchor)"]) == (("jobs", "yes"), ("turns", "no"))
    rows = csv.DictReader((out / "episodes.csv").read_text().splitlines())
    assert {(row["entrant"], row["action_mode"]) for row in rows} >= {("idle", "jobs"), ("greedy", "turns")}


def test_the_mode_is_part_of_what_a_run_is(arena, out, tmp_path):
    arena("idle", action_mode="jobs").run(workers=0)
    with pytest.raises(ValueError, match='action_mode was "jobs", not "turns"'):
        arena("idle")
    arena("greedy", out=tmp_path / "turns").run(workers=0)
    with pytest.raises(ValueError, match="their action modes are jobs and turns"):
        compare([out, tmp_path / "turns"], tmp_path / "both")
    arena("greedy", out=tmp_path / "jobs", action_mode="jobs").run(workers=0)
    assert compare([out, tmp_path / "jobs"], tmp_path / "both").plan.action_mode == "jobs"


@pytest.mark.parametrize(
    ("entrant", "options", "cause"),
    [
        ("idle", {"action_mode": "job"}, "action_mode"),
        ({"mine": {"player": "idle", "action_mode": "job"}}, {}, "did you mean 'jobs'"),
        ({"mine": {"player": "greedy", "action_mode": "jobs"}}, {}, "greedy has its own"),
    ],
)
def test_a_mistaken_mode_is_named(arena, entrant, options, cause):
    with pytest.raises(ValueError, match=cause):
        arena(entrant, **options)


def test_a_suites_anchors_and_partners_do_not_change_with_the_mode(out):
    cast = Arena("ppo", out, suite="standard", action_mode="jobs")._contests["bargain"]._plan.cast
    assert [cast[name].make(0).action_mode for name in ("random", "idle")] == ["turns", "turns"]


def test_the_forecast_counts_decisions_takes_reasoning_and_learns_from_a_pilot(arena):
    def made(server, **options):
        llm = LLMSettings(base_url=server.url, concurrency=1, max_calls=options.pop("max_calls", None))
        return arena("llm:a", llm=llm, action_mode="jobs", **LONGER | options)

    usage = {"prompt_tokens": 3000, "completion_tokens": 700}
    with LLMServer(then=completion(job("idle", amount=4), usage=usage)) as server:
        plain, thinking = (made(server).forecast(tokens) for tokens in (0, 1000))
        assert 2 <= plain.calls == thinking.calls < 48
        assert thinking.output_tokens - plain.output_tokens == pytest.approx(1000 * plain.calls, rel=0.1)
        assert thinking.seconds - plain.seconds == pytest.approx(20 * plain.calls, rel=0.1)
        pilot = made(server, seeds=1).run(workers=0).models[0].calls
        learnt = made(server, seeds=3, extend=True).forecast(1000)
        assert (learnt.calls, learnt.input_tokens, learnt.output_tokens) == (2 * pilot, 6000 * pilot, 1400 * pilot)
        assert pilot >= 12 and learnt.seconds < plain.seconds
        with pytest.raises(StopRun, match="max_calls"):
            made(server, seeds=2, extend=True, max_calls=pilot + 5).run(workers=0)
        calls = made(server, seeds=2).run(workers=0).models[0].calls
    assert len(server.requests) == calls


def test_play_seats_players_by_job_and_by_turn_together(settlement):
    options = "--scenario=village", "--set=num_agents=3", "--set=max_cycles=48", "--no-gif", "--json"
    with LLMServer(then=job("explore")) as server:
        players = "--players=llm:m,idle,greedy", "--base-url", server.url
        status, out, _ = settlement("play", *players, "--action-mode=jobs", *options)
    model, idle, greedy = (each["decisions"] for each in json.loads(out)["agents"])
    assert (status, model, greedy) == (0, len(server.requests), 48) and max(model, idle) < 12


def test_models_by_jobs_keep_the_server_busy_with_several_episodes(arena):
    together = threading.Barrier(6, timeout=20)  # more than one episode has seats

    def answer(request):
        together.wait()
        return job("idle")

    with LLMServer(*[answer] * 6, then=job("idle")) as server:
        llm = LLMSettings(base_url=server.url, concurrency=6, action_mode="jobs")
        arena("llm:a", llm=llm, seatings="copies", num_agents=4).run(workers=0)
    assert not together.broken and server.most_at_once == 6


@pytest.mark.slow  # it compiles another size of table
def test_it_takes_any_table_and_knows_that_its_planner_plays_by_jobs(arena):
    results = arena("greedy", economy=POTTERY.model_dump(), seeds=1).run(workers=0)
    modes = {name: entry.action_mode for each in results.episodes for name, entry in each.entries.items()}
    assert results.complete and modes == {"greedy": "turns", "planner": "jobs", "random": "turns"}
