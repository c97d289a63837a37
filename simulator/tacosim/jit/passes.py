"""What is read from numba's typed code, and the passes that change it."""

import contextlib
import functools
import gc
import itertools
import operator
import secrets
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numba
from llvmlite import ir as llvm
from llvmlite.binding import ffi
from llvmlite.ir import Ret
from numba import types
from numba.core import cgutils, ir
from numba.core.base import BaseContext
from numba.core.bytecode import FunctionIdentity
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.datamodel import models
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering
from numba.core.types.functions import BaseFunction
from numba.cpython.listobj import ListInstance
from numba.extending import lower_cast, register_model
from numba.np.numpy_support import as_struct_dtype

from tacosim.jit.optimiser import CLEANING

# What compiled code does with its records, read from the typed code that will run. Every shortcut rests on this.

SCALARS = (types.Integer, types.Float, types.Boolean)
HARMLESS_STATEMENTS = (ir.Assign, ir.Branch, ir.Del, ir.Jump, ir.Return, ir.StaticRaise)
HARMLESS_MODULES = ("builtins", "math", "tacosim.scripts.python.arithmetic", "tacosim.jit.bits", "tacosim.jit.faithful")
HARMLESS_NAMES = ("whole", "same", "converted", "scramble")
STREAMS_MODULE = "tacosim.engine.streams"  # its routines change nothing but the random stream that they are given


class Usage(NamedTuple):
    """A usage covers a function and all that it calls."""

    steps: int = 0
    fields: frozenset[str] = frozenset()  # the names of all that it may read
    only_reads: bool = True  # it changes nothing, except perhaps a random stream
    writes_on_view: bool = False
    has_float32: bool = False

    def __or__(self, other: "Usage") -> "Usage":
        return Usage(
            self.steps + other.steps,
            self.fields | other.fields,
            self.only_reads and other.only_reads,
            self.writes_on_view or other.writes_on_view,
            self.has_float32 or other.has_float32,
        )


def present(kind: Any) -> Any:
    """The type of a value that may be None, when it is not."""
    return kind.type if isinstance(kind, types.Optional) else kind


def is_view_array(kind: Any) -> bool:
    """True for an array of narrow whole numbers. A script may make none of its own."""
    return isinstance(kind, types.Array) and isinstance(kind.dtype, types.Integer) and kind.dtype.bitwidth < 32


def _fields_within(kind: Any) -> Iterator[str]:
    if isinstance(kind, types.Record):
        yield from kind.fields
        parts = [field.type for field in kind.fields.values()]
    elif isinstance(kind, types.BaseTuple):
        parts = list(kind)
    else:
        parts = [getattr(kind, name) for name in ("dtype", "type", "yield_type", "this") if hasattr(kind, name)]
    for part in parts:
        yield from _fields_within(part)


def _call_usage(callee: Any, signature: Any, operands: list[Any]) -> Usage:
    compiled = callee.dispatcher.overloads.get(signature.args) if isinstance(callee, types.Dispatcher) else None
    if compiled and "usage" in (compiled.metadata or ()):
        usage = compiled.metadata["usage"]
        return usage._replace(only_reads=True) if callee.dispatcher.py_func.__module__ == STREAMS_MODULE else usage
    # This code is not ours to read, so it may read all that it is handed.
    fields = frozenset(name for kind in operands for name in _fields_within(kind))
    function = getattr(callee, "typing_key", None)
    module, name = getattr(function, "__module__", None) or "", getattr(function, "__name__", str(function))
    runs_a_script = any(isinstance(kind, types.Dispatcher) for kind in operands) and name != "forget_facts"
    is_harmless = module in HARMLESS_MODULES or (module.startswith("tacosim.") and name in HARMLESS_NAMES)
    rearranges = any(word in name for word in ("fill", "sort", "shuffle"))
    has_view_array = any(is_view_array(getattr(kind, "this", kind)) for kind in operands)
    writes = (runs_a_script and bool(fields)) or ((runs_a_script or rearranges) and has_view_array)
    return Usage(1, fields, is_harmless and not runs_a_script, writes)


