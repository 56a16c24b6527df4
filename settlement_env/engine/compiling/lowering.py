"""Short LLVM code for what rules do most: pass a world on, index an array, and loop over a range.

Numba's own code for these is general, and several times as long. Ours does not test for a negative index.
"""

from functools import cache
from typing import Any

from llvmlite.ir import Constant
from numba.core import cgutils, ir, types
from numba.core.compiler_machinery import register_pass
from numba.core.datamodel import DataModelManager, default_manager, models
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.core.types import Integer, intp
from numba.core.types.containers import BaseTuple, NamedTuple, UniTuple
from numba.core.types.iterators import RangeIteratorType, RangeType

_DATA, _SHAPE, _STRIDES = range(4, 7)  # fields of numba's arrays


def _goes_by_address(kind: Any) -> bool:
    """A `World`, or the like. It lies on the stack of the function that made it, so only an accessor may return one."""
    return isinstance(kind, NamedTuple) and {types.Record, types.Array} <= set(map(type, kind))


class _Spread(models.PrimitiveModel):
    """An address that is passed as all the fields that lie there, of which LLVM drops those that are not used."""

    def __init__(self, manager: Any, kind: Any, address: Any) -> None:
        super().__init__(manager, kind, address)
        self._fields = default_manager[kind]

    def get_argument_type(self) -> Any:
        return self._fields.get_argument_type()

    def as_argument(self, builder: Any, address: Any) -> Any:
        return self._fields.as_argument(builder, builder.load(address))

    def from_argument(self, builder: Any, fields: Any) -> Any:
        return cgutils.alloca_once_value(builder, self._fields.from_argument(builder, fields))


@cache
def data_models(*, inline: bool) -> DataModelManager:
    """Only inline rules are passed the address itself, so that none is left once they are inlined."""

    def model_of(manager: Any, kind: Any) -> Any:
        if not _goes_by_address(kind):
            return models.TupleModel(manager, kind)
        address = default_manager[kind].get_value_type().as_pointer()
        return (models.PrimitiveModel if inline else _Spread)(manager, kind, address)

    return DataModelManager({NamedTuple: model_of}).chain(default_manager)


