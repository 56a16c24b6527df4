"""Tools, reasoning, and what else a provider may be sent."""

import json

import pytest

from settlement_env import StopRun, play
from settlement_env.replay import load_replay
from settlement_env.spaces import ACTION_TYPES
from settlement_wrappers import LLMPolicy, LLMSettings
from tests.llm.test_policy import NORTH, match_of, position
from tests.llm_server import LLMServer, act, completion, error

COUNTS = {
    "prompt_tokens": 2000,
    "completion_tokens": 500,
    "prompt_tokens_details": {"cached_tokens": 1500},
    "completion_tokens_details": {"reasoning_tokens": 450},
}


def tool_call(*calls, content=None):
    made = [{"id": "1", "type": "function", "function": {"name": name, "arguments": text}} for name, text in calls]
    return completion(content, "tool_calls", tool_calls=made)


def test_a_tool_call_is_the_action_and_words_beside_it_are_not():
    call = tool_call(("move", '{"direction": "north", "note": "Onward."}'), content=act("move", direction="south"))
    with LLMServer(call, tool_call(("wait", ""))) as server:
        match = match_of(server, turns=2, reply_format="tools")
        match.run()
    first, second = server.requests
    assert {tool["function"]["name"] for tool in first["tools"]} == set(ACTION_TYPES)
    assert (first["tool_choice"], position(match), match.agents[0].usage.invalid_replies) == ("required", (7, 6), 0)
    assert second["messages"][1]["content"].endswith('"Onward."')


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ([("fly", "{}")], "unknown action_type"),
        ([("move", '{"direction": "nor')], "cut off"),
    ],
)
def test_a_bad_tool_call_is_retried(calls, cause):
    with LLMServer(tool_call(*calls)) as server:
        match_of(server, turns=1, reply_format="tools").run()
    assert cause in (retry := server.requests[1]["messages"][-1]["content"]) and retry.endswith("one tool call.")


def test_a_model_that_cannot_be_forced_to_call_a_tool_is_asked_without_that():
    with LLMServer(error(400, "Thinking may not be enabled when tool_choice forces tool use.")) as server:
        match = match_of(server, turns=1, reply_format="tools")
        match.run()
    assert "tools" in server.requests[1] and match.agents[0].setup["dropped"] == ["tool_choice"]


def test_every_attempt_is_kept_with_its_reasoning_its_counts_and_its_model(tmp_path):
    answers = [completion(reply, usage=COUNTS, reasoning_content=f"I say {reply}.") for reply in ("no", NORTH)]
    for answer in answers:
        answer.body["model"] = "m-2026"
    prices, notes = {"input_price": 10, "cached_input_price": 1, "output_price": 20}, []
    with LLMServer(*answers) as server:
        for _ in range(2):  # the second is read back
            policy = LLMPolicy("m", base_url=server.url, transcript=tmp_path / "calls.jsonl", **prices)
            play([policy], seed=0, scenario="village", max_cycles=1, replay=tmp_path / "a.replay")
            notes.append(load_replay(tmp_path / "a.replay").turns[1].notes[0])
            assert (policy.usage.cached_tokens, policy.usage.reasoning_tokens, policy.warnings) == (3000, 900, ())
            assert policy.usage.cost == pytest.approx(2 * (500 * 10 + 1500 * 1 + 500 * 20) / 1e6)
    note, (failed,) = notes[0], notes[0]["earlier_attempts"]
    assert notes[1] == note and "error" not in note and "no JSON object" in failed["error"]
    assert (failed["thinking"], note["thinking"], note["served_model"]) == ("I say no.", f"I say {NORTH}.", "m-2026")
    line = json.loads((tmp_path / "calls.jsonl").read_text().splitlines()[0])
    kept = {"reasoning": "I say no.", "cached_tokens": 1500, "reasoning_tokens": 450, "served_model": "m-2026"}
    assert line.items() >= (kept | {"prompt_version": 3}).items()


def test_extra_fields_and_headers_are_sent_and_a_key_among_them_is_never_shown(monkeypatch):
    monkeypatch.setenv("GATE", "sk-gate-secret")
    extras = {"extra_body": '{"reasoning_effort": "low"}', "extra_headers": {"x-api-key": "${GATE}", "X-Title": "A"}}
    with LLMServer(error(404, "sk-gate-secret is unknown")) as server, pytest.raises(StopRun) as stop:
        match_of(server, **extras).run()
    assert (server.requests[0]["reasoning_effort"], server.headers[0]["X-API-Key"]) == ("low", "sk-gate-secret")
    assert "[key] is unknown" in str(stop.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"extra_headers": {"Authorization": "Bearer secret"}}, "put that in a variable"),
        ({"extra_headers": {"X-A": "one\r\nX-B: secret"}}, "one line"),
        ({"extra_headers": {"X-A": "${NO_SUCH_VARIABLE}"}}, "NO_SUCH_VARIABLE is not set"),
        ({"extra_body": {"provider": [{"api_key": "secret"}]}}, "cannot hold api_key"),
        ({"extra_body": {"stream": True}}, "cannot set stream"),
        ({"extra_body": "effort=secret"}, "extra_body"),
        ({"cached_input_price": 1}, "needs input_price"),
    ],
)
def test_a_bad_extra_is_refused_without_being_shown(settings, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        LLMPolicy("m", base_url="http://127.0.0.1:9/v1", **settings)
    assert "secret" not in str(refusal.value)


def test_a_key_does_not_follow_a_player_to_another_server():
    run = LLMSettings(base_url="http://127.0.0.1:9/v1", api_key_env="A", extra_headers={"X-Key": "${B}"}, max_calls=1)
    same, other = (run.under({"base_url": f"http://127.0.0.1:{port}/v1/"}) for port in (9, 10))
    assert (same.api_key_env, same.max_calls, other.api_key_env, other.extra_headers) == ("A", None, None, None)
