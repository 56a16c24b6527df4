"""A numba pass that settles the tests which a table's types decide, so that rules for absent features are not compiled.

The lengths of an economy's lists are part of its records' types. So `len(params.priced)` is a constant, and
`has_institutions(world)` is too. The pass finds that out by calling them on stand-ins that know only their types.
"""

from contextlib import suppress
from types import FunctionType
from typing import Any, NoReturn

from numba.core import ir, types
from numba.core.compiler_machinery import register_pass
from numba.core.ir_utils import get_definition, guard
from numba.core.types.containers import BaseNamedTuple

from .rewriting import RewriteValues


class _OfType:
    """It has its type's fields and fixed length. Any other use of it raises an error."""

    _kind: Any

    def __init__(self, kind: Any = None) -> None:
        vars(self)["_kind"] = kind

    def __getattr__(self, name: str) -> "_OfType":
        if isinstance(self._kind, BaseNamedTuple) and name in self._kind.fields:
            return _OfType(self._kind[self._kind.fields.index(name)])
        is_a_field = isinstance(self._kind, types.Record) and name in self._kind.fields
        return _OfType(self._kind.typeof(name) if is_a_field else None)

    def __len__(self) -> int:
        return int(self._kind.shape[0]) if isinstance(self._kind, types.NestedArray) else self._refuse()

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("this needs a value")

    __bool__ = __eq__ = __ne__ = __setattr__ = __getitem__ = _refuse


def _stand_in(state: Any, variable: Any) -> _OfType:
    source = guard(get_definition, state.func_ir, variable)  # None if it is assigned twice
    if isinstance(source, ir.Arg):
        return _OfType(state.args[source.index])
    if isinstance(source, ir.Expr) and source.op == "getattr":
        return getattr(_stand_in(state, source.value), source.attr)
    return _OfType()


def _constant(state: Any, call: Any) -> int | None:
    function = getattr(guard(get_definition, state.func_ir, call.func), "value", None)
    if (function is len or isinstance(function, FunctionType)) and not (call.kws or call.vararg):
        with suppress(Exception):  # it depends on more than types, so is left to be compiled
            answer = function(*(_stand_in(state, each) for each in call.args))
            return answer if type(answer) in (int, bool) else None
    return None


@register_pass(mutates_CFG=False, analysis_only=False)
class FoldByTypes(RewriteValues):
    _name = "fold_by_types"

    def rewritten(self, state: Any, value: Any) -> Any:
        answer = _constant(state, value) if isinstance(value, ir.Expr) and value.op == "call" else None
        return value if answer is None else ir.Const(answer, value.loc)
