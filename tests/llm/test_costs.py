"""What a call costs, wherever the server says so."""

import pytest

from settlement_env import StopRun
from settlement_wrappers import ChatModel, LLMSession, LLMSettings
from tests.llm_server import LLMServer, completion

PRICES = {"input_price": 1000, "cached_input_price": 100, "output_price": 0}


def chat(server, **settings):
    return ChatModel("m", LLMSession(LLMSettings(base_url=server.url, **settings)))


@pytest.mark.parametrize(
    ("usage", "settings", "cost"),
    [
        ({"cost": 0.031}, {}, 0.031),
        ({"cost": 0.031}, PRICES, 0.031),
        ({"cost": {"total_cost": 0.5}}, {}, 0.5),
        ({"cost": 0.05, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}, {}, 1.05),
        *(({"cost": odd}, PRICES, 1) for odd in (0, -1, "free", float("nan"), None)),
        ({"prompt_tokens_details": {"cache_write_tokens": 800}}, PRICES, 0.2 + 0.8 * 1.25),
        ({"prompt_tokens_details": {"cache_write_tokens": 800}}, PRICES | {"cache_write_price": 2000}, 0.2 + 1.6),
        ({"cache_creation_input_tokens": 400, "cache_read_input_tokens": 500}, PRICES, 0.1 + 0.5 + 0.05),
        ({"cache_creation_input_tokens": 4000, "cache_read_input_tokens": 5000}, PRICES, 1 + 5 + 0.5),  # not among them
    ],
)
def test_it_is_what_the_server_states_or_else_the_prices_of_its_tokens(usage, settings, cost):
    with LLMServer(completion("hello", usage={"prompt_tokens": 1000, "completion_tokens": 1} | usage)) as server:
        (model := chat(server, **settings))("hi")
    assert model.usage.cost == model.session.spent.cost == pytest.approx(cost)


def test_a_call_keeps_its_cost_when_the_prices_change(tmp_path):
    with LLMServer() as server:
        chat(server, transcript=tmp_path / "calls.jsonl", **PRICES)("hi")
        model = chat(server, transcript=tmp_path / "calls.jsonl", input_price=1, output_price=1, max_cost=0.1)
        model("hi")
        with pytest.raises(StopRun, match="max_cost"):
            model("more")
    assert (model.usage.cost, len(server.requests)) == (pytest.approx(0.1), 1)
