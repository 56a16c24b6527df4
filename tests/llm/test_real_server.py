"""Opt-in: plays a real model. docs/llm.md gives the environment variables."""

import json
import os

import pytest

from settlement_env import play
from settlement_wrappers import LLMPolicy

URL = os.environ.get("SETTLEMENT_LLM_URL")
TURNS = 3


@pytest.mark.skipif(not URL, reason="set SETTLEMENT_LLM_URL and SETTLEMENT_LLM_MODEL to play a real model")
@pytest.mark.parametrize("reply_format", ["menu", "schema", "plain"])
def test_a_real_model_plays_and_the_run_resumes_for_free(reply_format, tmp_path):
    def run():
        policy = LLMPolicy(
            os.environ["SETTLEMENT_LLM_MODEL"],
            base_url=URL,
            api_key=os.environ.get("SETTLEMENT_LLM_KEY"),
            reply_format=reply_format,
            max_reply_tokens=int(os.environ.get("SETTLEMENT_LLM_TOKENS", 1000)),
            deadline=600,
            transcript=tmp_path / "calls.jsonl",
        )
        return play([policy], seed=0, scenario="village", max_cycles=TURNS), policy

    result, policy = run()
    lines = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    print(policy.setup, policy.usage, [line["latency"] for line in lines if line["kind"] == "call"])
    assert (result.turns, result.log) == (TURNS, ())
    assert TURNS <= policy.usage.calls <= 2 * TURNS
    assert policy.usage.output_tokens > 0

    again, resumed = run()
    assert again == result
    assert resumed.usage.resumed_calls == resumed.usage.calls == policy.usage.calls
