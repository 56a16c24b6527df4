"""`action_mode="dict"`: translating between the Dict space, whose targets are cells, and `Action`s."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.compiling.jit import specialised
from ..engine.data.grid import is_building, is_deposit, seat_on, thing_of
from ..engine.data.kinds import FIRST_DEPOSIT, NOBODY, REQUEST_HELP
from ..engine.data.reasons import Reason
from ..engine.data.verbs import ACTION_TYPES, CIVIC_VERBS, VERBS, Aim
from ..engine.perception.dict_masks import write_masks
from ..errors import unknown
from ..runtime.action import Action
from ..runtime.goods import Goods
from ..runtime.orders import Choice
from ..runtime.world import LiveWorld
from .dict_masks import BUNDLES, CHOICES, MaskLayout, Masks, by_key
from .dict_space import ActionSpace
from .dict_targets import KEYS, KIND_KEYS, Meaning, meanings_of, value_of
from .flat_actions import whole_number
from .observations import mask_space

_KEYS = {*CHOICES, *BUNDLES, "message"}
_NO_TARGET = (Reason.NO_PARTNER, Reason.TOO_FAR, Reason.NOWHERE_TO_CALL, Reason.NO_DEPOSIT)
_FIELDS = {name: set(verb.about.parameters.values()) for name, verb in VERBS.items()}


class ActionWithMessage(dict[str, Any]):
    """A member of the Dict space. Its text is an attribute, since the space has no key for it."""

    message = ""


class DictActions:
    def __init__(self, world: LiveWorld) -> None:
        self._world, self._codec, self._layout = world, world.codec, MaskLayout(world.config)
        self._sizes, self._limits = self._layout.sizes, self._layout.carry_limits
        self._meanings = meanings_of(self._codec.vocabulary)
        # By the value of `action_type`: its key, its meanings, and a ready choice for each that is a whole action.
        self._by_type = [
            (
                KEYS[name],
                self._meanings[name],
                [
                    None if at or entry else self._codec.choice(Action(verb, kind))
                    for verb, kind, at, entry in self._meanings[name]
                ],
            )
            for name in ACTION_TYPES
        ]
        self._most = np.zeros((world.config.num_agents, len(BUNDLES) * len(self._limits)), np.uint8)
        self._blank_rows = np.tile(self._layout.always_legal, (world.config.num_agents, 1))
        self._write_masks: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_write_masks": None}

    def space(self) -> spaces.Space[Any]:
        return ActionSpace.of(self._layout)

    def mask_space(self) -> spaces.Space[Any]:
        amounts = [mask_space(limit + 1) for limit in self._limits]
        parts = by_key(map(mask_space, self._sizes.values()), amounts, amounts)
        return spaces.Dict([(key, spaces.Tuple(part) if key in BUNDLES else part) for key, part in parts.items()])

    def masks(self) -> Masks:
        """Every seat's mask for this turn."""
        layout = self._layout
        rows = self._blank_rows.copy()
        layout.allow_civics(rows, self._world.simulation.observations.mask)
        arguments = self._world.simulation.batch, layout.probes, layout.starts, rows, self._most
        self._write_masks = self._write_masks or specialised(write_masks, *arguments)
        self._write_masks(*arguments)
        return Masks(rows, self._most, layout)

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
        key, meanings, ready = self._by_type[self._choice(action, "action_type")]
        value = self._choice(action, key)
        return ready[value] or self._targeted(seat, meanings[value], action)

    def _targeted(self, seat: int, meaning: Meaning, action: Mapping[str, Any]) -> Choice:
        if meaning.entry:
            notice = _message(action) if "message" in _FIELDS[meaning.verb] else ""
            return self._codec.choice(self._world.menu_action(seat, meaning.entry)._replace(message=notice))
        name, (dx, dy), (x, y) = meaning.verb, meaning.offset or (0, 0), self._world.positions[seat].tolist()
        cell, vocabulary = self._world.cell_at((x + dx, y + dy)), self._codec.vocabulary
        if (
            name == "trade"
            and vocabulary.priced
            and max(abs(dx), abs(dy)) == 1
            and is_building(self._world.params, cell)
        ):
            name = "market"
        verb, fields, nothing = VERBS[name], _FIELDS[name], self._codec.no_goods
        kind = vocabulary.kinds[verb][meaning.kind] if meaning.kind else 0
        if name in KIND_KEYS:
            kind = self._choice(action, KIND_KEYS[name])
        elif verb.about.target.aim == Aim.DEPOSIT and is_deposit(self._world.params, cell):
            kind = thing_of(cell) - FIRST_DEPOSIT
        give = self._bundle(action, "give") if "give" in fields else nothing
        take = self._bundle(action, "take") if "take" in fields else nothing
        message = _message(action) if "message" in fields else ""
        partner = seat_on(self._world.params, cell) if "partner" in fields else NOBODY
        if name == "communicate" and vocabulary.calls and partner == seat:
            kind, partner = REQUEST_HELP, NOBODY
        return self._codec.pack(
            verb, kind, x + dx, y + dy, partner, len(message), give, take, self._codec.no_terms
        ), message

    def _choice(self, action: Mapping[str, Any], key: str) -> int:
        try:
            value = action[key]
        except KeyError:
            raise ValueError(f"the action needs the key {key!r}") from None
        size = self._sizes[key]
        return value if type(value) is int and 0 <= value < size else whole_number(key, value, size)

    def encode(self, seat: int, action: Action) -> ActionWithMessage:
        """Raises `ValueError` if the space cannot say it; an illegal action that it can say is returned."""
        chosen = self._codec.checked(action)
        reason = self._world.check(seat, action)
        if reason in _NO_TARGET or (action.verb == "market" and reason == Reason.NO_BUILDING):
            # The cell alone would tell of the unseen, or mean another.
            raise ValueError(f"cannot {action.verb}: {reason.sentence}")
        for most, *amounts in zip(self._limits, chosen.gives, chosen.takes, strict=True):
            if action.verb == "trade" and max(amounts) > most:
                raise ValueError(f"cannot trade: nobody carries more than {most} of a resource")
        encoded = ActionWithMessage(dict.fromkeys(CHOICES, 0), action_type=ACTION_TYPES.index(action.action_type))
        for key, bundle in zip(BUNDLES, (chosen.gives, chosen.takes), strict=True):
            encoded[key] = np.minimum(bundle, list(self._limits), dtype=np.int64)
        if action.verb in CIVIC_VERBS:
            encoded[KEYS[action.action_type]], encoded.message = self._civic_value(seat, action), action.message
            return encoded
        try:
            encoded |= self._parameters(seat, action, chosen.kind)
        except ValueError:
            raise ValueError(f"cannot {action.verb}: {reason.sentence}") from None
        encoded.message = action.message
        return encoded

    def _civic_value(self, seat: int, action: Action) -> int:
        for value, meaning in enumerate(self._meanings[action.action_type]):
            if meaning.entry and self._world.menu_action(seat, meaning.entry) == action._replace(message=""):
                return value
        raise ValueError(f"cannot {action.verb}: those terms are not on the menu; settlement_env.play takes any")

    def _parameters(self, seat: int, action: Action, kind: int) -> dict[str, int]:
        positions = self._world.positions
        if action.partner is not None and action.partner not in range(len(positions)):
            raise ValueError
        cell = action.position or positions[seat if action.partner is None else action.partner]
        dx, dy = np.subtract(cell, positions[seat]).tolist()
        kinds = {KIND_KEYS[action.verb]: kind} if action.verb in KIND_KEYS else {}
        return {KEYS[action.action_type]: value_of(action, (dx, dy), self._meanings[action.action_type])} | kinds

    def _bundle(self, action: Mapping[str, Any], key: str) -> Goods:
        amounts = action.get(key, self._codec.no_goods)
        amounts = amounts.tolist() if hasattr(amounts, "tolist") else amounts
        if not isinstance(amounts, (list, tuple)) or len(amounts) != len(self._limits):
            raise ValueError(f"{key} must be {len(self._limits)} amounts, not {action[key]!r:.80}")
        for amount, most in zip(amounts, self._limits, strict=False):
            if type(amount) is not int or not 0 <= amount <= most:
                whole_number(key, amount, most + 1)
        return tuple(amounts)


def _message(action: Mapping[str, Any]) -> str:
    message = action.get("message", getattr(action, "message", ""))
    if not isinstance(message, str):
        raise ValueError(f"message must be text, not {message!r:.80}")
    return message
