"""Each fault that real servers produce, through the real client."""

import asyncio
import socket
import threading
import traceback

import pytest

from settlement_env import StopRun
from settlement_wrappers import ChatModel, LLMSession, LLMSettings
from tests.llm_server import LLMServer, Response, completion, error

KEY = "sk-test-0123456789abcdef"


def chat(server, api_key=None, **settings):
    settings = {"base_url": server.url, "patience": 1} | settings
    return ChatModel("m", LLMSession(LLMSettings(**settings), api_key=api_key))


TRANSIENT = {
    "rate limit": error(429, retry_after=0),
    "rate limit until a date": error(429, retry_after="Wed, 21 Oct 2015 07:28:00 GMT"),
    "server error": error(500),
    "gateway page": Response(b"<html>Bad gateway</html>", 502, {"Content-Type": "text/html"}),
    "error in a 200": error(200, code=503),
    "error as text in a 200": Response({"error": "overloaded"}),
    "no choices": Response({"choices": None}),
    "empty choices": Response({"choices": []}),
    "no message": Response({"choices": [{"message": None}]}),
    "error while writing": completion("half", "error", usage=None),
    "page in a 200": Response(b"<html>Sign in</html>", 200, {"Content-Type": "text/html"}),
    "empty 200": Response(b""),
    "not an object": Response([1]),
    "hung up": Response({}, cut=0),
    "hung up midway": Response(completion("half").body, cut=20),
}


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_transient_fault_is_an_outage_and_is_retried(fault):
    with LLMServer(TRANSIENT[fault], "hello") as server:
        model = chat(server)
        assert model("hi") == "hello"
    assert (model.usage.outages, model.usage.calls) == (1, 1)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, code="invalid_api_key"), "wants a key"),
        (error(403, "Not in your country."), "Not in your country"),
        (error(404, "No model m.", "model_not_found"), "unknown model"),
        (error(429, code="insufficient_quota"), "quota is spent"),
        (error(200, code=402), "quota is spent"),
        (error(400, "The context is too long."), "context is too long"),
        (error(429, retry_after=3600), "HTTP 429"),
        (Response(b" " * 16_000_001), "limit of 16 MB"),
    ],
)
def test_a_hopeless_fault_stops_the_run_after_one_request(fault, cause):
    with LLMServer(then=fault) as server, pytest.raises(StopRun, match=cause):
        chat(server)("hi")
    assert len(server.requests) == 1


def test_pauses_grow_and_obey_retry_after(monkeypatch):
    pauses = []
    monkeypatch.setattr("settlement_wrappers.llm.call.time.sleep", pauses.append)
    with LLMServer(error(500), error(500), error(500), error(429, retry_after=7), "hello") as server:
        assert chat(server, patience=120)("hi") == "hello"
    assert pauses[0] < pauses[1] < pauses[2] < pauses[3] == 7


def test_a_lasting_outage_stops_the_run_and_the_session_works_again_after_it():
    with LLMServer(then=error(503, "Down.")) as server:
        model = chat(server, patience=0.2)
        with pytest.raises(StopRun, match=r"m at http://127.0.0.1.*HTTP 503.*Down"):
            model("hi")
        server.then = "hello"
        assert model("hi") == "hello"


def test_a_port_that_nobody_listens_on_stops_the_run():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        settings = LLMSettings(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", patience=0.1)
        with pytest.raises(StopRun, match="connection failed"):
            ChatModel("m", LLMSession(settings))("hi")


def test_the_deadline_ends_a_response_that_keeps_dripping():
    with (
        LLMServer(then=Response(b" " * 100_000, drip=0.01)) as server,
        pytest.raises(StopRun, match="no answer within"),
    ):
        chat(server, deadline=0.2, patience=0)("hi")


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (completion(None, "length"), ""),
        (completion(None, refusal="I will not."), "I will not."),
        (completion([{"type": "thinking", "thinking": "no"}, {"type": "text", "text": "a"}, "b"]), "ab"),
        (completion("\ud83d"), "?"),
    ],
)
def test_odd_content_is_an_answer_and_no_outage(response, reply):
    with LLMServer(response) as server:
        model = chat(server)
        assert model("hi") == reply
    assert (model.usage.calls, model.usage.outages) == (1, 0)


def test_tokens_are_estimated_when_the_server_reports_none():
    with LLMServer(then=completion("x" * 300, usage=None)) as server:
        model = chat(server, max_tokens=150)
        model("y" * 300)
        with pytest.raises(StopRun, match="max_tokens=150"):
            model("hi")
    assert model.usage.estimated_calls == 1


def test_only_the_parameters_that_were_set_are_sent():
    with LLMServer() as server:
        chat(server)("hi")
        chat(server, temperature=0, max_reply_tokens=50)("hi")
    assert server.requests[0].keys() == {"model", "messages", "stream"}
    assert (server.requests[1]["temperature"], server.requests[1]["max_completion_tokens"]) == (0, 50)


def test_a_server_that_knows_only_max_tokens_gets_that():
    with LLMServer(error(400, "Unknown field max_completion_tokens")) as server:
        chat(server, max_reply_tokens=50)("hi")
    assert server.requests[1]["max_tokens"] == 50
    assert "max_completion_tokens" not in server.requests[1]


def test_openais_keys_are_not_sent_to_another_server(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OTHER_KEY", " other-key\r\n")
    with LLMServer() as server:
        chat(server)("hi")
        chat(server, api_key_env="OTHER_KEY")("hi")
    assert KEY not in str(server.headers[0]) + str(server.headers[1])
    assert server.headers[1]["Authorization"] == "Bearer other-key"


def test_a_missing_key_is_reported_before_any_request(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ABSENT"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(ValueError, match="OPENAI_API_KEY is not set"):
        LLMSession(LLMSettings())
    with pytest.raises(ValueError, match="ABSENT is not set"):
        LLMSession(LLMSettings(base_url="http://127.0.0.1/v1", api_key_env="ABSENT"))


@pytest.mark.parametrize("last", [error(401, f"Wrong key {KEY[:12]}***"), error(400, f"Bad Bearer {KEY}")])
def test_a_key_that_the_server_echoes_reaches_no_error_log_or_transcript(last, tmp_path, caplog):
    with LLMServer(error(500, "x" * 185 + KEY), f"You sent {KEY}", then=last) as server:
        model = chat(server, KEY, transcript=tmp_path / "calls.jsonl")
        reply = model("hi")
        with pytest.raises(StopRun) as stop:
            model("again")
    written = [reply, caplog.text, (tmp_path / "calls.jsonl").read_text(), *traceback.format_exception(stop.value)]
    assert "trying again" in caplog.text
    assert KEY[:12] not in "".join(written)


def test_it_can_be_called_inside_a_running_event_loop():
    async def ask(model):
        return model("hi")

    with LLMServer("hello") as server:
        assert asyncio.run(ask(chat(server))) == "hello"


def test_queued_calls_stop_with_the_first_that_fails():
    stops, ready = [], threading.Barrier(6)

    def ask():
        ready.wait()
        with pytest.raises(StopRun) as stop:
            model("hi")
        stops.append(stop)

    with LLMServer(then=lambda _: server.closing.wait()) as server:
        model = chat(server, concurrency=1, deadline=0.5, patience=0)
        threads = [threading.Thread(target=ask) for _ in range(6)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert len(stops) == 6
    assert model.usage.outages == 1
