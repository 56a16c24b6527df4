"""The actions of the town's planner as it was released, so that the rules' golden tests outlive that planner."""

import gzip
import json
from functools import cache, partial

from settlement_env import Action, Agent
from tests.helpers import ROOT


@cache
def _games():
    """By game and seat, an action's fields for each turn."""
    return json.loads(gzip.decompress((ROOT / "tests/samples/golden-actions-v2.json.gz").read_bytes()))


class Recorded(Agent):
    def __init__(self, game, seat):
        super().__init__(seat)
        self.actions = _games()[game][str(seat)]

    def act(self, state, legal_actions, *, timeout=None):
        return Action(*(tuple(field) if isinstance(field, list) else field for field in self.actions[state.turn]))


def as_in(game):
    """A player that repeats what its seat did in that game."""
    return partial(Recorded, game)
