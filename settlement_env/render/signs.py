"""The sign beside an agent, which tells what it has just done."""

from collections.abc import Sequence

from ..runtime.action import Action
from ..runtime.goods import Goods
from .sprites import sprite_name

CALL = "call"
_BY_VERB = {
    "communicate": "speech",
    "trade": "exchange",
    "market": "exchange",
    "train": "star",
    "collaborate": "star",
    "rest": "sleep",
    "house_rest": "sleep",
    "work": "hammer",
}


def sign_of(action: Action, moved: Goods, goods: Sequence[str], heard: bool) -> str | None:
    """The sprite for an action that was done. A message to a partner is a call too if it was `heard` as one."""
    if heard or action.is_a_call:
        return CALL
    made = [good for good, units in zip(goods, moved, strict=False) if units > 0 and action.verb == "work"]
    return sprite_name("good", made[0]) if made else _BY_VERB.get(action.verb)