def usage_of(node: Any, typemap: Mapping[str, Any], calltypes: Mapping[Any, Any]) -> Usage:
    """The usage of one statement, or of one expression."""
    operands = [typemap[variable.name] for variable in node.list_vars()]
    if isinstance(node, ir.Assign):
        kind = typemap[node.target.name]
        own = Usage(has_float32=getattr(kind, "dtype", kind) == types.float32)
        return own | usage_of(node.value, typemap, calltypes) if isinstance(node.value, ir.Expr) else own
    if isinstance(node, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        # The 64-bit fields are the memory and the parameters, which a script may change for good.
        target = typemap[node.target.name]
        is_field = isinstance(target, types.Record)
        field = target.typeof(node.attr) if isinstance(node, ir.SetAttr) and is_field else None
        is_lasting = getattr(getattr(field, "dtype", field), "bitwidth", 0) == 64
        return Usage(1, only_reads=False, writes_on_view=is_view_array(target) or (is_field and not is_lasting))
    if not isinstance(node, ir.Expr):
        fields = frozenset(name for kind in operands for name in _fields_within(kind) if isinstance(node, ir.Print))
        return Usage(0, fields, isinstance(node, HARMLESS_STATEMENTS))
    if node.op == "call":
        return _call_usage(typemap[node.func.name], calltypes[node], operands)
    if node.op == "getattr":
        return Usage(1, frozenset([node.attr]))
    if node.op == "inplace_binop":
        changed = typemap[node.lhs.name]
        return Usage(1, only_reads=isinstance(changed, SCALARS), writes_on_view=is_view_array(changed))
    is_by_key = node.op.endswith("getitem") and isinstance(typemap[node.value.name], types.Record)
    is_opened = node.op == "binop" or is_by_key
    return Usage(1, frozenset(name for kind in operands for name in _fields_within(kind) if is_opened))


# Records that are held by their address, in containers and in generators.


class Reference(types.Record):
    """A record that containers hold by its address. numba's own would have to be copied in, which it cannot do."""

    def __init__(self, record: types.Record) -> None:
        self.record = record
        fields = [(name, {"type": field.type, "offset": field.offset}) for name, field in record.fields.items()]
        super().__init__(fields, record.size, record.aligned)
        self.name = f"reference to {record.name}"

    def unify(self, context: Any, other: Any) -> Any:
        return self if other == self.record else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return numba.core.typeconv.Conversion.safe if other == self.record else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return self.can_convert_to(context, other)


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.record).get_value_type())