class _Lower(Lower):
    def _lower_call_normal(self, function: Any, expression: Any, signature: Any) -> Any:
        options = (getattr(template, "_jit_options", {}) for template in getattr(function, "templates", ()))
        inline = any(each.get("forceinline") for each in options)
        own, self.context.data_model_manager = self.context.data_model_manager, data_models(inline=inline)
        try:
            return super()._lower_call_normal(function, expression, signature)
        finally:
            self.context.data_model_manager = own

    def lower_inst(self, step: Any) -> None:
        if isinstance(step, ir.SetItem) and self._axes_left(step.target, step.index) == 0:
            item, (address, _, _) = self.typeof(step.target.name).dtype, self._indexed(step.target, step.index)
            self.context.pack_value(self.builder, item, self._cast_var(step.value, item), address)
        else:
            super().lower_inst(step)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        builder, operation, subject = self.builder, expression.op, expression._kws.get("value")
        kind: Any = self.typeof(subject.name) if isinstance(subject, ir.Var) else None
        if operation == "call" and _goes_by_address(result):
            if not isinstance(self.typeof(expression.func.name), types.NamedTupleClass):
                raise TypeError(f"{self.fndesc.qualname} calls a rule that returns records; make that an accessor")
            fields = self.fold_call_args(None, self.fndesc.calltypes[expression], expression.args, None, expression.kws)
            held = [builder.load(x) if _goes_by_address(each) else x for x, each in zip(fields, result, strict=True)]
            return cgutils.alloca_once_value(builder, cgutils.pack_struct(builder, held))
        if operation == "getattr" and _goes_by_address(kind):
            field = cgutils.gep_inbounds(builder, self.loadvar(subject.name), 0, kind.fields.index(expression.attr))
            return field if _goes_by_address(result) else builder.load(field)
        if operation == "getattr" and isinstance(kind, types.Record) and isinstance(result, types.NestedArray):
            offset, cell = kind.offset(expression.attr), self.context.get_data_type(result.dtype)
            start = cgutils.get_record_member(builder, self.loadvar(subject.name), offset, cell)
            return self._array(result, start, *self._lengths(result, None))
        if operation == "getitem" and (left := self._axes_left(subject, expression.index)) is not None:
            address, shape, strides = self._indexed(subject, expression.index)
            if left:
                return self._array(result, address, shape, strides)
            item = self.context.unpack_value(builder, kind.dtype, address)
            return self.context.cast(builder, item, kind.dtype, result)
        if operation == "getiter" and isinstance(kind, RangeType) and kind.dtype.signed:
            start, stop, stride = cgutils.unpack_tuple(builder, self.loadvar(subject.name))
            counter = cgutils.alloca_once_value(builder, start)
            return self._struct(result, counter, stop, stride, None)
        if operation == "iternext" and isinstance(kind, RangeIteratorType) and kind.yield_type.signed:
            return self._struct(result, *self._next_in_range(self.loadvar(subject.name)))
        if operation in ("pair_first", "pair_second"):
            return builder.extract_value(self.loadvar(subject.name), int(operation == "pair_second"))
        return super().lower_expr(result, expression)

    def _next_in_range(self, iterator: Any) -> tuple[Any, Any]:
        """The number, and whether it is still within the range."""
        builder = self.builder
        counter, stop, stride = cgutils.unpack_tuple(builder, iterator, 3)
        number, rises = builder.load(counter), builder.icmp_signed(">", stride, stride.type(0))
        builder.store(builder.add(number, stride, flags=["nsw"]), counter)
        return number, builder.select(rises, *(builder.icmp_signed(sign, number, stop) for sign in "<>"))

    def _axes_left(self, array: ir.Var, index: ir.Var) -> int | None:
        """None unless whole numbers index a contiguous array."""
        kind, given = self.typeof(array.name), self.typeof(index.name)
        parts = list(given) if isinstance(given, BaseTuple) else [given]
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.aligned
        return kind.ndim - len(parts) if is_plain and all(isinstance(part, Integer) for part in parts) else None

    def _indexed(self, array: ir.Var, index: ir.Var) -> tuple[Any, list[Any], list[Any]]:
        """The address that an index leads to, with the lengths and strides of the axes that it leaves."""
        builder, value, given = self.builder, self.loadvar(array.name), self.typeof(index.name)
        (shape, strides), address = self._lengths(self.typeof(array.name), value), builder.extract_value(value, _DATA)
        if isinstance(given, BaseTuple):
            places = cgutils.unpack_tuple(builder, self._cast_var(index, UniTuple(intp, len(given))))
        else:
            places = [self._cast_var(index, intp)]
        for axis, place in enumerate(places):
            if self.context.enable_boundscheck:
                cgutils.do_boundscheck(self.context, builder, place, shape[axis], axis)
            for length in shape[axis + 1 :]:
                place = builder.mul(place, length)
            address = builder.gep(address, [place], inbounds=True)
        return address, shape[len(places) :], strides[len(places) :]

    def _lengths(self, kind: Any, array: Any) -> tuple[list[Any], list[Any]]:
        """Its shape and its strides."""
        if isinstance(kind, types.NestedArray):
            return list(map(cgutils.intp_t, kind.shape)), list(map(cgutils.intp_t, kind.strides))
        shape, strides = (self.builder.extract_value(array, field) for field in (_SHAPE, _STRIDES))
        return cgutils.unpack_tuple(self.builder, shape), cgutils.unpack_tuple(self.builder, strides)

    def _array(self, kind: Any, start: Any, shape: list[Any], strides: list[Any]) -> Any:
        builder, size = self.builder, shape[0]
        for length in shape[1:]:
            size = builder.mul(size, length)
        packed = (
            Constant.literal_array(each) if isinstance(kind, types.NestedArray) else cgutils.pack_array(builder, each)
            for each in (shape, strides)
        )
        item_size = cgutils.intp_t(self.context.get_abi_sizeof(start.type.pointee))
        return self._struct(kind, None, None, size, item_size, start, *packed)

    def _struct(self, kind: Any, *fields: Any) -> Any:
        """Those that are None are null. Only those that are not constants take an instruction."""
        struct = self.context.get_value_type(kind)([each if isinstance(each, Constant) else None for each in fields])
        for place, field in enumerate(fields):
            if field is not None and not isinstance(field, Constant):
                struct = self.builder.insert_value(struct, field, place)
        return struct


@register_pass(mutates_CFG=False, analysis_only=False)
class LowerBriefly(NativeLowering):
    _name = "lower_briefly"
    lowering_class = _Lower
