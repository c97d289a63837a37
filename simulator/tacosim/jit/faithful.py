"""Keeping compiled code to Python's meaning: the calls that agree, NumPy's rules for numbers, and what is refused."""

import builtins
import math
import operator
import random
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import register_jitable
from numba.np.numpy_support import as_dtype

from tacosim.errors import Unfaithful
from tacosim.jit.passes import SLOTS_NAME, by_address, is_view_array, present

# The library calls that a script may have compiled. A test compares each one with Python.

NAMES = {
    builtins: """abs all any bool divmod enumerate filter float int isinstance iter len list map max min next ord pow
        print range reversed round set slice sorted sum tuple zip""",
    math: """acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh degrees erf erfc exp expm1 fabs floor
        gamma gcd hypot isfinite isinf isnan lgamma log log10 log1p log2 pow radians sin sinh sqrt tan tanh trunc""",
    operator: "add eq ge gt le lt mul ne neg sub truediv",
    random: """betavariate choice gammavariate gauss getrandbits normalvariate randint random randrange shuffle
        triangular uniform weibullvariate""",
    np: """abs add all allclose amax amin any append arange arctan arctan2 argmax argmin argsort argwhere around array
        array_equal asarray average bincount ceil clip concatenate copy cos count_nonzero cumprod cumsum delete diag
        diff digitize divide dot empty empty_like equal exp exp2 expm1 eye fabs flatnonzero flip floor floor_divide
        fmax fmin full full_like greater greater_equal hstack hypot interp isclose isfinite isin isinf isnan less
        less_equal linspace log log10 log1p log2 logaddexp logical_and logical_not logical_or max maximum mean median
        min minimum mod multiply nanmax nanmean nanmin nansum negative nonzero not_equal ones ones_like outer
        percentile power prod ptp quantile ravel repeat reshape rint roll round searchsorted sign sin sort sqrt square
        stack std subtract sum take tanh transpose trunc unique var vstack where zeros zeros_like""",
    np.linalg: "norm",
    np.random: """beta binomial choice dirichlet exponential gamma geometric gumbel hypergeometric laplace logistic
        lognormal multinomial normal permutation poisson rand randint randn random random_sample shuffle
        standard_normal triangular uniform""",
}
FUNCTIONS: set[Any] = {getattr(module, name) for module, names in NAMES.items() for name in names.split()}
# The methods of arrays, lists, sets, dicts and text.
METHODS = """all any argmax argmin argsort astype clip copy cumsum dot fill flatten item max mean min nonzero prod
    ravel reshape sort std sum take transpose var append clear count extend index insert pop remove reverse add
    difference discard intersection isdisjoint issubset issuperset union update get items keys values endswith
    startswith most_common""".split()


# NumPy's rules for mixed kinds of number, where numba has its own. Conversions are put into the typed code.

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
        target, is_field = present(kinds[node.target]), isinstance(node, ir.SetAttr)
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


# Checks on a script's functions, for the places where numba would silently depart from Python.

OWN_PREFIX = "_tacosim_"  # of the variables and functions that the translator makes up
LIFTED_PREFIX = f"{OWN_PREFIX}lifted_"
ORDERLESS_SET_USES = (len, bool)
WORD_KEYS = "word keys"  # a guess about some code: that its empty dicts go on to have words as keys

SET_ORDER = "it depends on the order of a set. Write sorted(...) round the set, or use a list"


class FloatAmongIntegers(Unfaithful):
    """A container that began with whole numbers is given a float."""

    def __init__(self, place: ir.Loc, variable: str) -> None:
        cure = "Start it with floats, such as [0.0] * n"
        super().__init__(place.filename, place.line, f"a float is stored among whole numbers. {cure}")
        self.variable = variable


@register_jitable
def require_assigned(is_assigned: bool) -> None:
    if not is_assigned:
        raise UnboundLocalError("a local variable was read before it had a value")


def _refuse(node: Any, reason: str) -> None:
    raise Unfaithful(node.loc.filename, node.loc.line, reason)


def _reads(statement: Any) -> list[ir.Var]:
    if not isinstance(statement, ir.Assign):
        return statement.list_vars()
    value = statement.value
    return [value] if isinstance(value, ir.Var) else value.list_vars() if isinstance(value, ir.Expr) else []


def _assigned(statement: Any) -> str | None:
    return statement.target.name if isinstance(statement, ir.Assign) else None


