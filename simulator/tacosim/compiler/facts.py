"""Working a fact out once a decision, where a script asks for it again with each move.

A *fact* is the number that a costly function gives for the view and at most one small number, such as a seat.
Facts are kept in the view. Only a script that changes nothing, and draws no random number, gets them back.
"""

from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

FIELD = "_facts"  # of a view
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

SCALARS = (types.Integer, types.Float, types.Boolean)
HARMLESS_STATEMENTS = (ir.Assign, ir.Branch, ir.Del, ir.Jump, ir.Return, ir.StaticRaise)
HARMLESS_MODULES = ("builtins", "math", "tacosim.compiler.arithmetic", "tacosim.compiler.faithful")
CONTAINERS, HARMLESS_FOR_CONTAINERS = "tacosim.compiler.containers", ("widened", "whole", "same")


class Work(NamedTuple):
    """Of a compiled function, with all that it calls."""

    steps: int
    only_reads: bool


def _work_of(compiled: Any) -> Work:
    return compiled.metadata.get("work", Work(0, False))


def _facts_in(builder: Any, kind: Any, view: Any) -> Any:
    return cgutils.get_record_member(builder, view, kind.offset(FIELD), LAYOUT)


def emit_forget(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """For a view and the script's function that is about to read it."""
    facts = _facts_in(builder, signature.args[0], values[0])
    only_reads = all(_work_of(each).only_reads for each in signature.args[1].dispatcher.overloads.values())
    builder.store(LAYOUT.elements[KNOWN](None), cgutils.gep(builder, facts, 0, KNOWN))
    builder.store(BITS(-only_reads), cgutils.gep(builder, facts, 0, ALLOWED))
    return context.get_dummy_value()


class _Lower(Lower):
    def lower(self) -> None:
        parts = [self._work(statement) for block in self.blocks.values() for statement in block.body]
        self.metadata["work"] = Work(sum(each.steps for each in parts), all(each.only_reads for each in parts))
        super().lower()

    def _work(self, statement: Any) -> Work:
        operation = getattr(getattr(statement, "value", None), "op", "")
        if not isinstance(statement, HARMLESS_STATEMENTS):
            return Work(1, False)
        if operation == "inplace_binop":
            return Work(1, isinstance(self.typeof(statement.value.lhs.name), SCALARS))
        return self._work_of_call(statement.value) if operation == "call" else Work(int(bool(operation)), True)

    def _work_of_call(self, call: Any) -> Work:
        callee, signature = self.typeof(call.func.name), self.fndesc.calltypes[call]
        if isinstance(callee, types.Dispatcher):
            return _work_of(callee.dispatcher.overloads[signature.args])
        function = getattr(callee, "typing_key", None)
        module, name = getattr(function, "__module__", None), getattr(function, "__name__", None)
        is_harmless = module in HARMLESS_MODULES or (module == CONTAINERS and name in HARMLESS_FOR_CONTAINERS)
        calls_back = any(isinstance(each, types.Callable) for each in signature.args)
        return Work(1, is_harmless and not calls_back)

    def _slot(self, call: Any, kinds: list[Any]) -> int | None:
        """Where the facts that this call asks for are kept, if they are worth keeping."""
        slots, callee = self.func_ir.func_id.func.__globals__.get(SLOTS_NAME), self.typeof(call.func.name)
        if slots is None or not self.metadata["work"].only_reads or call.kws or call.vararg:
            return None
        varying = [kind for kind in kinds[1:] if not isinstance(kind, types.IntegerLiteral)]
        if not (
            self._work_of_call(call).steps >= FEWEST_STEPS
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
    lowering_class = _Lower
