"""Turns an annotated class into a NumPy record type, so that numba and mypy read one list of fields.

A field is a bool, an int (32 bits), a float (64 bits), a type below, or `Annotated[Ints, *axes]` for an array.
The length of an array is part of its record's type, so compiled code sees `len(agent.inventory)` as a constant.
"""

from functools import cache
from itertools import product
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

Short = Annotated[int, np.int16]
Long = Annotated[int, np.int64]
Single = Annotated[float, np.float32]
Bytes = Annotated[Any, np.int8]
Flags = Bytes  # numba has no arrays of bool in a record
Shorts = Annotated[Any, np.int16]
Ints = Annotated[Any, np.int32]
Longs = Annotated[Any, np.int64]
Singles = Annotated[Any, np.float32]
Floats = Annotated[Any, np.float64]

# An axis is a length, some names, or one of these: an attribute of the `Vocabulary`, which holds the names.
GOODS, FOUND, COSTED, NEEDS, MATERIALS = "goods", "found", "costed", "needs", "materials"
BUILDINGS, THINGS, LANDMARKS, MENU = "buildings", "things", "landmarks", "menu"
SIGHTED, COMFORTS, PRICED, WORKS, WORKSHOPS = "sighted", "comforts", "priced", "works", "workshops"
CONDUCT = "conduct"
DEALT, CALLS, INSTITUTIONS = "dealt", "calls", "institutions"  # these are flags, for `Given`
Names = tuple[str, ...] | str


class Given(NamedTuple):
    """An axis that is empty unless the vocabulary has a feature, so that its fields cost other tables nothing."""

    feature: str
    axis: Names


_PLAIN = {bool: np.bool_, int: np.int32, float: np.float64}


class Called(NamedTuple):
    """After an array's axes: how each of its numbers is named to users, such as "skill_{}"."""

    pattern: str


def names_along(axis: Names | Given, vocabulary: Any) -> tuple[str, ...]:
    if isinstance(axis, Given):
        return names_along(axis.axis, vocabulary) if getattr(vocabulary, axis.feature) else ()
    return tuple(getattr(vocabulary, axis)) if isinstance(axis, str) else axis


def _fields(record: type) -> list[tuple[str, Any, list[Any], str]]:
    """Each field's name, element type, axes and pattern."""
    fields = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if hasattr(np.record, name):
            raise TypeError(f"{record.__name__}.{name} would be misread outside compiled code; rename it")
        _, element, *axes = get_args(hint) if get_origin(hint) is Annotated else (hint, _PLAIN[hint])
        pattern = axes.pop().pattern if axes and isinstance(axes[-1], Called) else name
        fields.append((name, element, axes, pattern))
    return fields


@cache
def record_type(record: type, vocabulary: Any = None) -> np.dtype[Any]:
    """The dtype of the records that the class describes."""
    layout = [
        (name, element, tuple(axis if isinstance(axis, int) else len(names_along(axis, vocabulary)) for axis in axes))
        for name, element, axes, _ in _fields(record)
    ]
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)


@cache
def row_type(record: type, vocabulary: Any) -> np.dtype[Any]:
    """For a record that users see as a row of numbers. It has one more field, `row`, which lies over all the rest."""
    dtype = record_type(record, vocabulary)
    element = dtype[0].base
    named: Any = dtype.fields
    fields = {
        **named,
        "row": (np.dtype((element, (dtype.itemsize // element.itemsize,))), 0),
    }
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)


def row_names(record: type, vocabulary: Any) -> tuple[str, ...]:
    """The name of each number in such a row."""
    return tuple(
        pattern.format(*names)
        for _, _, axes, pattern in _fields(record)
        for names in product(*(names_along(axis, vocabulary) for axis in axes))
    )


def places_in_row(dtype: np.dtype[Any]) -> dict[str, int | slice]:
    """Where each field lies, once a record whose fields are all of one type is read as a row."""
    places: dict[str, int | slice] = {}
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        first, count = offset // field.base.itemsize, field.itemsize // field.base.itemsize
        places[name] = slice(first, first + count) if field.shape else first
    return places
