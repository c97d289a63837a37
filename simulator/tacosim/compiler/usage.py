"""What compiled code does with its records, read from the typed code that will run. Every shortcut rests on this."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from numba import types
from numba.core import ir

SCALARS = (types.Integer, types.Float, types.Boolean)
HARMLESS_STATEMENTS = (ir.Assign, ir.Branch, ir.Del, ir.Jump, ir.Return, ir.StaticRaise)
HARMLESS_MODULES = ("builtins", "math", *(f"tacosim.compiler.{name}" for name in ("arithmetic", "bits", "faithful")))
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
