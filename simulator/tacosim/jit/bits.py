"""Sets held as the bits of one word, as plain Python and as the instructions that equal it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tacosim.jit.build import primitive
from tacosim.jit.intrinsics import WORD, WORD_MASK, start_of
from tacosim.jit.simd import filled

WIDEST_BITS = 256  # wider vectors slow the clock of some processors
BYTE, FARTHEST_STEP = ir.IntType(8), 126


def _emit_lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


@primitive(types.int64, _emit_lowest_bit)
def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _emit_without_lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.and_(values[0], builder.sub(values[0], WORD(1)))


@primitive(types.int64, _emit_without_lowest_bit)
def without_lowest_bit(bits: int) -> int:
    """Within one signed word, where Python's own subtraction would borrow past the sign."""
    return shift_left(int(bits) & int(bits) - 1, 0)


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


def _emit_new_word(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = cgutils.alloca_once_value(builder, WORD(0))
    array = context.make_array(signature.return_type)(context, builder)
    context.populate_array(array, data=data, shape=[WORD(1)], strides=[WORD(8)], itemsize=WORD(8), meminfo=None)
    return array._getvalue()


@primitive(types.int64[::1], _emit_new_word)
def new_word() -> Any:
    """An array of one zero, which must not outlive its caller. Compiled code keeps it in a register."""
    return np.zeros(1, np.int64)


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


def _emit_steps_reached(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """As bytes, all the steps take one comparison."""
    kinds, steps, value = signature.args[1], cgutils.unpack_tuple(builder, values[1]), values[0]
    vector = ir.Constant(ir.VectorType(BYTE, 16 * -(-len(steps) // 16)), FARTHEST_STEP + 1)
    for place, (step, kind) in enumerate(zip(steps, kinds)):
        vector = builder.insert_element(vector, context.cast(builder, step, kind, types.int8), WORD(place))
    for test, end in (("<", WORD(FARTHEST_STEP)), (">", WORD(-FARTHEST_STEP - 1))):
        value = builder.select(builder.icmp_signed(test, value, end), value, end)
    reached = builder.icmp_signed(">=", filled(builder, vector.type, builder.trunc(value, BYTE)), vector)
    return builder.zext(builder.bitcast(reached, ir.IntType(vector.type.count)), WORD)


@primitive(types.int64, _emit_steps_reached)
def steps_reached(value: int, steps: tuple[int, ...]) -> int:
    """A bit for each step that the value reaches. No step is further from 0 than FARTHEST_STEP."""
    assert max(map(abs, steps)) <= FARTHEST_STEP
    return sum(1 << place for place, step in enumerate(steps) if value >= step)


def _emit_steps_either_way(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kinds, steps = signature.args[1], cgutils.unpack_tuple(builder, values[1])
    steps = [context.cast(builder, step, kind, types.int64) for step, kind in zip(steps, kinds)]
    both = cgutils.pack_array(builder, [*steps, *(builder.sub(WORD(1), step) for step in steps)])
    called = types.int64(types.int64, types.UniTuple(types.int64, 2 * len(steps)))
    reached = _emit_steps_reached(context, builder, called, [values[0], both])
    return builder.xor(reached, WORD(2 ** len(steps) - 1 << len(steps)))


@primitive(types.int64, _emit_steps_either_way)
def steps_either_way(value: int, steps: tuple[int, ...]) -> int:
    """The steps that the value reaches, and above their bits, those that its negative does."""
    return steps_reached(value, steps) | steps_reached(-value, steps) << len(steps)
