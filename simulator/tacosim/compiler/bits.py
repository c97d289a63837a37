"""Sets held as the bits of one word, as plain Python and as the instructions that equal it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tacosim.compiler.intrinsics import WORD, WORD_MASK, start_of
from tacosim.compiler.routines import primitive
from tacosim.compiler.vectors import filled

WIDEST_BITS = 256  # wider vectors slow the clock of some processors


def _emit_lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


@primitive(types.int64, _emit_lowest_bit)
def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _emit_bit_count(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


@primitive(types.int64, _emit_bit_count)
def bit_count(bits: int) -> int:
    return int(bits).bit_count()


def _emit_shift_left(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.shl(*values)


@primitive(types.int64, _emit_shift_left)
def shift_left(bits: int, places: int) -> int:
    """Shift within one signed word, where Python's own shift would grow."""
    return ((int(bits) << int(places)) + 2**63 & WORD_MASK) - 2**63


def _emit_at_least(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    item = context.get_data_type(kind.dtype)
    vector = ir.VectorType(item, min(kind.nitems, WIDEST_BITS // item.width))
    numbers = builder.bitcast(start_of(context, builder, kind, values[0]), item.as_pointer())
    least, found = filled(builder, vector, builder.trunc(values[1], item)), WORD(0)
    last = kind.nitems - vector.count  # the last vector may overlap the one before
    for first in (*range(0, last, vector.count), last):
        part = builder.load(builder.bitcast(builder.gep(numbers, [WORD(first)]), vector.as_pointer()), align=1)
        reached = builder.bitcast(builder.icmp_signed(">=", part, least), ir.IntType(vector.count))
        found = builder.or_(found, builder.shl(builder.zext(reached, WORD), WORD(first)))
    return found


@primitive(types.int64, _emit_at_least)
def at_least(numbers: Any, least: int) -> int:
    """A bit for each entry of a record's array that reaches `least`, which must fit the array's type."""
    return sum(1 << place for place, number in enumerate(numbers.tolist()) if number >= least)
