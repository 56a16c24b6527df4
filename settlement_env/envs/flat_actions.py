"""`action_mode="flat"`: an action is a place on the menu."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.data.reasons import Reason
from ..engine.data.state import Array
from ..engine.data.verbs import CIVIC_VERBS
from ..runtime.action import Action
from ..runtime.world import LiveWorld
from .observations import mask_space


def whole_number(name: str, value: Any, limit: int) -> int:
    """The value, if it is in `Discrete(limit)`."""
    try:
        number = operator.index(value)
    except TypeError:
        number = -1
    if not 0 <= number < limit:
        raise ValueError(f"{name} must be a whole number from 0 to {limit - 1}, not {value!r:.80}")
    return number


class FlatActions:
    noun = "a flat action"

    def __init__(self, world: LiveWorld, size: int | None = None) -> None:
        self._world = world
        self._size = size or len(world.scenario.spaces.FLAT_ACTIONS)
        self._on_the_menu = bytes(range(self._size))

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self._size)

    def mask_space(self) -> spaces.Space[Any]:
        return mask_space(self._size)

    def masks(self) -> Array:
        """Every seat's mask for this turn."""
        return self._world.simulation.observations.mask.copy()

    def read_all(self, actions: Sequence[Any]) -> Sequence[int]:
        """Raises `TypeError` or `ValueError` if any is bad, without saying which."""
        choices = bytes(actions)
        if choices.translate(None, self._on_the_menu):
            raise ValueError
        return choices

    def read(self, seat: int, action: Any) -> int:
        if type(action) is int and 0 <= action < self._size:  # the usual case, without a call
            return action
        return whole_number(self.noun, action, self._size)

    def play(self, chosen: Sequence[int]) -> None:
        self._world.step_menu(chosen)

    def encode(self, seat: int, action: Action) -> int:
        reason, percept = self._world.check(seat, action), self._world.percept(seat)
        entries = np.flatnonzero(percept.observation["action_mask"]).tolist()
        for entry, offered in zip(entries, percept.legal_actions, strict=False):
            if offered == action._replace(message=""):
                return entry
        other_way = "settlement_env.play" if action.verb in CIVIC_VERBS else "action_mode='dict'"
        cause = f"it is not on the flat menu; {other_way} can express it"
        raise ValueError(f"cannot {action.verb}: {cause if reason == Reason.OK else reason.sentence}")