def _doubtful_reads(blocks: dict[int, ir.Block]) -> dict[int, set[str]]:
    """The variables that each statement reads and that some path has not assigned, by the statement's id."""
    names = {_assigned(statement) for block in blocks.values() for statement in block.body}
    unassigned = {min(blocks): {name for name in names if name and not name.startswith(("$", OWN_PREFIX))}}
    doubtful, waiting = {}, [min(blocks)]
    while waiting:
        label = waiting.pop()
        left = set(unassigned[label])
        for statement in blocks[label].body:
            if read := left & {variable.name for variable in _reads(statement)}:
                doubtful[id(statement)] = read
            left -= {_assigned(statement)}
        for following in blocks[label].terminator.get_targets():
            if following not in unassigned or not left <= unassigned[following]:
                unassigned[following] = unassigned.get(following, set()) | left
                waiting.append(following)
    return doubtful


def _called(code: Any, statement: Any) -> str:
    """The name of the global or the attribute that a statement calls, if it calls one."""
    value = getattr(statement, "value", None)
    source = guard(get_definition, code, value.func) if isinstance(value, ir.Expr) and value.op == "call" else None
    return source._kws.get("attr", "") if isinstance(source, ir.Expr) else getattr(source, "name", "")


@register_pass(mutates_CFG=False, analysis_only=False)
class GuardUnassigned(ScriptPass):
    """numba reads a variable that was never assigned as zero. Each such variable gets a flag, which reads test."""

    _name = "tacosim_guard_unassigned"

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        doubtful = _doubtful_reads(blocks)
        scope, start = blocks[min(blocks)].scope, blocks[min(blocks)].loc
        flags = {name: scope.redefine(f"{OWN_PREFIX}has_{name}", start) for name in set().union(*doubtful.values())}
        for block in blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                place = statement.loc
                for name in doubtful.get(id(statement), ()):
                    if _called(state.func_ir, statement).startswith(LIFTED_PREFIX):
                        _refuse(statement, f"`{name.partition('__')[0]}` may have no value yet. Give it one before")
                    check = scope.make_temp(place)
                    block.append(ir.Assign(ir.Global("require_assigned", require_assigned, place), check, place))
                    block.append(
                        ir.Assign(ir.Expr.call(check, [flags[name]], (), place), scope.make_temp(place), place)
                    )
                block.append(statement)
                if flag := flags.get(_assigned(statement) or ""):
                    block.append(ir.Assign(ir.Const(True, place), flag, place))
        for flag in flags.values():
            blocks[min(blocks)].prepend(ir.Assign(ir.Const(False, start), flag, start))
        state.func_ir._definitions = build_definitions(blocks)
        return bool(flags)


def _loses_value(given: Any, wanted: Any) -> bool:
    given, wanted = types.unliteral(given), types.unliteral(wanted)
    if isinstance(given, types.BaseTuple) and isinstance(wanted, types.BaseTuple):
        return any(map(_loses_value, given, wanted))
    if isinstance(wanted, types.Boolean):
        return isinstance(given, types.Number)
    if isinstance(wanted, types.Integer) and isinstance(given, types.Integer):
        return given.bitwidth > wanted.bitwidth
    return isinstance(wanted, types.Integer) and isinstance(given, types.Float)


