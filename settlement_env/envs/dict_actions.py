"""`action_mode="dict"`: translating between the Dict space, whose targets are cells, and `Action`s."""

from collections.abc import Mapping
from itertools import pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from ..action import NO_GOODS, Action, Goods, Position, to_order
from ..engine.grid import cell_number
from ..engine.kinds import (
    ACTION_TYPES,
    AGENT,
    FIRST_DEPOSIT,
    NOBODY,
    PROFESSION_COUNT,
    RESOURCE_COUNT,
    VERBS,
    Verb,
)
from ..engine.masks import CHOICES, NEAR_CELLS, write_masks
from ..engine.reasons import Reason
from ..engine.shapes import AROUND_COUNT, AROUND_X, AROUND_Y, NEAR_RADIUS, VIEW_RADIUS
from ..errors import unknown
from ..world import Choice, World
from .dict_space import BUNDLES, ActionSpace, Masks, by_key, mask_bounds
from .flat_actions import whole_number
from .observations import mask_space

_TYPES = tuple(ACTION_TYPES)
_VERBS = {action_type: [VERBS[verb] for verb in verbs] for action_type, verbs in ACTION_TYPES.items()}
_AROUND = tuple(zip(AROUND_X, AROUND_Y, strict=True))
_KEYS = {*CHOICES, *BUNDLES, "message"}


class ActionWithMessage(dict[str, Any]):
    """A member of the Dict space. Its text is an attribute, since the space has no key for it."""

    message = ""


class DictActions:
    def __init__(self, world: World) -> None:
        self._world = world
        self._carry_limit = world.config.carry_limit
        self._bounds = mask_bounds(self._carry_limit).tolist()
        self._split = itemgetter(*starmap(slice, pairwise(self._bounds)))

    def space(self) -> spaces.Space[Any]:
        return ActionSpace.up_to(self._carry_limit)

    def mask_space(self) -> spaces.Space[Any]:
        parts = by_key([mask_space(size) for size in np.diff(self._bounds).tolist()])
        return spaces.Dict([(key, spaces.Tuple(part) if key in BUNDLES else part) for key, part in parts.items()])

    def masks(self) -> Masks:
        """Every seat's mask for this turn."""
        rows = np.zeros((len(self._world.agents), self._bounds[-1]), np.int8)
        write_masks(self._world.simulation.batch, rows)
        return Masks(rows, self._split)

    def play(self, chosen: Mapping[int, Choice]) -> None:
        self._world.step_orders(chosen)

    def read(self, seat: int, action: Any) -> Choice:
        """Straight to the engine's order: going through an `Action` would check everything twice."""
        if not isinstance(action, (dict, Mapping)):
            raise ValueError(f"an action is a dict, not {action!r:.80}; action_mode='flat' takes numbers")
        if not _KEYS.issuperset(action):
            raise ValueError(unknown("action key", next(key for key in action if key not in _KEYS), sorted(_KEYS)))
        action_type = _TYPES[_choice(action, "action_type")]
        verbs, use, kind, place, partner = ACTION_TYPES[action_type], 0, 0, (0, 0), NOBODY
        give, take, message = NO_GOODS, NO_GOODS, ""
        match action_type:
            case "time_action":
                use = _choice(action, "time_action")
            case "move":
                kind = _choice(action, "move")
            case "gather":
                place = self._adjacent(seat, _choice(action, "gather"))
                resource = self._world.thing_at(place)[0] - FIRST_DEPOSIT
                kind = resource if 0 <= resource < RESOURCE_COUNT else 0
            case "build":
                kind = _choice(action, "building_type")
                place = self._cell(seat, _choice(action, "build_at"), NEAR_RADIUS)
            case "trade":
                partner = self._seat_on(seat, _choice(action, "trade_with"), NEAR_RADIUS)
                give, take = self._bundle(action, "give"), self._bundle(action, "take")
            case "communicate":
                partner = self._seat_on(seat, _choice(action, "talk_to"), VIEW_RADIUS)
                kind, message = _choice(action, "message_type"), _message(action)
            case "interact_building":
                use, turn = divmod(_choice(action, "interact"), AROUND_COUNT)
                place = self._adjacent(seat, turn)
                give = self._bundle(action, "give") if verbs[use] == Verb.STORE else NO_GOODS
                take = self._bundle(action, "take") if verbs[use] == Verb.RETRIEVE else NO_GOODS
            case "profession":
                kind = _choice(action, "profession")
                if kind >= PROFESSION_COUNT:
                    collaborating, cell = divmod(kind - PROFESSION_COUNT, NEAR_CELLS)
                    use, kind, partner = 1 + collaborating, 0, self._seat_on(seat, cell, NEAR_RADIUS)
        return (verbs[use], kind, *place, partner, *give, *take, len(message)), message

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
        target = action.position or positions[seat if action.partner is None else action.partner]
        dx, dy = np.subtract(target, positions[seat]).tolist()
        use = _VERBS[action.action_type].index(action.verb)

        def cell(radius: int) -> int:
            if max(abs(dx), abs(dy)) > radius:
                raise ValueError
            return cell_number(dx, dy, radius)

        match action.action_type:
            case "move":
                return {"move": kind}
            case "gather":
                return {"gather": _AROUND.index((dx, dy))}
            case "build":
                return {"building_type": kind, "build_at": cell(NEAR_RADIUS)}
            case "trade":
                return {"trade_with": cell(NEAR_RADIUS)}
            case "communicate":
                return {"talk_to": cell(VIEW_RADIUS), "message_type": kind}
            case "interact_building":
                return {"interact": use * AROUND_COUNT + _AROUND.index((dx, dy))}
            case "profession":
                return {"profession": PROFESSION_COUNT + (use - 1) * NEAR_CELLS + cell(NEAR_RADIUS) if use else kind}
        return {"time_action": use}

    def _offset(self, seat: int, dx: int, dy: int) -> Position:
        x, y = self._world.positions[seat].tolist()
        return x + dx, y + dy

    def _adjacent(self, seat: int, turn: int) -> Position:
        return self._offset(seat, *_AROUND[turn])

    def _cell(self, seat: int, number: int, radius: int) -> Position:
        row, column = divmod(number, 2 * radius + 1)
        return self._offset(seat, column - radius, row - radius)

    def _seat_on(self, seat: int, number: int, radius: int) -> int:
        thing, occupant = self._world.thing_at(self._cell(seat, number, radius))
        return occupant if thing == AGENT else NOBODY

    def _bundle(self, action: Mapping[str, Any], key: str) -> Goods:
        amounts = action.get(key, NO_GOODS)
        amounts = amounts.tolist() if hasattr(amounts, "tolist") else amounts
        if not isinstance(amounts, (list, tuple)) or len(amounts) != RESOURCE_COUNT:
            raise ValueError(f"{key} must be {RESOURCE_COUNT} amounts, not {action[key]!r:.80}")
        return tuple([whole_number(key, amount, self._carry_limit + 1) for amount in amounts])


def _choice(action: Mapping[str, Any], key: str) -> int:
    try:
        return whole_number(key, action[key], CHOICES[key])
    except KeyError:
        raise ValueError(f"the action needs the key {key!r}") from None


def _message(action: Mapping[str, Any]) -> str:
    message = action.get("message", getattr(action, "message", ""))
    if not isinstance(message, str):
        raise ValueError(f"message must be text, not {message!r:.80}")
    return message
