"""`action_mode="dict"`: translating between the Dict space, whose targets are cells, and `Action`s."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.compiling.jit import specialised
from ..engine.data.grid import is_deposit, seat_on, thing_of
from ..engine.data.kinds import ACTION_TYPES, FIRST_DEPOSIT, NOBODY, RESOURCE_COUNT
from ..engine.data.reasons import Reason
from ..engine.perception.dict_masks import CHOICES, ROW_LENGTH, write_masks
from ..errors import unknown
from ..runtime.action import NO_GOODS, VERB_CODES, WITH_A_PARTNER, Action, Goods, to_order
from ..runtime.world import Choice, LiveWorld, as_choice, pack_order
from .dict_masks import BUNDLES, Masks, by_key
from .dict_space import ActionSpace
from .dict_targets import KIND_KEYS, TARGETS, value_of
from .flat_actions import whole_number
from .observations import mask_space

_TYPES = tuple(ACTION_TYPES)
_KEYS = {*CHOICES, *BUNDLES, "message"}
# By the value of `action_type`: its key, that key's targets, and a ready choice for each that is a whole action.
_MEANINGS = [
    (key, targets, [None if target.offset else as_choice(Action(target.verb, target.kind)) for target in targets])
    for key, targets in map(TARGETS.__getitem__, _TYPES)
]


class ActionWithMessage(dict[str, Any]):
    """A member of the Dict space. Its text is an attribute, since the space has no key for it."""

    message = ""


class DictActions:
    def __init__(self, world: LiveWorld) -> None:
        self._world = world
        self._carry_limit = world.config.carry_limit
        self._most = np.zeros((world.config.num_agents, len(BUNDLES) * RESOURCE_COUNT), np.uint8)
        self._write_masks: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_write_masks": None}

    def space(self) -> spaces.Space[Any]:
        return ActionSpace.up_to(self._carry_limit)

    def mask_space(self) -> spaces.Space[Any]:
        parts = by_key(map(mask_space, CHOICES.values()), *[[mask_space(self._carry_limit + 1)] * RESOURCE_COUNT] * 2)
        return spaces.Dict([(key, spaces.Tuple(part) if key in BUNDLES else part) for key, part in parts.items()])

    def masks(self) -> Masks:
        """Every seat's mask for this turn."""
        batch, rows = self._world.simulation.batch, np.zeros((len(self._most), ROW_LENGTH), np.int8)
        self._write_masks = self._write_masks or specialised(write_masks, batch, rows, self._most)
        self._write_masks(batch, rows, self._most)
        return Masks(rows, self._most, self._carry_limit)

    def play(self, chosen: Sequence[Choice]) -> None:
        self._world.step_orders(chosen)

    def read_all(self, actions: Sequence[Any]) -> list[Choice]:
        return list(map(self.read, self._world.living, actions))

    def read(self, seat: int, action: Any) -> Choice:
        """Straight to the engine's order: going through an `Action` would check everything twice."""
        if not isinstance(action, (dict, Mapping)):
            raise ValueError(f"an action is a dict, not {action!r:.80}; action_mode='flat' takes numbers")
        if not _KEYS.issuperset(action):
            raise ValueError(unknown("action key", next(key for key in action if key not in _KEYS), sorted(_KEYS)))
        key, targets, ready = _MEANINGS[_choice(action, "action_type")]
        value = _choice(action, key)
        return ready[value] or self._targeted(seat, targets[value], action)

    def _targeted(self, seat: int, target: Any, action: Mapping[str, Any]) -> Choice:
        (verb, _, (dx, dy)), (x, y) = target, self._world.positions[seat].tolist()
        place = x + dx, y + dy
        cell = self._world.cell_at(place)
        kind = _choice(action, KIND_KEYS[verb]) if verb in KIND_KEYS else 0
        if verb == "gather" and is_deposit(cell):
            kind = thing_of(cell) - FIRST_DEPOSIT
        give = self._bundle(action, "give") if verb in ("trade", "store") else NO_GOODS
        take = self._bundle(action, "take") if verb in ("trade", "retrieve") else NO_GOODS
        message = _message(action) if verb == "communicate" else ""
        partner = seat_on(cell) if VERB_CODES[verb] in WITH_A_PARTNER else NOBODY
        return pack_order(VERB_CODES[verb], kind, *place, partner, *give, *take, len(message)), message

    def encode(self, seat: int, action: Action) -> ActionWithMessage:
        """Raises `ValueError` if the space cannot say it; an illegal action that it can say is returned."""
        _, kind, *_ = to_order(action)
        reason = self._world.check(seat, action)
        if reason in (Reason.NO_PARTNER, Reason.NO_DEPOSIT):  # the cell alone would tell of the unseen, or mean another
            raise ValueError(f"cannot {action.verb}: {reason.sentence}")
        if action.verb == "trade" and max(*action.give, *action.take) > self._carry_limit:
            raise ValueError(f"cannot trade: nobody carries more than {self._carry_limit} of a resource")
        encoded = ActionWithMessage(dict.fromkeys(CHOICES, 0), action_type=_TYPES.index(action.action_type))
        for key, bundle in zip(BUNDLES, (action.give, action.take), strict=True):
            encoded[key] = np.minimum(bundle, self._carry_limit, dtype=np.int64)
        try:
            encoded |= self._parameters(seat, action, kind)
        except ValueError:
            raise ValueError(f"cannot {action.verb}: {reason.sentence}") from None
        encoded.message = action.message
        return encoded

    def _parameters(self, seat: int, action: Action, kind: int) -> dict[str, int]:
        positions = self._world.positions
        if action.partner is not None and action.partner not in range(len(positions)):
            raise ValueError
        cell = action.position or positions[seat if action.partner is None else action.partner]
        dx, dy = np.subtract(cell, positions[seat]).tolist()
        key, _ = TARGETS[action.action_type]
        kinds = {KIND_KEYS[action.verb]: kind} if action.verb in KIND_KEYS else {}
        return {key: value_of(action, (dx, dy))} | kinds

    def _bundle(self, action: Mapping[str, Any], key: str) -> Goods:
        amounts = action.get(key, NO_GOODS)
        amounts = amounts.tolist() if hasattr(amounts, "tolist") else amounts
        if not isinstance(amounts, (list, tuple)) or len(amounts) != RESOURCE_COUNT:
            raise ValueError(f"{key} must be {RESOURCE_COUNT} amounts, not {action[key]!r:.80}")
        for amount in amounts:
            if type(amount) is not int or not 0 <= amount <= self._carry_limit:
                whole_number(key, amount, self._carry_limit + 1)
        return tuple(amounts)


def _choice(action: Mapping[str, Any], key: str) -> int:
    try:
        value = action[key]
    except KeyError:
        raise ValueError(f"the action needs the key {key!r}") from None
    return value if type(value) is int and 0 <= value < CHOICES[key] else whole_number(key, value, CHOICES[key])


def _message(action: Mapping[str, Any]) -> str:
    message = action.get("message", getattr(action, "message", ""))
    if not isinstance(message, str):
        raise ValueError(f"message must be text, not {message!r:.80}")
    return message
