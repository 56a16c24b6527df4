"""Sparing numba's type inference from doing the same work again."""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from numba.core import ir
from numba.core.compiler_machinery import register_pass
from numba.core.types.containers import StarArgTuple
from numba.core.types.functions import BaseFunction
from numba.cpython.builtins import cast_int, max_vararg, min_vararg
from numba.extending import intrinsic

from .rewriting import RewriteValues

_type_afresh = BaseFunction.get_call_type
_signatures: dict[Any, Any] = {}


def _type_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    key = id(function), context, tuple(arguments), tuple(dict(keywords).items())
    if key in _signatures:
        return _signatures[key][1]
    signature = _type_afresh(function, context, arguments, keywords)
    # Pasting an accessor into a caller uses up what typing made. The function is kept so that its id stays its own.
    if not any(getattr(template, "_inline_overloads", None) for template in function.templates):
        _signatures[key] = function, signature
    return signature


def typing_each_call_once() -> AbstractContextManager[object]:
    """For each `+` that it meets, numba would try every version of `+` in turn. Only for use under its lock."""
    return patch.object(BaseFunction, "get_call_type", _type_once)


def _of_several(of_a_tuple: Any) -> Any:
    return intrinsic(lambda typing, *numbers: of_a_tuple._defn(typing, StarArgTuple.from_types(numbers)))


_INTRINSICS = {"int": cast_int, "min": _of_several(min_vararg), "max": _of_several(max_vararg)}


@register_pass(mutates_CFG=False, analysis_only=False)
class UnwrapBuiltins(RewriteValues):
    """Numba's `int`, `min` and `max` each wrap an intrinsic in a function, which it compiles for every mix of types."""

    _name = "unwrap_builtins"

    def rewritten(self, state: Any, value: Any) -> Any:
        if isinstance(value, ir.Global) and value.name in _INTRINSICS:
            return ir.Global(f"bare_{value.name}", _INTRINSICS[value.name], value.loc)
        return value
