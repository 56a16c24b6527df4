"""The Dict action space, with a quick `sample`."""

from collections.abc import Callable, Mapping
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.compiling.jit import kernel, specialised
from ..engine.data.rng import below
from ..engine.data.state import Array
from .dict_masks import BUNDLES, CHOICES, MaskLayout, by_key

_GIVE = len(CHOICES)
_choices_of = itemgetter(*CHOICES)


@kernel
def _pick(row: bytes, bounds: Array, seed: int, picks: Array) -> bool:
    """Pick among the allowed values of each part of a row of masks. Returns False if a part allows none."""
    for part in range(len(picks)):
        allowed = 0
        for value in range(bounds[part], bounds[part + 1]):
            allowed += row[value] != 0
        if allowed == 0:
            return False
        skip, value = below(seed, part, allowed), bounds[part]
        while row[value] == 0 or skip:
            skip -= row[value] != 0
            value += 1
        picks[part] = value - bounds[part]
    return True


@cache
def _picker() -> Callable[[bytes, Array, int, Array], bool]:
    return specialised(_pick, b"", np.zeros(0, np.int64), 0, np.zeros(0, np.int64))


class ActionSpace(spaces.Dict):
    """Samples all keys in one go. Gymnasium's own way takes many times as long as a step."""

    def __init__(self, spaces: Any = None, seed: Any = None, **options: Any) -> None:
        super().__init__(spaces, seed, **options)
        parts: Any = self.spaces
        sizes = [*(parts[key].n for key in CHOICES), *parts["give"].nvec, *parts["take"].nvec]
        self._bounds = np.cumsum([0, *sizes], dtype=np.int64)
        self._row_length, self._part_count = int(self._bounds[-1]), len(sizes)
        self._take = _GIVE + len(parts["give"].nvec)

    @classmethod
    def of(cls, layout: MaskLayout) -> "ActionSpace":
        choices = [(key, spaces.Discrete(size)) for key, size in layout.sizes.items()]
        amounts = [limit + 1 for limit in layout.carry_limits]
        return cls([*choices, *((key, spaces.MultiDiscrete(amounts)) for key in BUNDLES)])

    def sample(self, mask: Mapping[str, Any] | None = None, probability: Any = None) -> dict[str, Any]:
        if mask is None or probability is not None or len(mask) != len(self.spaces):
            return super().sample(mask, probability)  # type: ignore[arg-type]
        try:
            row = b"".join((*_choices_of(mask), *mask["give"], *mask["take"]))
        except (KeyError, TypeError):
            row = b""
        picks, seed = np.empty(self._part_count, np.int64), self.np_random.bit_generator.random_raw() >> 1
        if len(row) == self._row_length and _picker()(row, self._bounds, seed, picks):
            return by_key(picks.tolist()[:_GIVE], picks[_GIVE : self._take], picks[self._take :])
        return super().sample(dict(mask))  # which says what is wrong with the mask
