"""NumPy's rules for mixed kinds of number, where numba has its own. Conversions are put into the typed code."""

import operator
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typed_passes import NopythonTypeInference
from numba.np.numpy_support import as_dtype

from tacosim.compiler.agreed import METHODS
from tacosim.compiler.references import by_address
from tacosim.compiler.usage import is_view_array

MADE = "$converted"  # starts the name of each variable that is put in
ELEMENTWISE = ("clip", "where", "power")  # besides operators and ufuncs


class ScriptPass(FunctionPass):
    def __init__(self) -> None:  # numba makes it abstract
        FunctionPass.__init__(self)


def converted(value: Any, kind: Any) -> Any:
    """A new number or array of this kind. A whole number that does not fit is an error."""


@numba.extending.overload(converted, strict=False)
def _converted(value: Any, kind: Any) -> Any:
    def fitted(value: Any, kind: Any) -> Any:
        if kind(value) != int(value):
            raise OverflowError("a number is too large for its place in a view or an array")
        return kind(value)

    if isinstance(value, types.Array):
        return lambda value, kind: value[:].astype(kind)
    return fitted if isinstance(kind.instance_type, types.Integer) else lambda value, kind: kind(value)


def is_numpys(state: Any, variable: ir.Var) -> bool:
    """True if Python would hold one of NumPy's numbers here, as far as this function's own code shows."""
    source = guard(get_definition, state.func_ir, variable)
    if not isinstance(source, ir.Expr):
        return isinstance(getattr(source, "value", None), np.generic)
    kinds = [state.typemap.get(each.name) for each in source.list_vars()]
    if source.op in ("binop", "unary"):
        return any(is_numpys(state, each) for each in source.list_vars())
    is_own_array = any(type(kind) is types.Array and not is_view_array(kind) for kind in kinds)
    return source.op.endswith("getitem") and is_own_array


def _number_kind(kind: Any) -> Any:
    item = types.unliteral(kind.dtype if isinstance(kind, types.Array) else kind)
    return item if isinstance(item, types.Integer | types.Float) else None


def _conversions(state: Any, node: Any) -> Iterator[tuple[ir.Var, Any]]:
    """The operands that must be converted, each with its new kind of number."""
    kinds = {each: state.typemap[each.name] for each in node.list_vars() if not each.name.startswith(MADE)}
    numbers = {each: number for each, kind in kinds.items() if (number := _number_kind(kind))}
    if isinstance(node, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        target, is_field = kinds[node.target], isinstance(node, ir.SetAttr)
        wanted: Any = target.typeof(node.attr) if is_field else numbers.get(node.target)
        is_whole = isinstance(wanted, types.Integer) and isinstance(kinds.get(node.value), types.Integer)
        if is_whole and wanted.bitwidth < 64:
            yield node.value, wanted
        return
    if node.op == "getattr":
        if node.attr in METHODS and node.attr not in ("fill", "sort") and is_view_array(kinds.get(node.value)):
            yield node.value, types.int64
        return
    is_operator = node.op.endswith("binop") and node.fn is not operator.contains
    function = getattr(kinds[node.func], "typing_key", None) if node.op == "call" and node.func in kinds else None
    name = getattr(function, "__name__", "")
    is_elementwise = is_operator or isinstance(function, np.ufunc) or name in ELEMENTWISE
    is_numpy = isinstance(function, np.ufunc) or (getattr(function, "__module__", None) or "").startswith("numpy")
    if not (is_elementwise or is_numpy) or name == "shuffle":
        return
    # Python's own numbers take on the precision of NumPy's.
    own = {each for each in numbers if isinstance(kinds[each], types.Array) or is_numpys(state, each)}
    own |= {each for each in numbers if numbers[each] == types.float32}
    samples: list[Any] = [np.int64 if is_view_array(kinds[each]) else as_dtype(numbers[each]) for each in own]
    samples += [0.0 if isinstance(numbers[each], types.Float) else 0 for each in numbers if each not in own]
    common = numba.from_dtype(np.result_type(*samples)) if own else None
    is_in_place = node.op == "inplace_binop" and isinstance(kinds.get(node.lhs), types.Array)
    for each, number in numbers.items():
        is_array = isinstance(kinds[each], types.Array)
        if is_in_place and each is node.lhs:
            continue
        if is_elementwise and number != common and (common == types.float32 or (name == "clip" and is_array)):
            yield each, common
        elif is_view_array(kinds[each]) or (is_numpy and number.bitwidth < 32):
            yield each, types.int64  # as the interpreter shows a view's numbers
        elif is_in_place and is_array:
            yield each, number  # a copy, since the two sides may overlap


def _convert(state: Any, block: ir.Block, node: Any, variable: ir.Var, kind: Any) -> None:
    function, target, result = (block.scope.redefine(MADE, node.loc) for _ in range(3))
    block.append(ir.Assign(ir.Global("converted", converted, node.loc), function, node.loc))
    block.append(ir.Assign(ir.Global(kind.name, getattr(np, kind.name), node.loc), target, node.loc))
    block.append(ir.Assign(ir.Expr.call(function, [variable, target], (), node.loc), result, node.loc))
    if not isinstance(node, ir.Expr) or node.op == "getattr":
        node.value = result
    elif node.op == "call":
        node.args = [result if each == variable else each for each in node.args]
        node.kws = [(key, result if each == variable else each) for key, each in node.kws]
    else:
        node.lhs, node.rhs = (result if each == variable else each for each in (node.lhs, node.rhs))


@register_pass(mutates_CFG=False, analysis_only=False)
class FollowNumPy(ScriptPass):
    _name = "tacosim_follow_numpy"

    def run_pass(self, state: Any) -> bool:
        while self.converts_any(state):
            state.func_ir._definitions = build_definitions(state.func_ir.blocks)
            state.return_type = None
            NopythonTypeInference().run_pass(state)
        if isinstance(made := state.return_type, types.Generator):
            # It would copy each record that it holds between two items.
            held = map(by_address, made.state_types)
            state.return_type = types.Generator(made.gen_func, made.yield_type, made.arg_types, tuple(held), True)
        return True

    def converts_any(self, state: Any) -> bool:
        found = [
            (block, statement, node, list(_conversions(state, node)))
            for block in state.func_ir.blocks.values()
            for statement in block.body
            for node in [statement.value if isinstance(statement, ir.Assign) else statement]
            if isinstance(node, ir.Expr | ir.SetAttr | ir.SetItem | ir.StaticSetItem)
        ]
        # Widening changes the types that the other conversions are chosen by, so it goes first.
        widens = any(kind == types.int64 for *_, conversions in found for _, kind in conversions)
        for block, statement, node, every in found:
            if conversions := [(variable, kind) for variable, kind in every if kind == types.int64 or not widens]:
                place = [id(each) for each in block.body].index(id(statement))
                block.body, rest = block.body[:place], block.body[place:]
                for variable, kind in conversions:
                    _convert(state, block, node, variable, kind)
                block.body += rest
        return any(conversions for *_, conversions in found)
