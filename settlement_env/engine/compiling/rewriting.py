"""What our passes over numba's untyped code share."""

from typing import Any

from numba.core import ir
from numba.core.compiler_machinery import FunctionPass
from numba.core.ir_utils import build_definitions


class RewriteValues(FunctionPass):
    """Puts `rewritten` in place of each value that a function assigns."""

    def __init__(self) -> None:
        super().__init__()

    def rewritten(self, state: Any, value: Any) -> Any:
        raise NotImplementedError

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for step in block.find_insts(ir.Assign):
                step.value = self.rewritten(state, step.value)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True
