"""A network's arithmetic on whole rows, as plain Python and as vector instructions."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tacosim.jit.build import primitive
from tacosim.jit.intrinsics import WORD, start_of

# A network's arithmetic on rows of 16-bit integers, as plain NumPy and as the vector instructions that equal it.
#
# A layer's sums wrap round, so their order cannot show, and every processor gives the same bits.

WIDTH = 128
SHORT, INT = ir.IntType(16), ir.IntType(32)
ROW, WIDE_ROW = ir.VectorType(SHORT, WIDTH), ir.VectorType(INT, WIDTH)


def pointers(context: Any, builder: Any, signature: Any, values: Any, *kinds: Any) -> list[Any]:
    """The first arguments, which are arrays, as pointers to these kinds."""
    starts = (start_of(context, builder, *pair) for pair in zip(signature.args, values))
    return [builder.bitcast(start, kind.as_pointer()) for kind, start in zip(kinds, starts)]


def filled(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), value, INT(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(INT, kind.count), None))


def load_row(builder: Any, rows: Any, index: Any = None) -> Any:
    return builder.load(rows if index is None else builder.gep(rows, [index]), align=2)


def _for_each_bit(builder: Any, bits: Any, act: Any) -> None:
    """Call `act` with the place of each bit that is set in a word."""
    left = cgutils.alloca_once_value(builder, bits)
    test, body, done = (builder.append_basic_block(name) for name in ("test", "body", "done"))
    builder.branch(test)
    builder.position_at_end(test)
    word = builder.load(left)
    builder.cbranch(builder.icmp_unsigned("!=", word, WORD(0)), body, done)
    builder.position_at_end(body)
    builder.store(builder.and_(word, builder.sub(word, WORD(1))), left)
    act(builder.cttz(word, cgutils.true_bit))
    builder.branch(test)
    builder.position_at_end(done)


def _emit_follow_inputs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    sums, rows, before, now = pointers(context, builder, signature, values, ROW, ROW, WORD, WORD)
    total = cgutils.alloca_once_value(builder, load_row(builder, sums))
    with cgutils.for_range(builder, values[4]) as loop:
        word = load_row(builder, now, loop.index)

        def add(place: Any) -> None:
            is_on = builder.and_(builder.lshr(word, place), WORD(1))
            sign = builder.trunc(builder.sub(builder.shl(is_on, WORD(1)), WORD(1)), SHORT)
            row = load_row(builder, rows, builder.add(builder.mul(loop.index, WORD(64)), place))
            builder.store(builder.add(builder.load(total), builder.mul(row, filled(builder, ROW, sign))), total)

        _for_each_bit(builder, builder.xor(word, load_row(builder, before, loop.index)), add)
    builder.store(builder.load(total), sums, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_follow_inputs)
def follow_inputs(sums: Any, rows: Any, before: Any, now: Any, word_count: int) -> None:
    """Add the row of each bit that has come on since `before`, and take away that of each bit that has gone off."""
    old, new = (np.unpackbits(each[:word_count].view(np.uint8), bitorder="little") for each in (before, now))
    sums[:] = (sums + rows[: len(new)][new > old].sum(axis=0) - rows[: len(new)][new < old].sum(axis=0)).astype(
        np.int16
    )


def _emit_rectify(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, sums = pointers(context, builder, signature, values, ROW, ROW)
    shift = filled(builder, ROW, builder.trunc(values[2], SHORT))
    row, zeros = load_row(builder, sums), ir.Constant(ROW, None)
    most = builder.lshr(filled(builder, ROW, SHORT(2**15 - 1)), shift)
    row = builder.select(builder.icmp_signed(">", row, zeros), row, zeros)
    row = builder.select(builder.icmp_signed("<", row, most), row, most)
    builder.store(builder.shl(row, shift), target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_rectify)
def rectify(target: Any, sums: Any, shift: int) -> None:
    """Zero what is negative, and shift the rest left as far as it fits."""
    target[:] = np.clip(sums, 0, (2**15 - 1) >> shift) << shift


def _emit_multiply(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, start, rows, factors = pointers(context, builder, signature, values, ROW, ROW, ROW, SHORT)
    is_on = builder.icmp_signed(
        "!=", load_row(builder, builder.bitcast(factors, ROW.as_pointer())), ir.Constant(ROW, None)
    )
    mask = builder.bitcast(is_on, ir.IntType(WIDTH))
    rounding = builder.trunc(builder.lshr(builder.ctpop(mask), mask.type(1)), SHORT)
    total = cgutils.alloca_once_value(builder, builder.add(load_row(builder, start), filled(builder, ROW, rounding)))
    for first in range(0, WIDTH, 64):

        def add(place: Any, first: int = first) -> None:
            index = builder.add(place, WORD(first))
            factor = builder.sext(filled(builder, ROW, load_row(builder, factors, index)), WIDE_ROW)
            product = builder.mul(builder.sext(load_row(builder, rows, index), WIDE_ROW), factor)
            high_half = builder.trunc(builder.lshr(product, filled(builder, WIDE_ROW, INT(16))), ROW)
            builder.store(builder.add(builder.load(total), high_half), total)

        _for_each_bit(builder, builder.trunc(builder.lshr(mask, mask.type(first)), WORD), add)
    builder.store(builder.load(total), target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_multiply)
def multiply(target: Any, start: Any, rows: Any, factors: Any) -> None:
    """`start` plus each row times its factor, over 2**16. Each product is rounded down, which a half makes up for."""
    products = rows.astype(np.int32) * factors[:, None] >> 16
    target[:] = (start + products.sum(axis=0) + np.count_nonzero(factors) // 2).astype(np.int16)


def _emit_dot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first, second = (load_row(builder, row) for row in pointers(context, builder, signature, values, ROW, ROW))
    products = builder.mul(builder.sext(first, WIDE_ROW), builder.sext(second, WIDE_ROW))
    # Two products fit in 32 bits, and adding neighbours is one instruction.
    halves = (ir.Constant(ir.VectorType(INT, WIDTH // 2), list(range(start, WIDTH, 2))) for start in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
    name = f"llvm.vector.reduce.add.v{WIDTH // 2}i32"
    add_up = cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT, [pairs.type]), name)
    # Their sum may not fit. That of their high halves does, and the wrapped sum then tells what the low halves carry.
    high = builder.call(add_up, [builder.ashr(pairs, filled(builder, pairs.type, INT(16)))])
    low = builder.sub(builder.call(add_up, [pairs]), builder.shl(high, INT(16)))
    return builder.sext(builder.add(high, builder.lshr(low, INT(16))), WORD)


@primitive(types.int64, _emit_dot)
def dot(first: Any, second: Any) -> int:
    """The exact sum of the products over 2**16, rounded down, for a `first` that is not negative."""
    return int(first.astype(np.int64) @ second) >> 16


def _emit_add_counts(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    whole, part = (ir.VectorType(SHORT, kind.nitems) for kind in signature.args[:2])
    target, counts = pointers(context, builder, signature, values, whole, part)
    places = ir.Constant(ir.VectorType(INT, whole.count), [min(place, part.count) for place in range(whole.count)])
    padded = builder.shuffle_vector(load_row(builder, counts), ir.Constant(part, None), places)
    change = builder.mul(padded, filled(builder, whole, builder.trunc(values[2], SHORT)))
    builder.store(builder.add(load_row(builder, target), change), target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_add_counts)
def add_counts(target: Any, counts: Any, factor: int) -> None:
    """Add a multiple of one of a record's arrays to the start of a longer one."""
    target[: len(counts)] += counts * factor


