"""What is sent and to whom, and what happens when nothing can be."""

import multiprocessing
import os
import socket
import sys

import pytest

from settlement_baselines.cli import main
from settlement_env import StopRun, play
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings
from tests.llm_server import LLMServer, prompt_of

pytestmark = pytest.mark.slow

SHORT = ["--scenario=village", "--set=max_cycles=2", "--set=num_agents=2"]
COMMANDS = {
    "play": ["play", "--players=llm:m", "--no-gif", *SHORT],
    "arena": ["arena", "llm:m", "--seeds=1", "--workers=0", "--out=arena", *SHORT],
    "architect": ["architect", "a lake", "--model=m"],
}


def chat(url, api_key=None):
    return ChatModel("m", LLMSession(LLMSettings(base_url=url, deadline=20, patience=0), api_key=api_key))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("scheme", "cause"), [("socks", "no request can be sent: ValueError"), ("http", "the connection failed")]
)
def test_a_broken_proxy_stops_each_command(command, scheme, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    with LLMServer() as server, socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@127.0.0.1:{held.getsockname()[1]}")
        monkeypatch.setattr(sys, "argv", ["settlement", *COMMANDS[command], "--base-url", server.url, "--patience=0"])
        with pytest.raises(SystemExit) as stop:
            main()
    errors = capsys.readouterr().err
    assert (stop.value.code, server.requests) == (1, [])
    assert cause in errors.splitlines()[-1]
    assert "hunter2" not in errors


def test_a_client_that_cannot_be_imported_stops_the_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with LLMServer() as server, pytest.raises(StopRun, match="no request can be sent: ModuleNotFoundError"):
        play([LLMPolicy("m", base_url=server.url)], seed=0, scenario="village", max_cycles=1)


@pytest.mark.parametrize("prompt", [lambda state, note: state.no_such_field, lambda state, note: object()])
def test_a_prompt_that_cannot_be_made_or_sent_stops_the_run(prompt):
    with LLMServer() as server, pytest.raises(StopRun, match="m could not be asked"):
        play([LLMPolicy("m", base_url=server.url, prompt=prompt)], seed=0, scenario="village", max_cycles=1)


@pytest.fixture
def openais_variables(monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\r\n authorization : Bearer private-key\n")


@pytest.mark.parametrize("key", ["given", None])
def test_openais_headers_go_to_no_other_server(key, openais_variables):
    with LLMServer() as server:
        chat(server.url, key)("hi")
    assert "private" not in str(server.headers[0])
    assert server.headers[0].get_all("Authorization") == [f"Bearer {key or 'none'}"]


def test_they_go_to_openai_base_url_but_replace_no_key(openais_variables, monkeypatch):
    with LLMServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        chat(None, "given")("hi")
    sent = server.headers[0]
    assert (sent["OpenAI-Organization"], sent["OpenAI-Project"]) == ("private-org", "private-project")
    assert sent.get_all("Authorization") == ["Bearer given"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_has_connections_of_its_own():
    with LLMServer(then=prompt_of, keep_alive=True) as server:
        model = chat(server.url)
        assert model("before") == "before"
        child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(model("child") != "child"))
        child.start()
        child.join()
        assert (child.exitcode, model("after")) == (0, "after")
    before, childs, after = server.peers
    assert before == after != childs


def test_it_asks_for_no_stream_and_sends_no_empty_system_message():
    with LLMServer() as server:
        policy = LLMPolicy("m", base_url=server.url, system_prompt="")
        play([policy], seed=0, scenario="village", max_cycles=1)
        chat(server.url)([{"role": "system", "content": ""}, {"role": "user", "content": "hi"}])
    assert [[message["role"] for message in request["messages"]] for request in server.requests] == [["user"]] * 2
    assert [request["stream"] for request in server.requests] == [False] * 2
    assert policy.setup["custom_prompt"]


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_an_api_version_in_the_address_is_sent_with_each_request(path):
    with LLMServer() as server:
        chat(f"{server.url}{path}?api-version=2024-10-21")("hi")
    assert server.paths == ["/v1/chat/completions?api-version=2024-10-21"]
