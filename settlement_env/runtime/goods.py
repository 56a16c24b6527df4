"""Amounts of goods, which know their goods' names."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, ClassVar

from ..errors import unknown
from ..scenarios.spellings import FIRST_GOODS

Goods = tuple[int, ...]  # units of each good, in the order of the table; those left off the end are 0
GivenGoods = Goods | Mapping[str, int]

NO_GOODS: Goods = (0,) * len(FIRST_GOODS)
_item_of = tuple.__getitem__


class Bundle(tuple[int, ...]):
    """The `Goods` that the game hands out. One can be indexed by name, and equals any other way of writing it."""

    __slots__ = ()
    names: ClassVar[tuple[str, ...]]

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int or not isinstance(key, str):
            return _item_of(self, key)
        if key not in self.names:
            raise KeyError(unknown("good", key, self.names))
        place = self.names.index(key)
        return tuple.__getitem__(self, place) if place < len(self) else 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, tuple):
            return _trimmed(self) == _trimmed(other)
        return isinstance(other, Mapping) and by_name(self) == by_name(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(_trimmed(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _bundle, (self.names, tuple(self))


@cache
def bundle_type(names: tuple[str, ...]) -> type[Bundle]:
    return type("Bundle", (Bundle,), {"names": names, "__slots__": ()})


def _bundle(names: tuple[str, ...], units: Iterable[int]) -> Bundle:
    return bundle_type(names)(units)


def _trimmed(units: Iterable[int]) -> Goods:
    """Without the zeros that follow version 1's goods."""
    kept = tuple(units)
    while len(kept) > len(NO_GOODS) and not kept[-1]:
        kept = kept[:-1]
    return kept


def goods(**units: int) -> Goods:
    """`goods(stone=5)` is `(0, 5, 0, 0)`. For the goods that a table adds, write a dict."""
    for name in units:
        if name not in FIRST_GOODS:
            raise ValueError(f"{unknown('resource', name, FIRST_GOODS)} (for a table's own goods, write a dict)")
    return tuple(units.get(name, 0) for name in FIRST_GOODS)


def by_name(units: GivenGoods) -> dict[str, int]:
    """`(0, 5, 0, 0)` is `{"stone": 5}`."""
    if isinstance(units, Mapping):
        return {name: int(count) for name, count in units.items() if count}
    names = getattr(units, "names", FIRST_GOODS)
    if any(units[len(names) :]):
        raise ValueError(f"{tuple(units)} does not say which goods it counts; give them by name, in a dict")
    return {name: int(count) for name, count in zip(names, units, strict=False) if count}
