import json
from functools import partial

import pytest

from settlement_baselines.arena import load_results
from tests.arena.entrants import TINY_OPTIONS, Chatty, Unbuildable, named
from tests.llm_server import LLMServer, first_valid


@pytest.fixture
def arena(settlement, undrawn):
    return partial(settlement, "arena", "--seeds=2", "--workers=0", "--seatings=visitor", "--out=run", *TINY_OPTIONS)


def test_arena_prints_tables_and_says_that_two_seeds_are_too_few(arena):
    status, out, notes = arena("greedy", "idle")
    assert status == 0 and "report.html" in notes
    assert all(word in out for word in ("Prosperity", "Harmony", "Survival", "Wins", "Equality", "Too few seeds"))


def test_with_json_nothing_else_reaches_standard_output(arena, tmp_path):
    status, out, notes = arena(named(Chatty), "--json")
    assert status == 0 and "hello" in notes
    assert json.loads(out) == json.loads((tmp_path / "run/results.json").read_bytes())


def test_the_expected_calls_are_printed_before_the_first(arena, capsys):
    printed = []

    def answer(request):
        printed.append(capsys.readouterr().err)
        return first_valid(request)

    with LLMServer(answer, then=first_valid) as server:
        status, out, _ = arena("llm:a", "--base-url", server.url, "--reply-format=menu", "--concurrency=1")
    assert status == 0 and "Expecting 8 model calls" in printed[0] and len(server.requests) == 8
    assert all(word in out for word in ("menu", "Invalid replies", "Outages", "Tokens in", "Cost"))


def test_a_dry_run_calls_and_writes_nothing(arena, tmp_path):
    with LLMServer() as server:
        status, out, _ = arena("llm:a", "--base-url", server.url, "--dry-run", "--json")
    assert (status, json.loads(out)["calls"], server.requests, list(tmp_path.iterdir())) == (0, 8, [], [])


def test_a_cap_prints_what_there_is_and_how_to_go_on(arena):
    with LLMServer() as server:
        status, out, notes = arena("llm:a", "--base-url", server.url, "--max-calls=3")
        assert status == 1 and "planner" in out and "max_calls=3" in notes and "the same command" in notes
        assert arena("llm:a", "--base-url", server.url)[0] == 0 and len(server.requests) == 8


def test_a_failing_entrant_gives_the_others_table_and_a_failing_status(arena):
    status, out, notes = arena(named(Unbuildable), "greedy")
    assert status == 1 and "greedy" in out and "did not finish: RuntimeError" in notes and "\x1b" not in out + notes
    assert named(Unbuildable) not in {each.entrant for each in load_results("run").standings}


def test_a_model_that_cannot_be_asked_is_not_scored_and_gives_a_failing_status(arena, monkeypatch):
    with LLMServer() as server:
        for name in ("ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, server.url.replace("http", "socks").removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        status, _, notes = arena("llm:a", "--base-url", server.url)
    assert status == 1 and not server.requests and "llm:a did not finish" in notes and "proxy" in notes.lower()
    assert {each.entrant for each in load_results("run").standings} == {"planner", "random"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["planer"], "did you mean 'planner'"),
        (["idle", "--set", "seeds=3"], "unknown option 'seeds'"),
        (["idle", "--scheduler", "tcp://127.0.0.1:1"], "either a scheduler"),
        (["llm:a", "--max-cost", "5"], "needs input_price"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arena, tmp_path, arguments, cause):
    status, out, notes = arena(*arguments)
    assert status == 1 and not out and cause in notes.splitlines()[-1] and not list(tmp_path.iterdir())
