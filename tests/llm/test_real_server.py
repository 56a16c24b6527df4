"""Opt-in: plays a real model. docs/llm.md gives the environment variables."""

import json
import os

import pytest

from settlement_baselines import PlannerAgent
from settlement_env import play
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings, TextEnv
from tests.helpers import ROOT

URL, MODEL, KEY = (os.environ.get(f"SETTLEMENT_LLM_{name}") for name in ("URL", "MODEL", "KEY"))
TOKENS = int(os.environ.get("SETTLEMENT_LLM_TOKENS", 1000))
SERVER = {"base_url": URL, "max_reply_tokens": TOKENS, "deadline": 1800}
TURNS = 3

pytestmark = [
    pytest.mark.skipif(not URL, reason="set SETTLEMENT_LLM_URL and SETTLEMENT_LLM_MODEL to play a real model"),
    pytest.mark.timeout(0),
]


@pytest.mark.parametrize(
    ("reply_format", "action_mode"),
    [
        ("menu", "turns"),
        ("schema", "turns"),
        ("plain", "turns"),
        ("tools", "turns"),
        ("menu", "jobs"),
        ("schema", "jobs"),
    ],
)
def test_a_real_model_plays_and_the_run_resumes_for_free(reply_format, action_mode, tmp_path):
    def run():
        settings = SERVER | {
            "reply_format": reply_format,
            "action_mode": action_mode,
            "transcript": tmp_path / "calls.jsonl",
        }
        policy = LLMPolicy(MODEL, api_key=KEY, **settings)
        return play([policy], seed=0, scenario="village", max_cycles=TURNS), policy

    result, policy = run()
    lines = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    print(policy.setup, policy.usage, [line["error"] or line["action"] for line in lines if line["kind"] == "call"])
    assert (result.turns, result.log) == (TURNS, ())
    assert (1 if action_mode == "jobs" else TURNS) <= policy.usage.calls <= 2 * TURNS
    assert policy.usage.output_tokens > 0 and policy.setup["served_models"]

    again, resumed = run()
    assert again == result
    assert resumed.usage.resumed_calls == resumed.usage.calls == policy.usage.calls


def test_a_real_model_plays_the_text_game():
    model = ChatModel(MODEL, LLMSession(LLMSettings(**SERVER), api_key=KEY))
    env = TextEnv(PlannerAgent, scenario="village", rulebook=False, max_cycles=TURNS)
    (prompt, _), over = env.reset(seed=0), False
    while not over:
        reply = model([{"role": "system", "content": env.system_prompt}, {"role": "user", "content": prompt}])
        prompt, _, _, over, info = env.step(reply)
        print(repr(reply), info["reply_error"])
    assert model.usage.calls == env.result().turns == TURNS


def test_a_real_model_plays_under_inspect(tmp_path, monkeypatch):
    inspect_ai = pytest.importorskip("inspect_ai")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("LOCAL_API_KEY", KEY or "none")
    monkeypatch.chdir(ROOT)
    (log,) = inspect_ai.eval(
        "baselines/settlement_baselines/inspect_task.py",
        task_args={"seeds": 1, "action_mode": "turns", "config": {"max_cycles": TURNS}},
        model=f"openai-api/local/{MODEL}",
        model_base_url=URL,
        max_tokens=TOKENS,
        log_dir=str(tmp_path),
        display="none",
    )
    assert log.status == "success", log.error
    print(means := {score.name: score.metrics["mean"].value for score in log.results.scores}, log.stats.model_usage)
    assert TURNS <= means["calls"] <= 2 * TURNS
