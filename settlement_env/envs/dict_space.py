"""The Dict action space, with a quick `sample`."""

from collections.abc import Callable, Mapping
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.compiling.jit import kernel, specialised
from ..engine.data.kinds import RESOURCE_COUNT
from ..engine.data.rng import below
from ..engine.data.state import Array
from ..engine.perception.dict_masks import CHOICES
from .dict_masks import BUNDLES, by_key

_GIVE, _TAKE = len(CHOICES), len(CHOICES) + RESOURCE_COUNT
_PART_COUNT = _TAKE + RESOURCE_COUNT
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
        self._bounds = np.cumsum([0, *CHOICES.values(), *self["give"].nvec, *self["take"].nvec], dtype=np.int64)  # type: ignore[attr-defined]
        self._row_length = int(self._bounds[-1])

    @classmethod
    def up_to(cls, carry_limit: int) -> "ActionSpace":
        choices = [(key, spaces.Discrete(size)) for key, size in CHOICES.items()]
        return cls([*choices, *((key, spaces.MultiDiscrete([carry_limit + 1] * RESOURCE_COUNT)) for key in BUNDLES)])

    def sample(self, mask: Mapping[str, Any] | None = None, probability: Any = None) -> dict[str, Any]:
        if mask is None or probability is not None or len(mask) != len(self.spaces):
            return super().sample(mask, probability)  # type: ignore[arg-type]
        try:
            row = b"".join((*_choices_of(mask), *mask["give"], *mask["take"]))
        except (KeyError, TypeError):
            row = b""
        picks, seed = np.empty(_PART_COUNT, np.int64), self.np_random.bit_generator.random_raw() >> 1
        if len(row) == self._row_length and _picker()(row, self._bounds, seed, picks):
            return by_key(picks.tolist()[:_GIVE], picks[_GIVE:_TAKE], picks[_TAKE:])
        return super().sample(dict(mask))  # which says what is wrong with the mask
