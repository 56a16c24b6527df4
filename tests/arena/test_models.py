"""Language models in the arena, through the real client and a loopback server."""

import gzip

import pytest

from settlement_baselines.arena import load_results
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.llm_server import USAGE, LLMServer, error, first_valid

KEY = "sk-a-key-that-must-stay-secret"
CALLS = 2 * 4 * (3 + 1 + 2)  # seeds, turns, and its seats as copies, visitor and majority


def run(arena, server, *entrants, **options):
    settings = {name: options.pop(name) for name in list(options) if name in LLMSettings.model_fields}
    return arena(*entrants, llm=LLMSettings(base_url=server.url, **settings), **options).run(workers=0)


def test_the_forecast_is_the_number_of_calls_that_are_then_made(arena):
    with LLMServer(then=first_valid) as server:
        forecast = arena("llm:a", "idle").forecast()
        results = run(arena, server, "llm:a", "idle", concurrency=2)
    assert forecast.calls == len(server.requests) == results.models[0].calls == CALLS + 4 * (2 + 1)
    sent = sum(len(message["content"]) for request in server.requests for message in request["messages"])
    assert sent / 8 < forecast.input_tokens < sent / 3
    assert server.most_at_once <= 2 and arena("llm:a", "idle").forecast().calls == 0


def test_invalid_replies_outages_tokens_cost_and_aids_are_reported(arena):
    prices = {"input_price": 2, "output_price": 10}
    with LLMServer(error(500), "no", "no", "no") as server:
        results = run(arena, server, "llm:a", seatings="visitor", seeds=1, go_to=True, patience=2, **prices)
    (model,) = results.models
    assert (model.calls, model.invalid_replies, model.forfeits, model.outages) == (6, 3, 1, 1)
    assert (model.input_tokens, model.output_tokens) == tuple(6 * tokens for tokens in USAGE.values())
    assert model.cost == pytest.approx((2 * model.input_tokens + 10 * model.output_tokens) / 1e6)
    assert (model.reply_format, model.aids) == ("plain", ("go_to",))


def test_a_cap_covers_every_model_and_every_sitting_and_no_call_is_paid_twice(arena, out, tmp_path):
    def sitting(**options):
        with LLMServer(then=first_valid) as server:  # at a new address each time
            try:
                run(arena, server, "llm:a", "llm:b", seatings="copies,visitor", **options)
            except StopRun as stop:
                assert "max_calls" in str(stop)
        return len(server.requests)

    assert sitting(max_calls=21) == 21
    stopped = load_results(out)
    assert stopped.standing("planner").seeds == 2 and not stopped.complete
    assert any("has used 21 model calls" in note for note in stopped.notes)
    assert arena("llm:a", "llm:b", seatings="copies,visitor").forecast().calls == 64 - 21
    assert [sitting(max_calls=21), sitting(max_calls=40), sitting()] == [0, 19, 24]
    assert sitting(out=tmp_path / "unbroken") == 64
    assert (out / "results.json").read_bytes() == (tmp_path / "unbroken/results.json").read_bytes()


def test_a_cap_on_money_counts_finished_episodes_of_earlier_sittings(arena):
    options = {"input_price": 1e6 / USAGE["prompt_tokens"], "output_price": 0, "concurrency": 1, "seatings": "visitor"}
    with LLMServer() as server:
        for cap in (5, 7):
            with pytest.raises(StopRun, match="max_cost"):
                run(arena, server, "llm:a", max_cost=cap, **options)
            assert len(server.requests) == cap


def test_an_unknown_model_stops_alone_and_is_not_scored_as_waiting(arena, out):
    def answer(request):
        return error(404) if request["model"] == "typo" else first_valid(request)

    with LLMServer(then=answer) as server, pytest.raises(StopRun, match="unknown model"):
        run(arena, server, "llm:typo", "llm:a", concurrency=1)
    results = load_results(out)
    assert results.standing("llm:a").seeds == 2 and "llm:typo" not in {each.entrant for each in results.standings}
    assert sum(request["model"] == "typo" for request in server.requests) == 1


def test_the_key_reaches_the_server_and_no_file_and_may_change(arena, out, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", KEY)
    monkeypatch.setenv("SECOND_KEY", KEY + "2")
    with LLMServer(f"Your key is {KEY}", error(400, f"{KEY} is bad")) as server:
        with pytest.raises(StopRun):
            run(arena, server, "llm:a", seatings="visitor", api_key_env="FIRST_KEY", concurrency=1)
        saved = [file.read_bytes() for file in out.rglob("*") if file.is_file()]
        assert run(arena, server, "llm:a", seatings="visitor", api_key_env="SECOND_KEY").complete
    saved += [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    texts = [gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data for data in saved]
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert any(b"Your key is" in text for text in texts) and not any(KEY.encode() in text for text in texts)


def test_a_missing_key_is_refused_before_anything_is_written(arena, out, monkeypatch):
    monkeypatch.delenv("NO_KEY", raising=False)
    with LLMServer() as server, pytest.raises(ValueError, match="NO_KEY is not set"):
        run(arena, server, "llm:a", api_key_env="NO_KEY")
    assert not out.exists()


def test_another_reply_format_is_a_different_command(arena):
    with LLMServer() as server:
        run(arena, server, "llm:a", seatings="visitor", seeds=1)
        with pytest.raises(ValueError, match='reply_format was "plain", not "menu"'):
            run(arena, server, "llm:a", seatings="visitor", seeds=1, reply_format="menu")
