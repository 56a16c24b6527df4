"""One prompt's failure costs a turn; the same failure of every prompt is an outage, and is never played."""

from dataclasses import replace

import pytest

from settlement_env import StopRun
from settlement_env.runners.match import Match
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings
from tests.helpers import agent, drawn_scenario
from tests.llm_server import LLMServer, Response, act, completion, error, prompt_of

pytestmark = pytest.mark.slow

NORTH = act("move", direction="north")
FILTERED = error(400, "Flagged.", "content_filter")
NAMED = {
    "filtered prompt": FILTERED,
    "filtered reply": completion(NORTH, "content_filter"),
    "filtered, with no message": Response({"choices": [{"finish_reason": "content_filter"}]}),
    "failed generation": error(400, "Failed to generate JSON.", "json_validate_failed"),
}
UNNAMED = {
    "rejected": error(400, "Risky content."),
    "forbidden": error(403, "Moderated."),
    "crash": error(500, "Failed to parse the output."),
    "broke off": completion("half", "error"),
    "never ends": Response(b" " * 100_000, drip=0.01),
    "too long": Response(b" " * 16_000_001),
}


def match_of(server, fault=None, **settings):
    policy = LLMPolicy("m", base_url=server.url, patience=0, deadline=1 if fault == "never ends" else 60, **settings)
    return Match([policy], drawn_scenario(agent(7, 7), max_cycles=4), 0)


def on_turn_1(fault):
    return lambda request: fault if "Turn 1," in prompt_of(request) else NORTH


def steps_north(match):
    return 7 - int(match.world.positions[0][1])


@pytest.mark.parametrize("fault", NAMED | UNNAMED)
def test_it_costs_one_turn_and_a_resumed_run_counts_it_without_asking(fault, tmp_path):
    with LLMServer(then=on_turn_1((NAMED | UNNAMED)[fault])) as server:
        first = match_of(server, fault, transcript=tmp_path / "calls.jsonl")
        result, asked = first.run(), len(server.requests)
        again = match_of(server, transcript=tmp_path / "calls.jsonl")
        assert (again.run(), len(server.requests)) == (result, asked)
    policy, resumed = first.agents[0], again.agents[0]
    assert (steps_north(first), policy.usage.failed_turns, asked) == (3, 1, 4 if fault in NAMED else 6)
    assert replace(resumed.usage, resumed_calls=0) == policy.usage
    assert resumed.session.spent == policy.session.spent
    assert policy.session.spent.tokens == policy.usage.tokens


@pytest.mark.parametrize("fault", UNNAMED)
@pytest.mark.parametrize("good_turns", [0, 1])
def test_the_same_failure_of_every_request_stops_the_run_with_the_turn_unplayed(fault, good_turns):
    with LLMServer(*[NORTH] * good_turns, then=UNNAMED[fault]) as server:
        match = match_of(server, fault)
        with pytest.raises(StopRun):
            match.run()
    assert (match.world.turn, match.agents[0].usage.failed_turns) == (good_turns, 0)


@pytest.mark.parametrize("fault", [error(429), error(502), error(503), error(401), Response({}, cut=0)])
def test_a_fault_of_the_server_or_the_account_is_never_the_prompts(fault):
    with LLMServer(then=on_turn_1(fault)) as server:
        match = match_of(server)
        with pytest.raises(StopRun):
            match.run()
    assert (match.world.turn, len(server.requests)) == (1, 2)


def test_an_outage_that_ends_just_before_the_check_costs_no_turn():
    with LLMServer(NORTH, error(500), then=NORTH) as server:
        match = match_of(server)
        match.run()
    assert (steps_north(match), match.agents[0].usage.failed_turns) == (4, 0)


def test_the_check_is_held_to_the_caps():
    with LLMServer(then=on_turn_1(completion("half", "error"))) as server, pytest.raises(StopRun, match="max_calls"):
        match_of(server, max_calls=2).run()
    assert len(server.requests) == 2


def test_replies_that_were_abandoned_on_a_working_server_are_charged_at_their_limit():
    with LLMServer(then=on_turn_1(UNNAMED["never ends"])) as server:
        match = match_of(server, "never ends", max_reply_tokens=1000)
        match.run()
    assert match.agents[0].session.spent.output_tokens == 2 * 1000 + 4 * 10


def test_turns_that_failed_on_the_way_to_a_stop_are_played_afresh_once_it_is_mended(tmp_path):
    with LLMServer(NORTH, then=FILTERED) as server:
        with pytest.raises(StopRun, match="in a row"):
            match_of(server, transcript=tmp_path / "calls.jsonl").run()
        server.then = NORTH
        for _ in range(2):
            match = match_of(server, transcript=tmp_path / "calls.jsonl")
            match.run()
            assert (steps_north(match), match.agents[0].usage.failed_turns, len(server.requests)) == (4, 0, 7)


def test_a_higher_limit_plays_through():
    with LLMServer(*[FILTERED] * 3, NORTH) as server:
        match = match_of(server, max_failed_turns=4)
        match.run()
    assert (steps_north(match), match.agents[0].usage.failed_turns) == (1, 3)


def test_outside_a_game_it_is_an_error_and_is_asked_again(tmp_path):
    def ask():
        return ChatModel("m", LLMSession(LLMSettings(base_url=server.url, transcript=tmp_path / "calls.jsonl")))("hi")

    with LLMServer(FILTERED, "hello") as server:
        with pytest.raises(StopRun, match="Flagged"):
            ask()
        assert ask() == "hello"
