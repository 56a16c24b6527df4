"""A user's class that calls a model through our client is capped, recorded and resumed as an `llm:` entrant is."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import pytest

from settlement_baselines import IdleAgent
from settlement_baselines.cli import main
from settlement_env import StopRun
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings
from tests.arena.entrants import TINY_OPTIONS
from tests.llm_server import LLMServer

pytestmark = pytest.mark.slow


def adviser(url, **settings):
    return ChatModel("adviser", LLMSession(LLMSettings(base_url=url, **settings)))


shared_adviser = cache(adviser)


class Reflective(LLMPolicy):
    """Makes two calls a turn, each of which costs 1."""

    def __init__(self, seat_id):
        super().__init__("m", seat_id, base_url=os.environ["ARENA_URL"], input_price=1e4, output_price=0)
        self.critic = ChatModel("critic", self.session)

    def act(self, state, legal_actions, *, timeout=None):
        self.critic(f"What of turn {state.turn}?")
        return super().act(state, legal_actions, timeout=timeout)


class Careless(IdleAgent):
    """Asks twice a turn, on a thread of its own, through a model that outlives it; and ignores every error."""

    def act(self, state, legal_actions, *, timeout=None):
        with suppress(Exception), ThreadPoolExecutor(1) as thread:
            list(thread.map(lambda prompt: shared_adviser(os.environ["ARENA_URL"])(prompt), ["What now?", "Sure?"]))
        return super().act(state, legal_actions)


@pytest.fixture
def server(monkeypatch):
    with LLMServer() as server:
        monkeypatch.setenv("ARENA_URL", server.url)
        yield server


@pytest.mark.parametrize(("agent", "workers", "cost"), [("Reflective", 1, 16), ("Careless", 0, None)])
def test_in_the_arena(arena, out, server, agent, workers, cost):
    def run(**caps):
        return arena(f"{__name__}:{agent}", seatings="visitor", llm=LLMSettings(**caps)).run(workers=workers)

    for _ in range(2):
        with pytest.raises(StopRun, match="max_calls=5") as stop:
            run(max_calls=5)
        assert len(server.requests) == 5 and not stop.value.results.models
    assert "5 model calls" in stop.value.results.notes[-1]
    (used,) = run().models
    lines = [json.loads(line) for file in out.glob("transcripts/*") for line in file.read_text().splitlines()]
    assert (used.calls, used.cost, len(server.requests)) == (16, cost, 16)
    assert sum(line["kind"] == "call" for line in lines) == 16


def test_a_cap_on_money_stops_a_class_that_has_no_prices_before_it_calls(arena, server):
    with pytest.raises(StopRun, match="max_cost needs input_price"):
        arena(f"{__name__}:Careless", seatings="visitor", max_cost=5).run(workers=0)
    assert not server.requests


@pytest.mark.parametrize("agent", ["Reflective", "Careless"])
def test_in_the_play_command(server, agent, tmp_path, monkeypatch):
    def play(*options):
        command = ["play", f"--players={__name__}:{agent},idle", f"--out={tmp_path}", "--no-gif", *TINY_OPTIONS]
        monkeypatch.setattr(sys, "argv", ["settlement", *command, *options])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, len(server.requests)

    assert [play("--max-calls=5"), play("--max-calls=5"), play(), play()] == [(1, 5), (1, 5), (0, 8), (0, 8)]


def test_outside_a_run_a_model_that_was_made_in_one_is_free_of_it(arena, server):
    with pytest.raises(StopRun):
        arena(f"{__name__}:Careless", seatings="visitor", llm=LLMSettings(max_calls=1)).run(workers=0)
    assert shared_adviser(server.url)("And now?") and len(server.requests) == 2
