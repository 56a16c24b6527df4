"""Numba pipelines that optimise a kernel and all its rules once, as one program.

By default numba optimises each function, and generates machine code for it, together with all that it calls. For
hundreds of nested rules that makes first use slow, and leaves every call passing the whole world on the stack.
This leans on numba's internals, which is why pyproject.toml holds numba to the versions that were tested.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """Asked only to store the function's Python environment in its machine code, of which there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _WholeProgramLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Once no outsider can call a rule, LLVM may inline it, or drop the arguments that it does not use.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class RulePipeline(Compiler):
    library_class: type[JITCodeLibrary] = _LinkOnlyLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelPipeline(RulePipeline):
    library_class = _WholeProgramLibrary