@lower_cast(Reference, types.Record)
@lower_cast(types.Record, Reference)
def _same_address(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def by_address(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple) and len(kind):
        return types.BaseTuple.from_types(list(map(by_address, kind)), getattr(kind, "instance_class", None))
    return Reference(kind) if type(kind) is types.Record else kind


# Plainer instructions than numba's for the commonest statements, which halves what LLVM must read and tidy away.

ROOM = 7  # for items, in an empty list. numba's has none, and with any more, it would shrink at its first item
DATA = 4  # the place of an array's pointer among its parts


class LeanLower(Lower):
    def lower_inst(self, statement: Any) -> None:
        if self.flags.nrt or not isinstance(statement, ir.Del):  # code that allocates nothing has nothing to free
            super().lower_inst(statement)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        if expression.op == "build_list" and not expression.items and isinstance(result_type, types.List):
            return ListInstance.allocate(self.context, self.builder, result_type, ROOM).value
        owner = self.typeof(expression.value.name) if expression.op == "getattr" else None
        if isinstance(owner, types.Record) and isinstance(result_type, types.NestedArray):
            return self._field_array(result_type, self.loadvar(expression.value.name), owner.offset(expression.attr))
        return super().lower_expr(result_type, expression)

    def _field_array(self, kind: Any, record: Any, offset: int) -> Any:
        """All of it but the pointer is constant."""
        layout = self.context.get_value_type(kind)
        data = cgutils.get_record_member(self.builder, record, offset, layout.elements[DATA].pointee)
        parts = [None, None, kind.nitems, kind.size, None, list(kind.shape), list(kind.strides)]
        return self.builder.insert_value(layout(parts), data, DATA)

    def _item_pointer(self, array: ir.Var, index: ir.Var) -> Any:
        """That of one item of a record's array, or None if the index must be checked or names anything else."""
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        is_item = isinstance(kind, types.NestedArray) and len(kinds) == kind.ndim
        if self.flags.boundscheck or not is_item or not all(isinstance(each, types.Integer) for each in kinds):
            return None
        builder, value, place = self.builder, self.loadvar(index.name), None
        for part, own, length in zip(cgutils.unpack_tuple(builder, value) if is_tuple else [value], kinds, kind.shape):
            part = self.context.cast(builder, part, own, types.int64)
            place = part if place is None else builder.add(builder.mul(place, WORD(length)), part)
        return builder.gep(builder.extract_value(self.loadvar(array.name), DATA), [place], inbounds=True)

    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (pointer := self._item_pointer(array, index)) is None:
            return super().lower_getitem(result_type, expression, array, index, signature)
        item = self.context.unpack_value(self.builder, signature.return_type, pointer, None)
        return self.context.cast(self.builder, item, signature.return_type, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        if (pointer := self._item_pointer(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = signature.args[0].dtype
        item = self.context.cast(self.builder, self.loadvar(value.name), self.typeof(value.name), kind)
        return self.context.pack_value(self.builder, kind, item, pointer)


# The length of a record's array is a constant, so code that it rules out need not be compiled.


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


# Working a fact out once a decision, where a script asks for it again with each move.
#
# A *fact* is the number that a costly function gives for the view and at most one small number, such as a seat.
# Facts are kept in the view. Only a script that changes nothing gets them back. It may draw random numbers,
# but a function that draws one gives no fact.

FIELD, STREAM_FIELD = "_facts", "_stream"  # of a view
SLOTS_NAME = "_tacosim_fact_slots"  # of a script's global, in which its functions' facts are numbered
SLOTS, NUMBERS = 16, 32  # a slot serves one function
FEWEST_STEPS = 70  # less work than this is quicker to do again
BITS, WORD = llvm.IntType(NUMBERS), llvm.IntType(64)
# For each slot, a bit for each number whose fact is known; the bits that may be set; the facts.
KNOWN, ALLOWED, VALUES = range(3)
LAYOUT = llvm.LiteralStructType(
    [llvm.ArrayType(BITS, SLOTS), BITS, llvm.ArrayType(llvm.ArrayType(WORD, NUMBERS), SLOTS)]
)
WORDS = SLOTS * NUMBERS // 64 + 1 + SLOTS * NUMBERS


def _facts_in(builder: Any, kind: Any, view: Any) -> Any:
    return cgutils.get_record_member(builder, view, kind.offset(FIELD), LAYOUT)


def emit_forget(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Takes a view's facts, and the script's function that is about to read that view."""
    words = context.make_array(signature.args[0])(context, builder, values[0]).data
    facts = builder.bitcast(words, LAYOUT.as_pointer())
    only_reads = all(each.metadata["usage"].only_reads for each in signature.args[1].dispatcher.overloads.values())
    builder.store(LAYOUT.elements[KNOWN](None), cgutils.gep(builder, facts, 0, KNOWN))
    builder.store(BITS(-only_reads), cgutils.gep(builder, facts, 0, ALLOWED))
    return context.get_dummy_value()


class _FactsLower(LeanLower):
    def lower(self) -> None:
        statements = (statement for block in self.blocks.values() for statement in block.body)
        self.metadata["usage"] = functools.reduce(operator.or_, map(self._usage, statements))
        super().lower()

    def _usage(self, node: Any) -> Usage:
        return usage_of(node, self.fndesc.typemap, self.fndesc.calltypes)

    def _slot(self, call: Any, kinds: list[Any]) -> int | None:
        """The slot for the facts that this call asks for, if they are worth keeping."""
        slots, callee = self.func_ir.func_id.func.__globals__.get(SLOTS_NAME), self.typeof(call.func.name)
        if slots is None or not self.metadata["usage"].only_reads or call.kws or call.vararg:
            return None
        varying = [kind for kind in kinds[1:] if not isinstance(kind, types.IntegerLiteral)]
        usage = self._usage(call)
        if not (
            usage.steps >= FEWEST_STEPS
            and STREAM_FIELD not in usage.fields
            and isinstance(self.fndesc.calltypes[call].return_type, SCALARS)
            and FIELD in getattr(next(iter(kinds), None), "fields", ())
            and len(varying) <= 1
            and all(isinstance(kind, types.Integer) for kind in varying)
        ):
            return None
        slot = slots.setdefault((callee, *(getattr(kind, "literal_value", None) for kind in kinds)), len(slots))
        return slot if slot < SLOTS else None

    def lower_call(self, result_type: Any, call: Any) -> Any:
        kinds = [self.typeof(each.name) for each in call.args]
        slot = self._slot(call, kinds)
        if slot is None:
            return super().lower_call(result_type, call)
        builder, number = self.builder, WORD(0)
        for kind, argument in zip(kinds[1:], call.args[1:]):
            if not isinstance(kind, types.IntegerLiteral):
                number = self.context.cast(builder, self.loadvar(argument.name), kind, types.int64)
        # Numbers out of range share the last place. Its bit is shifted out, so their facts are never known.
        place = builder.select(builder.icmp_unsigned("<", number, WORD(NUMBERS)), number, WORD(NUMBERS - 1))
        bit = builder.shl(BITS(2), builder.trunc(place, BITS))
        facts = _facts_in(builder, kinds[0], self.loadvar(call.args[0].name))
        known = cgutils.gep(builder, facts, 0, KNOWN, slot)
        stored_type = self.fndesc.calltypes[call].return_type
        fact = cgutils.gep(builder, facts, 0, VALUES, slot, place)
        fact = builder.bitcast(fact, self.context.get_value_type(stored_type).as_pointer())
        with builder.if_then(cgutils.is_null(builder, builder.and_(builder.load(known), bit))):
            builder.store(super().lower_call(stored_type, call), fact)
            allowed = builder.load(cgutils.gep(builder, facts, 0, ALLOWED))
            builder.store(builder.or_(builder.load(known), builder.and_(bit, allowed)), known)
        return self.context.cast(builder, builder.load(fact), stored_type, result_type)


@register_pass(mutates_CFG=True, analysis_only=False)
class LoweringWithFacts(NativeLowering):
    _name = "tacosim_lowering_with_facts"
    lowering_class = _FactsLower


# Freeing a function's lists when an exception passes through it, which numba does not do.
#
# A user's game leaves its turn by an exception when it ends or waits for Python, so it would soon run out of memory.


class _Lower(LeanLower):
    def lower(self) -> None:
        self.metadata["usage"] = Usage(only_reads=False)
        super().lower()

    def _owns_memory(self, name: str) -> bool:
        kind = self.fndesc.typemap.get(name)
        return kind is not None and self.context.data_model_manager[kind].contains_nrt_meminfo()

    def _find_singly_assigned_variable(self) -> None:
        """Variables that own memory get a place on the stack, which holds zero whenever they have no value."""
        super()._find_singly_assigned_variable()
        self._singly_assigned_vars: set[str] = {
            name for name in self._singly_assigned_vars if not self._owns_memory(name)
        }

    def lower_normal_function(self, description: Any) -> None:
        super().lower_normal_function(description)
        owners = [name for name in self.varmap if self._owns_memory(name)]
        returns = [block for block in self.function.blocks if isinstance(block.terminator, Ret)]
        failures = [block for block in returns if block.terminator.return_value not in (RETCODE_OK, RETCODE_NONE)]
        if not (owners and failures):
            return
        cleaning = self.function.append_basic_block(CLEANING)
        self.builder.position_at_end(cleaning)
        status = self.builder.phi(RETCODE_OK.type)
        for name in owners:
            self.decref(self.typeof(name), self.builder.load(self.varmap[name]))
        self.builder.ret(status)
        for block in failures:
            status.add_incoming(block.instructions.pop().return_value, block)
            block.terminator = None
            self.builder.position_at_end(block)
            self.builder.branch(cleaning)


@register_pass(mutates_CFG=True, analysis_only=False)
class LoweringThatUnwinds(NativeLowering):
    _name = "tacosim_lowering_that_unwinds"
    lowering_class = _Lower


# Sparing numba work that changes no result, for as long as it compiles our code.

PLAIN_TYPES = (types.Number, types.Boolean, types.Record, types.Array)
HOLDERS = (ir.Inst, list, tuple, dict)

# Symbols carry a counter. numba's starts at 1, so code cached by two processes could share a name.
_SYMBOL_NUMBERS = itertools.count(secrets.randbits(48))
_resolve = BaseFunction.get_call_type
_resolved: dict[tuple[Any, ...], tuple[Any, Any]] = {}


def _resolve_once(function: Any, context: Any, arguments: Any, named: Any) -> Any:
    """numba tries every form of an operator or a builtin again at each use, several times over."""
    flags = ConfigStack.top_or_none()
    if named or flags is None or not all(isinstance(kind, PLAIN_TYPES) for kind in arguments):
        return _resolve(function, context, arguments, named)
    key = (function, context, *arguments, flags.nrt, flags.boundscheck, flags.error_model)
    if key not in _resolved:
        found = _resolve(function, context, arguments, named)
        _resolved[key] = found, function.get_impl_key(found)
    found, function._impl_keys[found.args] = _resolved[key]
    return found


def _variables_in(_node: Any, value: Any) -> list[ir.Var]:
    """As numba's own, which spends most of its time on values that hold no variable."""
    found = []
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]:
        if isinstance(part, ir.Var):
            found.append(part)
        elif isinstance(part, HOLDERS):
            found += part.list_vars() if isinstance(part, ir.Inst) else _variables_in(None, part)
    return found


@contextlib.contextmanager
def tuned_for_compiling() -> Iterator[None]:
    """Use our own symbol numbers, and do not search for garbage: compiling makes many objects and frees few.

    numba also spells out each statement and each record for messages that it never shows.
    """
    from unittest.mock import patch  # a warm start need not import it

    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with (
            patch.object(FunctionIdentity, "_unique_ids", _SYMBOL_NUMBERS),
            patch.object(types.Record, "__repr__", types.Type.__repr__),
            patch.object(BaseFunction, "get_call_type", _resolve_once),
            patch.object(ir.Inst, "_rec_list_vars", _variables_in),
            patch.object(ir.Assign, "__str__", object.__repr__),
            patch.object(types.Record, "dtype", property(functools.cache(as_struct_dtype))),
            patch.object(BaseContext, "get_abi_sizeof", functools.cache(BaseContext.get_abi_sizeof)),
            patch.object(ffi.lib._lock, "_cblist", []),  # which time every call into LLVM
        ):
            yield
    finally:
        if was_collecting:
            gc.enable()
