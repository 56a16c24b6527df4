"""A server that cuts prompts stops the run, and an honest one never does."""

import random

import pytest

from settlement_env import StopRun
from settlement_wrappers import ChatModel, LLMSession, LLMSettings
from settlement_wrappers.llm import TruncationCheck
from tests.llm_server import LLMServer, completion, prompt_of


def chat(server, **settings):
    return ChatModel("m", LLMSession(LLMSettings(base_url=server.url, **settings)))


def with_a_context_of(tokens):
    def answer(request):
        needed = len(prompt_of(request)) // 4
        usage = {"prompt_tokens": min(needed, tokens), "completion_tokens": 1}
        return completion("cut" if needed > tokens else "whole", usage=usage)

    return answer


@pytest.mark.parametrize(
    ("context", "lengths"),
    [
        (2048, [6000, 9700, 10_700, 10_100]),
        (2047, [6000, 9700, 9720, 9760]),
        (1900, [6000, 9700, 9900, 10_100]),
        (1024, [3000, 9700]),
    ],
)
def test_it_stops_and_the_cut_prompts_are_asked_again_once_that_is_mended(context, lengths, tmp_path):
    def ask():
        model = chat(server, transcript=tmp_path / "calls.jsonl")
        return [model("word " * (length // 5)) for length in lengths]

    with LLMServer(then=with_a_context_of(context)) as server:
        with pytest.raises(StopRun, match=r"only part of its prompt.*allow_cut_prompts"):
            ask()
        assert len(server.requests) == len(lengths)
        server.then = with_a_context_of(8192)
        assert ask() == ask() == ["whole"] * len(lengths)
    assert len(server.requests) == 2 * len(lengths) - 1


def test_white_space_and_tokens_that_are_counted_apart_as_cached_are_no_sign():
    cached = {"prompt_tokens": 300, "completion_tokens": 1, "cache_read_input_tokens": 2000}
    with LLMServer(
        completion("a", usage=cached), completion("b", usage=cached | {"cache_read_input_tokens": 0})
    ) as server:
        model = chat(server)
        assert (model("word " * 2000), model("word" + " " * 9000), model.warnings) == ("a", "b", ())


def test_honest_counts_that_often_tie_are_no_sign():
    rng = random.Random(0)
    for _ in range(200):
        check, typical = TruncationCheck(), rng.randrange(1000, 4000)
        for call in range(200):
            tokens = typical + rng.randrange(40)
            assert not check.cut_calls(call, 4 * tokens + rng.randrange(30), tokens)
