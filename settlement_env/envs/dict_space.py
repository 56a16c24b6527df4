"""The Dict action space, with a quick `sample`, and its masks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.kinds import RESOURCE_COUNT
from ..engine.masks import CHOICES
from ..engine.state import Array

BUNDLES = ("give", "take")
_GIVE, _TAKE = len(CHOICES), len(CHOICES) + RESOURCE_COUNT


def mask_bounds(carry_limit: int) -> Array:
    """Where each key's mask, and then each amount's, begins in a row of masks; last, the row's length."""
    return np.cumsum([0, *CHOICES.values(), *[carry_limit + 1] * (len(BUNDLES) * RESOURCE_COUNT)])


def by_key(parts: Any) -> dict[str, Any]:
    """Group a sequence that has an item for each key, and then for each amount."""
    grouped = dict(zip(CHOICES, parts, strict=False))
    grouped["give"], grouped["take"] = parts[_GIVE:_TAKE], parts[_TAKE:]
    return grouped


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, bounds: Array) -> None:
        self._columns = np.split(rows, bounds[1:-1], axis=1)

    def __getitem__(self, seat: int) -> dict[str, Any]:
        return by_key(tuple([column[seat] for column in self._columns]))


class ActionSpace(spaces.Dict):
    """Samples all keys in one go. Gymnasium's own way takes many times as long as a step."""

    def __init__(self, spaces: Any = None, seed: Any = None, **options: Any) -> None:
        super().__init__(spaces, seed, **options)
        self._bounds = mask_bounds(int(self["give"].nvec[0]) - 1)  # type: ignore[attr-defined]

    @classmethod
    def up_to(cls, carry_limit: int) -> "ActionSpace":
        choices = [(key, spaces.Discrete(size)) for key, size in CHOICES.items()]
        return cls([*choices, *((key, spaces.MultiDiscrete([carry_limit + 1] * RESOURCE_COUNT)) for key in BUNDLES)])

    def sample(self, mask: Mapping[str, Any] | None = None, probability: Any = None) -> dict[str, Any]:
        if mask is None or probability is not None or len(mask) != len(self.spaces):
            return super().sample(mask, probability)  # type: ignore[arg-type]
        row = np.concatenate([*map(mask.__getitem__, CHOICES), *mask["give"], *mask["take"]])
        allowed = row.nonzero()[0]
        firsts = allowed.searchsorted(self._bounds)
        counts = firsts[1:] - firsts[:-1]
        if len(row) != self._bounds[-1] or np.count_nonzero(counts) < len(counts):
            return super().sample(dict(mask))
        draws = (self.np_random.random(len(counts)) * counts).astype(np.int64)
        return by_key(allowed[firsts[:-1] + draws] - self._bounds[:-1])
