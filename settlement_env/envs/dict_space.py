"""The Dict action space, with a quick `sample`, and its masks."""

from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.jit import kernel
from ..engine.kinds import RESOURCE_COUNT
from ..engine.masks import CHOICES
from ..engine.state import Array

BUNDLES = ("give", "take")
_GIVE, _TAKE = len(CHOICES), len(CHOICES) + RESOURCE_COUNT
_PARTS = _TAKE + RESOURCE_COUNT
_choices_of = itemgetter(*CHOICES)


def mask_bounds(carry_limit: int) -> Array:
    """Where each key's mask, and then each amount's, begins in a row of masks; last, the row's length."""
    return np.cumsum([0, *CHOICES.values(), *[carry_limit + 1] * (_PARTS - _GIVE)])


def by_key(parts: Any) -> dict[str, Any]:
    """Group a sequence that has an item for each key, and then for each amount."""
    grouped = dict(zip(CHOICES, parts))  # noqa: B905 - the keyword would double the cost
    grouped["give"], grouped["take"] = parts[_GIVE:_TAKE], parts[_TAKE:]
    return grouped


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, split: Callable[[Array], Any]) -> None:
        self._rows, self._split = rows, split

    def __getitem__(self, seat: int) -> dict[str, Any]:
        return by_key(self._split(self._rows[seat]))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(by_key, map(self._split, self._rows))


@kernel
def _pick(row: Array, bounds: Array, draws: Array, picks: Array) -> bool:
    """Pick among the allowed values of each part of a row of masks. Returns False if a part allows none."""
    for part in range(len(picks)):
        mask = row[bounds[part] : bounds[part + 1]]
        allowed = 0
        for value in range(len(mask)):
            allowed += mask[value] != 0
        if allowed == 0:
            return False
        skip = int(draws[part] * allowed)
        for value in range(len(mask)):
            skip -= mask[value] != 0
            if skip < 0:
                picks[part] = value
                break
    return True


class ActionSpace(spaces.Dict):
    """Samples all keys in one go. Gymnasium's own way takes many times as long as a step."""

    def __init__(self, spaces: Any = None, seed: Any = None, **options: Any) -> None:
        super().__init__(spaces, seed, **options)
        self._bounds = mask_bounds(int(self["give"].nvec[0]) - 1)  # type: ignore[attr-defined]
        self._row_length = int(self._bounds[-1])

    @classmethod
    def up_to(cls, carry_limit: int) -> "ActionSpace":
        choices = [(key, spaces.Discrete(size)) for key, size in CHOICES.items()]
        return cls([*choices, *((key, spaces.MultiDiscrete([carry_limit + 1] * RESOURCE_COUNT)) for key in BUNDLES)])

    def sample(self, mask: Mapping[str, Any] | None = None, probability: Any = None) -> dict[str, Any]:
        if mask is None or probability is not None or len(mask) != len(self.spaces):
            return super().sample(mask, probability)  # type: ignore[arg-type]
        row = np.concatenate((*_choices_of(mask), *mask["give"], *mask["take"]))
        picks = np.empty(_PARTS, np.int64)
        if len(row) == self._row_length and _pick(row, self._bounds, self.np_random.random(_PARTS), picks):
            action = by_key(picks.tolist())
            action["give"], action["take"] = picks[_GIVE:_TAKE], picks[_TAKE:]
            return action
        return super().sample(dict(mask))  # which says what is wrong with the mask