# A learner's arithmetic on rows of floats, as plain NumPy and as the vector instructions that equal it.

FLOAT_ROW = ir.VectorType(ir.FloatType(), WIDTH)
ROWS = {types.int16: ROW, types.int32: WIDE_ROW, types.float32: FLOAT_ROW}


def _emit_add_times(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kinds = [ROWS[each.dtype] for each in signature.args[:2]]
    target, source = pointers(context, builder, signature, values, *kinds)
    factor = context.cast(builder, values[2], signature.args[2], types.float32)
    row = load_row(builder, source)
    row = row if kinds[1] == FLOAT_ROW else builder.sitofp(row, FLOAT_ROW)
    product = builder.fmul(row, filled(builder, FLOAT_ROW, factor))
    if kinds[0] == FLOAT_ROW:
        total = builder.fadd(load_row(builder, target), product)
    else:
        total = builder.add(load_row(builder, target), builder.fptosi(product, WIDE_ROW))
    builder.store(total, target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_add_times)
def add_times(target: Any, row: Any, factor: float) -> None:
    """Add a multiple of a row. A target of integers gets it rounded towards zero, so no order of sums can show."""
    target += (row.astype(np.float32) * np.float32(factor)).astype(target.dtype)


def _emit_keep_active(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, activations = pointers(context, builder, signature, values, FLOAT_ROW, ROW)
    is_active = builder.icmp_signed(">", load_row(builder, activations), ir.Constant(ROW, None))
    kept = builder.select(is_active, load_row(builder, target), ir.Constant(FLOAT_ROW, None))
    builder.store(kept, target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_keep_active)
def keep_active(target: Any, activations: Any) -> None:
    """Zero the entries of the units that are off."""
    target[activations <= 0] = 0


def _emit_active_units(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (activations,) = pointers(context, builder, signature, values, ROW)
    is_active = builder.icmp_signed(">", load_row(builder, activations), ir.Constant(ROW, None))
    mask = builder.bitcast(is_active, ir.IntType(WIDTH))
    return builder.trunc(builder.lshr(mask, builder.zext(values[1], mask.type)), WORD)


@primitive(types.int64, _emit_active_units)
def active_units(activations: Any, first: int) -> int:
    """A bit for each of the 64 units from `first` that is on."""
    return int(np.packbits(activations[first : first + 64] > 0, bitorder="little").view(np.int64)[0])