@register_pass(mutates_CFG=False, analysis_only=True)
class RefuseUnfaithful(ScriptPass):
    _name = "tacosim_refuse_unfaithful"

    def run_pass(self, state: Any) -> bool:
        self.state = state
        for block in state.func_ir.blocks.values():
            for statement in block.body:
                if isinstance(statement, ir.SetItem | ir.StaticSetItem | ir.SetAttr):
                    self.check_store(statement)
                elif isinstance(statement, ir.Assign):
                    self.check_width(statement)
                    if isinstance(statement.value, ir.Expr):
                        self.check_operator(statement.value)
                        self.check_call(statement)
        return False

    def kind(self, variable: ir.Var) -> Any:
        return self.state.typemap[variable.name]

    def check_store(self, store: Any) -> None:
        holder, value = self.kind(store.target), self.kind(store.value)
        if isinstance(store, ir.SetAttr):
            holder = present(holder)
            if _loses_value(value, holder.typeof(store.attr)):
                _refuse(store, f"`{store.attr}` is given a wider kind of value. Use a variable of your own")
            source = guard(get_definition, self.state.func_ir, store.value)
            is_copied = isinstance(holder, types.Record) and not isinstance(value, types.Number | types.Boolean)
            if is_copied and getattr(source, "op", "") != "inplace_binop":
                _refuse(store, f"it replaces `{store.attr}` as a whole. Write .{store.attr}[:] = ...")
        elif isinstance(holder, types.Array):
            if isinstance(holder.dtype, types.Record):
                _refuse(store, "it rearranges the moves or the seats that it was given. Make a list of them first")
        elif _loses_value(getattr(value, "dtype", value), wanted := getattr(holder, "item_type", holder.dtype)):
            if isinstance(wanted, types.Integer) and isinstance(value, types.Float):
                raise FloatAmongIntegers(store.loc, store.target.unversioned_name)
            _refuse(store, "a container is given a wider kind of value than it began with. Start it with that kind")

    def check_width(self, assignment: ir.Assign) -> None:
        value = assignment.value
        makes_it = isinstance(value, ir.Global | ir.FreeVar) or getattr(value, "op", "").endswith(
            ("call", "op", "unary")
        )
        callee = _called(self.state.func_ir, assignment)
        is_checked_within = callee and isinstance(self.kind(value.func), types.Dispatcher)
        if is_checked_within or callee.startswith(OWN_PREFIX) or callee == "reversed":
            return
        if makes_it and is_view_array(self.kind(assignment.target)):
            _refuse(assignment, "it works with narrow numbers, such as int16. Add .astype(int)")

    def check_operator(self, expression: ir.Expr) -> None:
        operands = [self.kind(variable) for variable in expression.list_vars()]
        name = getattr(expression._kws.get("fn"), "__name__", "")
        if name == "invert" and isinstance(operands[0], types.Boolean):
            _refuse(expression, "`~` makes True into -2. Write `not`")
        adds_truths = name in ("add", "sub") and all(isinstance(each, types.Boolean) for each in operands)
        if adds_truths and any(is_numpys(self.state, each) for each in expression.list_vars()):
            _refuse(expression, "NumPy does not count True and True as 2. Put int() round each")
        if expression.op == "inplace_binop" and isinstance(changed := self.kind(expression.lhs), types.Array):
            other = types.float64 if name == "itruediv" else self.kind(expression.rhs)
            if isinstance(getattr(other, "dtype", other), types.Float) and not isinstance(changed.dtype, types.Float):
                _refuse(expression, "NumPy puts no floats into an array of whole numbers. Start it with floats")
        if name in ("is_", "is_not") and not any(isinstance(each, types.NoneType | types.Omitted) for each in operands):
            _refuse(expression, "`is` compares objects, not their values. Write ==")
        if name in ("pow", "ipow") and not any(isinstance(each, types.Literal | types.Array) for each in operands[1:]):
            _refuse(expression, "a power is compiled only from a function's source. Save the function in a file")
        if expression.op in ("getiter", "exhaust_iter") and isinstance(operands[0], types.Set):
            _refuse(expression, SET_ORDER)

    def check_call(self, assignment: ir.Assign) -> None:
        call, signature = assignment.value, self.state.calltypes.get(assignment.value)
        if (
            call.op == "binop"
            and call.fn.__name__ == "contains"
            and _loses_value(self.kind(call.rhs), signature.args[1])
        ):
            _refuse(call, "it looks for a float among whole numbers. Use one kind of number")
        if call.op != "call" or signature is None:
            return
        name, given = _called(self.state.func_ir, assignment), [self.kind(each) for each in call.args]
        function = getattr(self.kind(call.func), "typing_key", None)
        if isinstance(self.kind(call.func), types.BoundFunction) and name not in METHODS:
            _refuse(call, f"`.{name}` is not compiled. Write it as a loop")
        if isinstance(function, np.ufunc) and len(given) > function.nin or "out" in dict(call.kws):
            _refuse(call, f"`{name}` is compiled only without an array for its result. Write result[:] = ...")
        if any(map(_loses_value, given, signature.args)):
            _refuse(call, f"`{name}` is given a float where it takes whole numbers. Use one kind of number")
        is_set_method = isinstance(getattr(self.kind(call.func), "this", None), types.Set)
        passes_a_set = any(isinstance(each, types.Set) for each in given) and function not in ORDERLESS_SET_USES
        callee = getattr(getattr(self.kind(call.func), "dispatcher", None), "py_func", None)
        is_checked = name.startswith(OWN_PREFIX) or SLOTS_NAME in getattr(callee, "__globals__", ())
        if (is_set_method and name == "pop") or (passes_a_set and not (is_set_method or is_checked)):
            _refuse(call, SET_ORDER)
        keywords = dict(call.kws)
        is_stable = "kind" in keywords and getattr(self.kind(keywords["kind"]), "literal_value", "") == "mergesort"
        if (name == "argsort" or function is np.argsort) and not is_stable:
            _refuse(call, f"`{name}` puts ties in an order of its own. Write sorted(range(n), key=...)")
        if name in ("sort", "sorted") and keywords:
            _refuse(call, "this sort is compiled only from a function's source. Save the function in a file")
