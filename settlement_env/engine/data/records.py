"""Turns an annotated class into a NumPy record type, so that numba and mypy read one list of fields."""

from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

# A field is a bool, an int (32 bits), a float (64 bits), one of these, or `Annotated[Ints, *shape]` for an array.
Short = Annotated[int, np.int16]
Long = Annotated[int, np.int64]
Shorts = Annotated[Any, np.int16]
Ints = Annotated[Any, np.int32]
Floats = Annotated[Any, np.float64]

_PLAIN = {bool: np.bool_, int: np.int32, float: np.float64}


def record_type(fields: type) -> np.dtype[Any]:
    """The dtype of the records that the class `fields` describes."""
    layout: list[Any] = []
    for name, hint in get_type_hints(fields, include_extras=True).items():
        if hasattr(np.record, name):
            raise TypeError(f"{fields.__name__}.{name} would be misread outside compiled code; rename it")
        if get_origin(hint) is Annotated:
            _, element, *shape = get_args(hint)
            layout.append((name, element, tuple(shape)))
        else:
            layout.append((name, _PLAIN[hint]))
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)
