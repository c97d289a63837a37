"""A network's arithmetic on rows of 16-bit integers, as plain NumPy and as the vector instructions that equal it.

A layer's sums wrap round, so their order cannot show, and every processor gives the same bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tacosim.compiler.intrinsics import WORD, start_of
from tacosim.compiler.routines import primitive

WIDTH = 128
SHORT, INT = ir.IntType(16), ir.IntType(32)
ROW, WIDE_ROW = ir.VectorType(SHORT, WIDTH), ir.VectorType(INT, WIDTH)


def _pointers(context: Any, builder: Any, signature: Any, values: Any, *kinds: Any) -> list[Any]:
    """The first arguments, which are arrays, as pointers to these kinds."""
    starts = (start_of(context, builder, *pair) for pair in zip(signature.args, values))
    return [builder.bitcast(start, kind.as_pointer()) for kind, start in zip(kinds, starts)]


def filled(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), value, INT(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(INT, kind.count), None))


def _load(builder: Any, rows: Any, index: Any = None) -> Any:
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


def _emit_add_rows(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, start, rows, words = _pointers(context, builder, signature, values, ROW, ROW, ROW, WORD)
    total = cgutils.alloca_once_value(builder, _load(builder, start))
    with cgutils.for_range(builder, values[4]) as loop:

        def add(place: Any) -> None:
            row = _load(builder, rows, builder.add(builder.mul(loop.index, WORD(64)), place))
            builder.store(builder.add(builder.load(total), row), total)

        _for_each_bit(builder, _load(builder, words, loop.index), add)
    builder.store(builder.load(total), target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_add_rows)
def add_rows(target: Any, start: Any, rows: Any, words: Any, word_count: int) -> None:
    """`start` plus each row whose bit is set in `words`."""
    chosen = np.flatnonzero(np.unpackbits(words[:word_count].view(np.uint8), bitorder="little"))
    target[:] = (start + rows[chosen].sum(axis=0)).astype(np.int16)


def _emit_rectify(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (target,) = _pointers(context, builder, signature, values, ROW)
    shift = filled(builder, ROW, builder.trunc(values[1], SHORT))
    row, zeros = _load(builder, target), ir.Constant(ROW, None)
    most = builder.lshr(filled(builder, ROW, SHORT(2**15 - 1)), shift)
    row = builder.select(builder.icmp_signed(">", row, zeros), row, zeros)
    row = builder.select(builder.icmp_signed("<", row, most), row, most)
    builder.store(builder.shl(row, shift), target, align=2)
    return context.get_dummy_value()


@primitive(types.none, _emit_rectify)
def rectify(row: Any, shift: int) -> None:
    """Zero what is negative, and shift the rest left as far as it fits."""
    row[:] = np.clip(row, 0, (2**15 - 1) >> shift) << shift


def _emit_multiply(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, start, rows, factors = _pointers(context, builder, signature, values, ROW, ROW, ROW, SHORT)
    is_on = builder.icmp_signed(
        "!=", _load(builder, builder.bitcast(factors, ROW.as_pointer())), ir.Constant(ROW, None)
    )
    mask = builder.bitcast(is_on, ir.IntType(WIDTH))
    rounding = builder.trunc(builder.lshr(builder.ctpop(mask), mask.type(1)), SHORT)
    total = cgutils.alloca_once_value(builder, builder.add(_load(builder, start), filled(builder, ROW, rounding)))
    for first in range(0, WIDTH, 64):

        def add(place: Any, first: int = first) -> None:
            index = builder.add(place, WORD(first))
            factor = builder.sext(filled(builder, ROW, _load(builder, factors, index)), WIDE_ROW)
            product = builder.mul(builder.sext(_load(builder, rows, index), WIDE_ROW), factor)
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
    first, second = (_load(builder, row) for row in _pointers(context, builder, signature, values, ROW, ROW))
    products = builder.mul(builder.sext(first, WIDE_ROW), builder.sext(second, WIDE_ROW))
    # Two products fit in 32 bits, and adding neighbours is one instruction. The rest of the sum needs 64.
    halves = (ir.Constant(ir.VectorType(INT, WIDTH // 2), list(range(start, WIDTH, 2))) for start in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
    wide = ir.VectorType(WORD, WIDTH // 2)
    name = f"llvm.vector.reduce.add.v{WIDTH // 2}i64"
    add_up = cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, [wide]), name)
    return builder.call(add_up, [builder.sext(pairs, wide)])


@primitive(types.int64, _emit_dot)
def dot(first: Any, second: Any) -> int:
    """The exact sum of the products, for a `first` that is not negative."""
    return int(first.astype(np.int64) @ second)
