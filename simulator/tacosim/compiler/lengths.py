"""The length of a record's array is a constant, so code that it rules out need not be compiled."""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard


def _type_of(state: Any, variable: ir.Var) -> Any:
    """The type of an argument or of a field within one. Any other variable gives None."""
    value = guard(get_definition, state.func_ir, variable)
    if isinstance(value, ir.Arg):
        return state.args[value.index]
    owner = _type_of(state, value.value) if isinstance(value, ir.Expr) and value.op == "getattr" else None
    return owner.typeof(value.attr) if isinstance(owner, types.Record) and value.attr in owner.fields else None


def _fixed_length(state: Any, value: Any) -> int | None:
    if not (isinstance(value, ir.Expr) and value.op == "call" and len(value.args) == 1):
        return None
    function, kind = guard(get_definition, state.func_ir, value.func), _type_of(state, value.args[0])
    is_len = isinstance(function, ir.Global) and function.value is len
    return kind.shape[0] if is_len and isinstance(kind, types.NestedArray) else None


@register_pass(mutates_CFG=False, analysis_only=False)
class FoldLengths(FunctionPass):
    _name = "tacosim_fold_lengths"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if (length := _fixed_length(state, statement.value)) is not None:
                    statement.value = ir.Const(length, statement.loc)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True
