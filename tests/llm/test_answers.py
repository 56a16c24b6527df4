"""Answers that servers give in place of the usual ones. servers.jsonl has each body, and what must come of it."""

import json
from pathlib import Path

import pytest

from settlement_env import StopRun
from settlement_env.runners.match import Match
from settlement_env.text import to_json
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings, Usage
from tests.helpers import agent, drawn_scenario
from tests.llm_server import LLMServer, Response, act, completion, error

ROWS = [json.loads(line) for line in Path(__file__).with_name("servers.jsonl").read_text("utf-8").splitlines()]
PLAN = act("time_action", action="plan")
HONEST = completion(PLAN, usage={"prompt_tokens": 2400, "completion_tokens": 30})


def answer(case):
    (row,) = (row for row in ROWS if case in row["case"])
    return Response(row["body"], row["status"])


def played(server, turns=3, **settings):
    """The policy, and the name of each action that it took."""
    policy = LLMPolicy("m", base_url=server.url, patience=0, **settings)
    match = Match([policy], drawn_scenario(agent(7, 7), max_cycles=turns), 0)
    assert match.run().log == ()
    return policy, [
        to_json(turn.report(0).action)["parameters"]["action"] for turn in list(match.world.history)[-turns:]
    ]


@pytest.mark.parametrize(
    "refusal",
    [
        answer("list body"),
        answer("validation report"),
        Response(b"no such field: seed", 400),
        Response({"error": "Bad Request", "message": "seed is not supported"}, 400),
        Response({"detail": [{"loc": ["body", "seed"], "input": {"response_format": {}}}]}, 422),
    ],
)
def test_a_refused_parameter_is_dropped_with_one_warning_and_a_resumed_run_says_so(refusal, caplog, tmp_path):
    settings = {"reply_format": "schema", "transcript": tmp_path / "calls.jsonl"}
    with LLMServer(then=lambda request: refusal if "seed" in request else HONEST) as server:
        for _ in range(2):
            policy, actions = played(server, **settings)
            assert (actions, policy.setup["dropped"]) == (["plan"] * 3, ["seed"])
    assert ["seed" in request for request in server.requests] == [True, False, False, False]
    assert ["rejects seed" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("refusal", "name"),
    [(answer("no provider"), "tool_choice"), (error(400, "Unknown parallel_tool_calls."), "parallel_tool_calls")],
)
def test_a_parameter_of_tools_that_no_provider_takes_is_dropped(refusal, name, caplog):
    with LLMServer(then=lambda request: refusal if name in request else HONEST) as server:
        policy, actions = played(server, turns=2, reply_format="tools")
    assert (actions, policy.setup["dropped"], len(caplog.messages)) == (["plan"] * 2, [name], 1)
    assert (server.requests[0]["parallel_tool_calls"], "tools" in server.requests[-1]) == (False, True)


@pytest.mark.parametrize("case", ["left in the text", "encoded twice"])
def test_a_tool_call_in_an_odd_form_is_played(case):
    with LLMServer(then=answer(case)) as server:
        policy = LLMPolicy("m", base_url=server.url, reply_format="tools")
        (match := Match([policy], drawn_scenario(agent(7, 7), max_cycles=1), 0)).run()
    assert (tuple(match.world.positions[0]), policy.usage.calls) == ((6, 7), 1)


def test_a_stated_cost_counts_toward_the_cap():
    with LLMServer(then=answer("what the call cost")) as server, pytest.raises(StopRun, match="max_cost"):
        played(server, turns=9, max_cost=0.06, input_price=1, output_price=1)
    assert len(server.requests) == 2


def test_a_prompt_that_was_cut_stops_the_run():
    with LLMServer(then=answer("only part")) as server, pytest.raises(StopRun, match="context is too small"):
        played(server, system_prompt="word " * 1200)
    assert len(server.requests) == 1


