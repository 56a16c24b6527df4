"""The masks of the Dict action space, as users get them: an array for each key, and a tuple for each bundle."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from ..engine.data.kinds import RESOURCE_COUNT
from ..engine.data.state import Array
from ..engine.perception.dict_masks import STARTS

BUNDLES = ("give", "take")
_split = itemgetter(*starmap(slice, pairwise(STARTS)))


def by_key(choices: Any, give: Any, take: Any) -> dict[str, Any]:
    """Name an item for each of `CHOICES`, and the two bundles."""
    kind, move, gather, building, site, trader, listener, message, interact, profession, time = choices
    return {  # written out, since zipping `CHOICES` takes twice as long
        "action_type": kind,
        "move": move,
        "gather": gather,
        "building_type": building,
        "build_at": site,
        "trade_with": trader,
        "talk_to": listener,
        "message_type": message,
        "interact": interact,
        "profession": profession,
        "time_action": time,
        "give": give,
        "take": take,
    }


@cache
def _amount_mask(most: int, carry_limit: int) -> Array:
    """Read-only, since sharing these spares eight arrays an observation."""
    return np.frombuffer(bytes(amount <= most for amount in range(carry_limit + 1)), np.int8)


@lru_cache(maxsize=4096)
def _bundle_mask(most: bytes, carry_limit: int) -> tuple[Array, ...]:
    return tuple([_amount_mask(amount, carry_limit) for amount in most])


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, most: Array, carry_limit: int) -> None:
        self._rows, self._carry_limit = rows, carry_limit
        self._most = most.view(f"V{RESOURCE_COUNT}").tolist()

    def __getitem__(self, seat: int) -> dict[str, Any]:
        (give, take), limit = self._most[seat], self._carry_limit
        return by_key(_split(self._rows[seat]), _bundle_mask(give, limit), _bundle_mask(take, limit))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self._rows)))
