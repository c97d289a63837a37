"""Working a fact out once a decision, where a script asks for it again with each move.

A *fact* is the number that a costly function gives for the view and at most one small number, such as a seat.
Facts are kept in the view. Only a script that changes nothing gets them back. It may draw random numbers,
but a function that draws one gives no fact.
"""

import functools
import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from tacosim.compiler.lists import LowerWithRoom
from tacosim.compiler.usage import SCALARS, Usage, usage_of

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


class _FactsLower(LowerWithRoom):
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