def test_reasoning_outside_completion_tokens_counts_toward_usage_cost_and_caps():
    prices = {"input_price": 0, "output_price": 10}
    with LLMServer(then=answer("billed outside")) as server:
        policy, _ = played(server, turns=1, **prices)
        assert policy.usage == Usage(calls=1, input_tokens=2400, output_tokens=4030, cost=pytest.approx(0.0403))
        server.requests.clear()
        with pytest.raises(StopRun, match="max_cost"):
            played(server, turns=50, max_cost=0.2, **prices)
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        (
            {"prompt_tokens": 9, "completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 40}},
            (9, 50, 0),
        ),
        (
            {"prompt_tokens": 9, "completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 40}},
            (9, 45, 0),
        ),
        ({"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 0}, (9, 5, 0)),
        ({"prompt_tokens": 9, "total_tokens": 500}, (9, 491, 0)),
        ({"total_tokens": 500}, (11, 489, 1)),
        ({"prompt_tokens": 9, "completion_tokens": 0}, (9, 120, 1)),
        ({"prompt_tokens": -1, "completion_tokens": "many"}, (11, 120, 1)),
        (None, (11, 120, 1)),
    ],
)
def test_tokens_are_counted_once_wherever_they_are_reported(usage, counted):
    with LLMServer(completion("x" * 60, usage=usage, reasoning="x" * 300)) as server:
        model = ChatModel("m", LLMSession(LLMSettings(base_url=server.url)))
        model("y" * 30)
    assert (model.usage.input_tokens, model.usage.output_tokens, model.usage.estimated_calls) == counted


def test_a_generation_that_broke_off_is_an_outage_whose_tokens_count_after_a_resume_too(tmp_path):
    with LLMServer(completion("half", "error"), "whole") as server:
        for resumed in (0, 2):
            session = LLMSession(LLMSettings(base_url=server.url, patience=1, transcript=tmp_path / "calls.jsonl"))
            model = ChatModel("m", session)
            assert model("hi") == "whole"
            assert model.usage == Usage(2, outages=1, input_tokens=200, output_tokens=20, resumed_calls=resumed)
            assert session.spent.tokens == 220


def test_a_filtered_prompt_costs_its_turn_and_the_run_stops_only_if_that_keeps_happening():
    filtered = answer("a filter objects")
    with LLMServer(filtered, filtered, HONEST, filtered, HONEST, then=filtered) as server:
        policy, actions = played(server, turns=5)
        assert actions == ["wait", "wait", "plan", "wait", "plan"]
        assert (policy.usage.failed_turns, policy.usage.forfeits, policy.usage.outages) == (3, 0, 0)
        with pytest.raises(StopRun, match=r"3 prompt.*in a row.*flagged.*max_failed_turns"):
            played(server)


def test_an_answer_that_arrives_as_reasoning_is_kept_but_not_played(tmp_path):
    with LLMServer(then=answer("as reasoning")) as server:
        _, actions = played(server, turns=1, transcript=tmp_path / "calls.jsonl")
    assert actions == ["wait"]
    assert json.loads((tmp_path / "calls.jsonl").read_text().splitlines()[0])["reasoning"] == PLAN


@pytest.mark.parametrize("case", ["as a tool call", "holds a draft"])
def test_the_final_action_is_played(case):
    with LLMServer(then=answer(case)) as server:
        policy, actions = played(server, turns=1)
    assert (actions, policy.usage.calls, policy.warnings) == (["plan"], 1, ())


@pytest.mark.parametrize(
    ("response", "settings", "warning"),
    [
        (answer("as reasoning"), {}, "reasoning and no reply, which loses turns"),
        (completion(None, "length", HONEST.body["usage"], reasoning="Hm"), {}, "raise max_reply_tokens"),
        (answer("only part"), {"allow_cut_prompts": True, "system_prompt": "word " * 1200}, "context is too small"),
        (completion(PLAN), {}, "counts too few tokens"),
        (answer("was ignored"), {"max_reply_tokens": 100}, "set legacy_max_tokens"),
    ],
)
def test_a_sign_of_a_bad_setup_is_one_warning_that_a_resumed_run_repeats(response, settings, warning, tmp_path, caplog):
    with LLMServer(then=response) as server:
        for cap in (None, 0):
            caplog.clear()
            policy, _ = played(server, transcript=tmp_path / "calls.jsonl", max_calls=cap, **settings)
            assert policy.warnings == policy.session.warnings == tuple(caplog.messages)
            assert [warning in each for each in policy.warnings] == [True]


def test_legacy_max_tokens_renames_the_limit_and_repeats_no_call(tmp_path):
    settings = {"max_reply_tokens": 30, "transcript": tmp_path / "calls.jsonl"}
    with LLMServer(then=HONEST) as server:
        played(server, turns=1, **settings)
        policy, _ = played(server, turns=1, legacy_max_tokens=True, **settings)
        played(server, turns=1, legacy_max_tokens=True, max_reply_tokens=30)
    limits = [(request.get("max_completion_tokens"), request.get("max_tokens")) for request in server.requests]
    assert (limits, policy.warnings) == ([(30, None), (None, 30)], ())


def test_a_failed_generation_that_mentions_a_parameter_does_not_drop_it():
    with LLMServer(error(400, "It broke the json_schema.", "json_validate_failed"), then=HONEST) as server:
        policy, actions = played(server, turns=2, reply_format="schema")
    assert (actions, policy.setup["dropped"]) == (["wait", "plan"], [])
