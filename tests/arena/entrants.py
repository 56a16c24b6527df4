"""Entrants that misbehave, and a game small enough to play hundreds of times."""

import os
import time
from pathlib import Path

from settlement_baselines import GreedyAgent, RandomAgent
from settlement_env import StopRun
from settlement_wrappers.llm import LLMPolicy

TINY = {"size": 24, "num_agents": 3, "max_cycles": 4}
TINY_OPTIONS = [f"--set={name}={value}" for name, value in TINY.items()]
HOSTILE = "=1+1 <script>alert(1)</script> [red]$x^$\x1b[2J"


def named(agent):
    return f"{__name__}:{agent.__name__}"


class Unbuildable(RandomAgent):
    def __init__(self, seat_id):
        raise RuntimeError(HOSTILE)


class FailsInSeatOne(RandomAgent):
    def reset(self, seed=None):
        super().reset(seed)
        if self.seat_id == 1:
            raise KeyError("seat 1")


class Raises(RandomAgent):
    def act(self, state, legal_actions, *, timeout=None):
        raise RuntimeError(HOSTILE)


class Hangs(RandomAgent):
    def act(self, state, legal_actions, *, timeout=None):
        time.sleep(3)


class Crashes(RandomAgent):
    def act(self, state, legal_actions, *, timeout=None):
        os._exit(3)


class Quits(RandomAgent):
    def act(self, state, legal_actions, *, timeout=None):
        raise StopRun("it has had enough")


class OwnModel(LLMPolicy):
    """At its own prices, and with a cap of its own on each episode."""

    def __init__(self, seat_id):
        url, cap = os.environ["ARENA_URL"], int(os.environ.get("ARENA_CAP", 100))
        super().__init__("own", seat_id, base_url=url, input_price=400, output_price=900, max_calls=cap)


class Chatty(GreedyAgent):
    def reset(self, seed=None):
        super().reset(seed)
        print("hello")


class Gated(GreedyAgent):
    """Once some episodes are saved, halts in mid-episode for as long as a gate file exists, and says who it is."""

    def act(self, state, legal_actions, *, timeout=None):
        gate = Path(os.environ.get("ARENA_GATE", "no gate"))
        while state.turn == 2 and gate.exists() and len(list(gate.parent.glob("run/episodes/*.json"))) >= 3:
            (gate.parent / f"{os.getpid()}.waiting").touch()
            time.sleep(0.02)
        return super().act(state, legal_actions)


class Scripted(RandomAgent):
    """Always takes the verb that its checkpoint names."""

    def __init__(self, seat_id, checkpoint):
        super().__init__(seat_id)
        self.verb = Path(checkpoint).read_text()

    def act(self, state, legal_actions, *, timeout=None):
        return next(action for action in legal_actions if action.verb == self.verb)
