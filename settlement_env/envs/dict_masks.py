"""The masks of the Dict action space, as users get them: an array for each key, and a tuple for each bundle."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..engine.kinds import RESOURCE_COUNT
from ..engine.masks import STARTS
from ..engine.state import Array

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
def _amount_masks(carry_limit: int) -> list[Array]:
    """For each amount, a read-only mask that allows up to it. Sharing them spares eight arrays an observation."""
    ones_then_zeros = np.repeat(np.array([1, 0], np.int8), [carry_limit + 1, carry_limit])
    return list(sliding_window_view(ones_then_zeros, carry_limit + 1)[::-1])


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, most: list[list[int]], carry_limit: int) -> None:
        self._rows, self._most, self._carry_limit = rows, most, carry_limit

    def __getitem__(self, seat: int) -> dict[str, Any]:
        amounts = itemgetter(*self._most[seat])(_amount_masks(self._carry_limit))
        return by_key(_split(self._rows[seat]), amounts[:RESOURCE_COUNT], amounts[RESOURCE_COUNT:])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self._rows)))
