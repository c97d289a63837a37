"""A learner's arithmetic on rows of floats, as plain NumPy and as the vector instructions that equal it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tacosim.compiler.intrinsics import WORD
from tacosim.compiler.routines import primitive
from tacosim.compiler.vectors import ROW, WIDE_ROW, WIDTH, filled, load_row, pointers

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
