"""Numba pipelines that optimise a kernel and all its rules once, as one program.

By default numba optimises each function, and generates machine code for it, together with all that it calls. For
hundreds of nested rules that makes first use slow, and leaves every call passing the whole world on the stack.
They also tell LLVM that this engine's arrays do not overlap.
This leans on numba's internals, so jit.py uses it only on the versions that were tested.
"""

import hashlib
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from llvmlite.ir import Constant, FunctionType, IntType, VectorType, VoidType
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.funcdesc import default_mangler
from numba.core.typed_passes import IRLegalization, NativeLowering, NopythonRewrites
from numba.core.types import Integer, int64, uint64
from numba.core.types.functions import Function
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.core.untyped_passes import InlineClosureLikes, RewriteSemanticConstants
from numba.extending import intrinsic

from .folding import FoldByTypes
from .inference import UnwrapBuiltins, typing_each_call_once
from .lowering import LowerBriefly, data_models


class _LinkOnlyLibrary(JITCodeLibrary):
    """A rule's own code, as it was lowered. The kernel links it to the rules that it calls, and optimises them all."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """Asked only to store the function's Python environment in its machine code, of which there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _WholeProgramLibrary(JITCodeLibrary):
    def finalize(self) -> None:
        found: dict[JITCodeLibrary, None] = {}

        def visit(library: JITCodeLibrary) -> None:
            if library not in found:
                for callee in library._linking_libraries if isinstance(library, _LinkOnlyLibrary) else ():
                    visit(callee)
                found[library] = None

        for library in self._linking_libraries:
            visit(library)
        self._linking_libraries: list[JITCodeLibrary] = list(reversed(found))  # LLVM leaves out what nothing calls yet
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Once no outsider can call a rule, LLVM may inline it, or drop the arguments that it does not use.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        # The SLP vectoriser, off by default in numba, turns the short fixed loops over a view into SIMD.
        passes, builder = self._codegen._module_pass_manager(slp_vectorize=True)
        passes.run(self._final_module, builder)


class _Arguments(tuple[Any, ...]):
    """Before each pass, numba spells out a function's types, and a world's take thousands of words."""

    def __str__(self) -> str:
        return f"{len(self)} arguments"


def _short_symbol(name: str, kinds: Any, *, abi_tags: Any = (), uid: Any = None) -> str:
    digest = hashlib.sha256(" ".join(map(str, kinds)).encode()).hexdigest()[:16]
    return default_mangler(f"{name}_{digest}", (), abi_tags=abi_tags, uid=uid)


# Rules have no closures and no arithmetic on whole arrays, and nothing in them is freed.
_LEFT_OUT = (InlineClosureLikes, NopythonRewrites, IRLegalization, NativeLowering)


class RulePipeline(Compiler):
    library_class: type[JITCodeLibrary] = _LinkOnlyLibrary

    def define_pipelines(self) -> Any:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(FoldByTypes, RewriteSemanticConstants)  # numba then drops the dead branches
        passes.add_pass_after(UnwrapBuiltins, FoldByTypes)
        passes.add_pass_after(LowerBriefly, NativeLowering)
        passes.passes = [(step, name) for step, name in passes.passes if step not in _LEFT_OUT]
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.args = _Arguments(self.state.args)
        models = data_models(inline=self.state.flags.forceinline)
        self.state.targetctx = self.state.targetctx.subtarget(mangler=_short_symbol, data_model_manager=models)
        return super().compile_extra(function)


class KernelPipeline(RulePipeline):
    library_class = _WholeProgramLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.flags.noalias = True  # a kernel's arrays never overlap, so LLVM may copy many cells at a time
        with typing_each_call_once():
            return super().compile_extra(function)


# Rules allocate nothing, so numba's runtime is off, and with it the reference counts on every array.
_BARE: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
RULE_OPTIONS = _BARE | {"pipeline_class": RulePipeline, "no_cpython_wrapper": True}
INLINE_OPTIONS = RULE_OPTIONS | {"forceinline": True}
KERNEL_OPTIONS = _BARE | {"pipeline_class": KernelPipeline}


def _widened(kind: Any) -> Any:
    return int64 if isinstance(kind, Integer) and kind != uint64 else kind


def register_rule(function: Any, options: dict[str, Any]) -> None:
    """As numba's `register_jitable`, but one compiled copy serves every caller, and integers of every width."""
    base: Any = make_overload_template(function, lambda *_: function, options, strict=False, inline="never")
    compiled: dict[Any, Any] = {}

    class Template(base):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            key = self.context, tuple(map(_widened, arguments))
            if key not in compiled:
                compiled[key] = super().generic(key[1], keywords)
            return compiled[key]

    infer_global(function, Function(infer(Template)))


@intrinsic
def fetch_line(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    """Prefetch the cache line that lies `offset` bytes past `array.flat[index]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        address = cgutils.pointer_add(builder, item, arguments[2], cgutils.voidptr_t)
        for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        kind = FunctionType(VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        llvm_prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(llvm_prefetch, [address, for_reading, keep_close, as_data])

    return types.void(array, types.intp, types.intp), generate


def _in_every_lane(builder: Any, kind: Any, number: Any) -> Any:
    vector = Constant(kind, None)
    for lane in range(kind.count):
        vector = builder.insert_element(vector, number, cgutils.int32_t(lane))
    return vector


@intrinsic(prefer_literal=True)
def compare_side_by_side(typing: Any, cells: Any, first: Any, mask: Any, least: Any, count: Any) -> Any:
    """`bits.bits_where` for a constant count of cells, as one vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell, lanes = context.get_value_type(cells.dtype), count.literal_value
        run = VectorType(cell, lanes)
        masks, leasts = (_in_every_lane(builder, run, builder.trunc(number, cell)) for number in arguments[2:4])
        start = builder.gep(context.make_array(cells)(context, builder, arguments[0]).data, [arguments[1]])
        loaded = builder.load(builder.bitcast(start, run.as_pointer()), align=cell.width // 8)
        found = builder.icmp_unsigned(">=", builder.and_(loaded, masks), leasts)
        return builder.zext(builder.bitcast(found, IntType(lanes)), cgutils.intp_t)

    return types.intp(cells, types.intp, types.intp, types.intp, count), generate


@intrinsic
def count_trailing_zeros(typing: Any, bits: Any) -> Any:
    return int64(int64), lambda context, builder, signature, arguments: builder.cttz(arguments[0], cgutils.true_bit)
