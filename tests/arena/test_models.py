"""Language models in the arena, through the real client and a loopback server."""

import gzip
import shutil

import pytest

from settlement_baselines.arena import load_results
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.arena.entrants import OwnModel, named
from tests.llm_server import USAGE, LLMServer, completion, error, first_valid

pytestmark = pytest.mark.slow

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
    assert (model.input_tokens, model.output_tokens) == (6 * USAGE["prompt_tokens"], 6 * USAGE["completion_tokens"])
    assert model.cost == pytest.approx((2 * model.input_tokens + 10 * model.output_tokens) / 1e6)
    assert (model.reply_format, model.aids) == ("plain", ("jobs",))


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
    assert sum("planner" in each.entries for each in stopped.episodes) == 4 and not stopped.complete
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


def each_call_costs(amount):
    return {"input_price": amount * 1e6 / USAGE["prompt_tokens"], "output_price": 0}


def test_each_call_keeps_the_price_that_it_was_made_at_in_the_cost_and_toward_the_cap(arena, out):
    options = {"concurrency": 1, "seatings": "visitor"}
    with LLMServer() as server:
        for price, cap, calls in [(10, 50, 5), (1, 50, 5), (1, 52, 7), (100, 52, 7)]:
            with pytest.raises(StopRun, match="max_cost"):
                run(arena, server, "llm:a", max_cost=cap, **each_call_costs(price), **options)
            assert len(server.requests) == calls
        assert load_results(out).notes[-1].endswith("7 model calls and 770 tokens, which cost 52.00.")
        assert run(arena, server, "llm:a", **each_call_costs(100), **options).models[0].cost == 152
        shutil.rmtree(out / "transcripts")
        for prices in ({}, each_call_costs(3)):
            assert run(arena, server, "llm:a", **prices, **options).models[0].cost == 152


def test_an_interrupted_sitting_is_billed_at_its_own_prices(arena):
    def interrupt():
        if len(server.requests) == 4:
            raise KeyboardInterrupt

    options = {"seatings": "mixed", "seeds": 1, "num_agents": 2}
    with LLMServer() as server:
        llm = LLMSettings(base_url=server.url, max_calls=4, **each_call_costs(10))
        with pytest.raises(KeyboardInterrupt):
            arena("llm:a", "llm:b", llm=llm, **options).run(workers=0, on_episode=interrupt)
        results = run(arena, server, "llm:a", "llm:b", **each_call_costs(1), **options)
    assert [model.cost for model in results.models] == [22, 22]


def test_calls_without_prices_are_said_to_be_left_out_until_prices_are_given(arena):
    options = {"seatings": "visitor", "extend": True}
    with LLMServer() as server:
        run(arena, server, "llm:a", seeds=1, **each_call_costs(10), **options)
        unpriced = run(arena, server, "llm:a", **options)
        priced = run(arena, server, "llm:a", **each_call_costs(1), **options)
    assert (unpriced.models[0].cost, priced.models[0].cost) == (40, 44)
    assert set(unpriced.notes) - set(priced.notes) == {"The cost leaves out 4 calls made without prices."}


def test_a_class_with_prices_of_its_own_is_costed_at_those_and_resumes(arena, monkeypatch, out):
    a_call, options = (400 * 100 + 900 * 10) / 1e6, {"seatings": "visitor", "input_price": 2, "output_price": 5}
    with LLMServer() as server:
        monkeypatch.setenv("ARENA_URL", server.url)
        monkeypatch.setenv("ARENA_CAP", "3")
        with pytest.raises(StopRun):
            run(arena, server, named(OwnModel), **options)
        monkeypatch.delenv("ARENA_CAP")
        results = run(arena, server, named(OwnModel), **options)
        assert run(arena, server, named(OwnModel), seatings="visitor") == results
    assert results.models[0].cost == pytest.approx(8 * a_call) and len(server.requests) == 8


@pytest.mark.parametrize("entrant", ["llm:a", named(OwnModel)])
@pytest.mark.parametrize("transcripts", [True, False])
def test_a_damaged_replay_is_made_again_only_if_that_costs_nothing(arena, out, monkeypatch, entrant, transcripts):
    with LLMServer(then=first_valid) as server:
        monkeypatch.setenv("ARENA_URL", server.url)
        before = run(arena, server, entrant, seatings="visitor", seeds=1)
        replay = out / "replays" / f"{before.episodes[0].name}.replay"
        whole = replay.read_bytes()
        replay.write_bytes(whole[:-500])
        if not transcripts:
            shutil.rmtree(out / "transcripts", ignore_errors=True)
        assert run(arena, server, entrant, seatings="visitor", seeds=1) == before and len(server.requests) == 4
    assert (replay.read_bytes() == whole) == (transcripts and entrant == "llm:a")


def test_failed_prompts_and_warnings_are_reported_once_and_outlast_the_sitting(arena, out):
    def context_notes():
        return sum("context is too small" in note for note in load_results(out).notes)

    options = {"seatings": "visitor", "concurrency": 1}
    with LLMServer(first_valid, completion(None, "content_filter"), then=first_valid) as server:  # it reads 100 tokens
        with pytest.raises(StopRun):
            run(arena, server, "llm:a", max_calls=3, **options)
        assert context_notes() == 1
        for _ in range(2):
            results = run(arena, server, "llm:a", **options)
            assert (results.models[0].failed_turns, context_notes(), len(server.requests)) == (1, 1, 8)
            assert "llm:a waited on 1 turn whose prompt its server failed on." in results.notes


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
    with LLMServer(f"Your key is {KEY}", error(404, f"{KEY} is bad")) as server:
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
