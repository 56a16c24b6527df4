"""Models with settings of their own, as entrants and as strangers."""

import gzip

import pytest

from settlement_baselines.arena import load_results
from settlement_baselines.arena.forecast import tokens_in
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.llm_server import WAIT, LLMServer, completion

pytestmark = pytest.mark.slow

ALONE = {"seatings": "visitor", "seeds": 1}  # four calls for each entrant


def model(server, price=None, **settings):
    prices = {} if price is None else {"input_price": price * 1e4, "output_price": 0}  # so much a call
    return {"player": "llm:m", "base_url": server.url, "concurrency": 1} | prices | settings


def test_each_has_its_own_server_key_prompt_and_price_and_no_key_is_stored(arena, out, monkeypatch):
    monkeypatch.setenv("A_KEY", "sk-first-secret")
    monkeypatch.setenv("B_KEY", "sk-second-secret")
    with LLMServer("sk-first-secret") as first, LLMServer("sk-second-secret") as second:
        entrants = {
            "a": model(first, 1, api_key_env="A_KEY", persona="Be bold.", errands=True),
            "b": model(second, 10, system_prompt="Win.", extra_body={"effort": 2}, extra_headers={"X-Key": "${B_KEY}"}),
        }
        results = arena(entrants, seatings="mixed", seeds=1, num_agents=2).run(workers=0)
    assert [(each.cost, each.aids) for each in results.models] == [
        (5, ("jobs", "persona")),
        (50, ("custom_prompt",)),
    ]
    assert first.requests[0]["messages"][0]["content"].endswith("Be bold.") and "effort" not in first.requests[0]
    assert (second.requests[0]["messages"][0]["content"], second.requests[0]["effort"]) == ("Win.", 2)
    assert (second.headers[0]["X-Key"], second.headers[0]["Authorization"]) == ("sk-second-secret", "Bearer none")
    saved = [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    assert not any(b"-secret" in (gzip.decompress(each) if each[:2] == b"\x1f\x8b" else each) for each in saved)


def test_its_own_cap_stops_it_alone_and_the_runs_cap_covers_all_at_their_own_prices(arena):
    def sitting(own, **options):
        with LLMServer() as first, LLMServer() as second:  # at new addresses each time
            try:
                arena({"a": model(first, 1, **own), "b": model(second, 10)}, **ALONE, **options).run(workers=0)
            except StopRun as stop:
                return len(first.requests), len(second.requests), str(stop).split("=")[0]
        return len(first.requests), len(second.requests)

    assert sitting({"max_calls": 1}, max_cost=20) == (1, 2, "the cap max_calls")
    assert sitting({"max_calls": 1}) == (0, 2, "the cap max_calls")
    assert sitting({}, max_cost=43) == (2, 0, "the cap max_cost")
    assert sitting({}) == (1, 0)
    with pytest.raises(ValueError, match="a different run"):
        sitting({"temperature": 1})


def test_a_model_as_a_stranger_is_forecast_billed_and_stops_only_its_own_episodes(arena, out):
    with LLMServer() as server:

        def planned(**caps):
            llm = LLMSettings(base_url=server.url, input_price=1e4, output_price=0, **caps)
            return arena("idle", background=["llm:m", "idle"], llm=llm, seeds=1, seatings="copies,visitor")

        assert planned().forecast().calls == 3 * 4
        with pytest.raises(StopRun):
            planned(max_calls=2).run(workers=0)
        assert [each.seating for each in load_results(out).episodes] == ["copies"] * 3
        (used,) = planned().run(workers=0).models
    assert (used.entrant, used.calls, used.cost, len(server.requests)) == ("llm:m", 12, 12, 12)


def test_the_forecast_prices_output_and_the_cache_and_then_learns_from_the_calls_made(arena):
    counts = {"prompt_tokens": 2500, "completion_tokens": 900, "prompt_tokens_details": {"cached_tokens": 1000}}
    with LLMServer(then=completion(WAIT, usage=counts)) as server:
        entrants = {"a": model(server, input_price=10, cached_input_price=1, output_price=100)}
        guess = arena(entrants, seatings="visitor").forecast()
        arena(entrants, seatings="visitor").run(workers=0)
        informed = arena(entrants, seatings="visitor", seeds=4, extend=True).forecast()
    sent = sum(tokens_in(message["content"]) for request in server.requests for message in request["messages"])
    assert guess.input_tokens == pytest.approx(sent, rel=0.2) and guess.input_tokens > guess.cached_tokens > sent / 2
    assert guess.output_tokens > 0
    assert informed.cost == pytest.approx(8 * (1500 * 10 + 1000 * 1 + 900 * 100) / 1e6)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"player": "idle", "persona": "Bold."}, {}, "persona is only for a language model"),
        ({"player": "llm:m", "temprature": 1}, {}, "did you mean 'temperature'"),
        ({"player": "llm:m", "api_key": "secret"}, {}, "api_key_env"),
        ({"player": "llm:m", "temperature": -1}, {}, "a: temperature"),
        ({"player": "llm:m"}, {"max_cost": 5}, "a has none"),
    ],
)
def test_a_bad_setting_is_refused_at_once(arena, table, options, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        arena({"a": table}, **options)
    assert "secret" not in str(refusal.value)
