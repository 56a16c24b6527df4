import pickle
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from settlement_baselines.cli._llm import llm_options
from settlement_wrappers import LLMPolicy, LLMSession, LLMSettings

URL = "http://127.0.0.1:9/v1"


def invoke(*arguments, **decoration):
    app, seen = typer.Typer(), []

    @app.command()
    @llm_options(**decoration)
    def command(name: str, seed: int = 0, *, llm: LLMSettings):
        seen.append((name, seed, llm))

    return CliRunner().invoke(app, arguments), seen


def test_each_setting_is_an_option_beside_the_commands_own():
    _, seen = invoke("a", "--seed=3", "--base-url", URL, "--go-to", "--reply-format=schema", "--max-calls=5")
    assert seen == [("a", 3, LLMSettings(base_url=URL, go_to=True, reply_format="schema", max_calls=5))]
    assert invoke("a")[1] == [("a", 0, LLMSettings())]


def test_a_command_may_leave_options_out():
    assert invoke("a", "--go-to", without=["go_to"])[0].exit_code == 2


def test_settings_pickle_and_hold_no_key(monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    settings = LLMSession(LLMSettings(base_url=URL, api_key_env="MY_KEY")).settings
    assert pickle.loads(pickle.dumps(settings)) == settings
    assert b"sk-secret" not in pickle.dumps(settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": "localhost:8080"}, "must begin with http"),
        ({"base_url": "http://me:secret@127.0.0.1/v1"}, "no password"),
        ({"base_url": "http://127.0.0.1/v1?key=secret"}, "no password or query"),
        ({"base_url": "http://127.0.0.1/v1?api-version=1&secret"}, "no password or query"),
        ({"api_key_env": "sk_secret"}, "not the key itself"),
        ({"api_key": "secret\nsecret"}, "line break"),
        ({"max_cost": 1}, "needs input_price"),
        ({"input_price": 1}, "both"),
        ({"action_mode": "job"}, "action_mode"),
        ({"concurrency": 0}, "concurrency"),
        ({"max_call": 1}, "did you mean 'max_calls'"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_that_shows_no_secret(settings, cause):
    with pytest.raises(ValueError, match=cause) as error:
        LLMPolicy("m", **{"base_url": URL} | settings)
    assert "\n" not in str(error.value)
    assert "secret" not in str(error.value)


def test_an_address_is_taken_as_people_paste_it():
    assert LLMSettings(base_url=f" {URL}/chat/completions/ ").base_url == URL


def test_making_a_policy_loads_neither_torch_nor_openai():
    code = f"import sys, settlement_wrappers as w; w.LLMPolicy('m', base_url='{URL}'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "openai"} & set(loaded)
