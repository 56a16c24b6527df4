"""The masks of the Dict action space, as users get them: an array for each key, and a tuple for each bundle."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, starmap
from operator import itemgetter
from typing import Any, get_type_hints

import numpy as np

from ..engine.data.records import row_type
from ..engine.data.state import Array
from ..engine.perception.dict_masks import DictMask
from ..scenarios.config import Config
from .observations import carry_limits

CHOICES = tuple(get_type_hints(DictMask))  # the Discrete keys
BUNDLES = ("give", "take")


def by_key(choices: Any, give: Any, take: Any) -> dict[str, Any]:
    """Name an item for each key of `DictMask`, and the two bundles."""
    kind, move, gather, building, site, trader, listener, message, interact, profession, time = choices
    return {  # written out, since zipping the keys takes twice as long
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
def _bundle_mask(most: bytes, carry_limits: bytes) -> tuple[Array, ...]:
    return tuple(map(_amount_mask, most, carry_limits))


class MaskLayout:
    """Where each key lies in a row of masks, for one table."""

    def __init__(self, config: Config) -> None:
        self.dtype = row_type(DictMask, config.table.vocabulary)
        self.sizes = {key: self.dtype[key].itemsize for key in CHOICES}
        self.starts = np.cumsum([0, *self.sizes.values()], dtype=np.int64)
        self.split = itemgetter(*starmap(slice, pairwise(self.starts.tolist())))
        self.carry_limits = bytes(carry_limits(config))


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, most: Array, layout: MaskLayout) -> None:
        self._rows, self._split, self._limits = rows, layout.split, layout.carry_limits
        self._most = most.view(f"V{len(self._limits)}").tolist()

    def __getitem__(self, seat: int) -> dict[str, Any]:
        (give, take), limits = self._most[seat], self._limits
        return by_key(self._split(self._rows[seat]), _bundle_mask(give, limits), _bundle_mask(take, limits))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self._rows)))
