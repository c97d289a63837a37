"""The few operations that numba lacks, each as plain Python and as the instructions that equal it."""

import ctypes
from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed

from tacosim.jit import passes
from tacosim.jit.build import ENTRY_POINTS, JIT_DISABLED, primitive

WORD = ir.IntType(64)
WORD_MASK = 2**64 - 1
RAISED = -(2**62)
GOLDEN_GAMMA = 0x9E3779B97F4A7C15
SPLITMIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


def start_of(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    data = value if isinstance(kind, types.Record) else context.make_array(kind)(context, builder, value).data
    return builder.bitcast(data, cgutils.voidptr_t)


def _byte_count(context: Any, kind: Any) -> Any:
    if isinstance(kind, types.Record):
        return WORD(kind.size)
    return WORD(kind.nitems * context.get_abi_sizeof(context.get_data_type(kind.dtype)))


def as_bytes(block: Any) -> np.ndarray:
    return np.asarray(block).reshape(-1).view(np.uint8)


def as_argument(block: Any) -> Any:
    """A record, for an entry point that Python calls often.

    Given the record itself, NumPy would first describe every field of it, which takes longer than a game.
    """
    return block if JIT_DISABLED else as_bytes(block)


def _emit_copy(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source = (start_of(context, builder, *pair) for pair in zip(signature.args, values))
    cgutils.raw_memcpy(builder, target, source, _byte_count(context, signature.args[0]), 1)
    return context.get_dummy_value()


@primitive(types.none, _emit_copy)
def copy(target: Any, source: Any) -> None:
    """Fill a record, or an array field of one, with the first bytes of `source`."""
    as_bytes(target)[:] = as_bytes(source)[: target.nbytes]


def _emit_copy_start(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source = (start_of(context, builder, *pair) for pair in zip(signature.args[:2], values))
    cgutils.raw_memcpy(builder, target, source, values[2], 1)
    return context.get_dummy_value()


@primitive(types.none, _emit_copy_start)
def copy_start(target: Any, source: Any, byte_count: int) -> None:
    as_bytes(target)[:byte_count] = as_bytes(source)[:byte_count]


def _emit_clear(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    cgutils.memset(builder, start_of(context, builder, kind, values[0]), _byte_count(context, kind), 0)
    return context.get_dummy_value()


@primitive(types.none, _emit_clear)
def clear(target: Any) -> None:
    """Zero a record, or an array field of one."""
    as_bytes(target)[:] = 0


def _emit_clear_start(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cgutils.memset(builder, start_of(context, builder, signature.args[0], values[0]), values[1], 0)
    return context.get_dummy_value()


@primitive(types.none, _emit_clear_start)
def clear_start(target: Any, byte_count: int) -> None:
    as_bytes(target)[:byte_count] = 0


def _emit_address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ptrtoint(start_of(context, builder, signature.args[0], values[0]), WORD)


@primitive(types.int64, _emit_address_of)
def address_of(block: Any) -> int:
    return int(as_bytes(block).ctypes.data)


def _emit_call(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    shape = context.call_conv.get_function_type(types.int64, kinds[1:])
    function = builder.inttoptr(values[0], shape.as_pointer())
    return context.call_conv.call_function(builder, function, types.int64, kinds[1:], values[1:])


def _emit_call_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    status, result = _emit_call(context, builder, signature.args, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


@primitive(types.int64, _emit_call_at)
def call_at(address: int, record: Any, first: int, second: int, third: int) -> int:
    """Call an entry point, so that its caller need not be compiled with it. Exceptions pass through."""
    return ENTRY_POINTS[int(address)].call(record, first, second, third)


def _emit_try_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    status, result = _emit_call(context, builder, signature.args[:-1], values[:-1])
    switch = builder.load(start_of(context, builder, signature.args[-1], values[-1]))
    with cgutils.if_unlikely(builder, builder.and_(status.is_error, cgutils.is_not_null(builder, switch))):
        context.call_conv.return_status_propagate(builder, status)
    return builder.select(status.is_error, WORD(RAISED), result)


@primitive(types.int64, _emit_try_at)
def try_at(address: int, record: Any, first: int, second: int, third: int, passing: Any) -> int:
    """Call an entry point as `call_at` does, and give RAISED in the place of an exception.

    `passing` is an array of one switch. An exception that is raised while it is on passes through.
    """
    return call_at(address, record, first, second, third)  # Python only ever calls a callback, which raises none


def _emit_scramble(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    word = builder.add(values[0], builder.mul(values[1], WORD(GOLDEN_GAMMA)))
    for shift, factor in SPLITMIX_ROUNDS:
        word = builder.mul(builder.xor(word, builder.lshr(word, WORD(shift))), WORD(factor))
    return builder.lshr(builder.xor(word, builder.lshr(word, WORD(31))), WORD(1))


@primitive(types.int64, _emit_scramble)
def scramble(key: int, position: int) -> int:
    """The top 63 bits of the SplitMix64 sequence that starts from `key`, at any position."""
    word = (int(key) + int(position) * GOLDEN_GAMMA) & WORD_MASK
    for shift, factor in SPLITMIX_ROUNDS:
        word = (word ^ word >> shift) * factor & WORD_MASK
    return (word ^ word >> 31) >> 1


def not_none(value: Any) -> Any:
    """Pass on a value that might have been None. Compiled code raises TypeError if it is."""
    return value


@numba.extending.type_callable(not_none)
def _type_not_none(context: Any) -> Any:
    return passes.present


@numba.extending.lower_builtin(not_none, types.Any)
def _emit_not_none(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = context.cast(builder, values[0], signature.args[0], signature.return_type)
    return impl_ret_borrowed(context, builder, signature.return_type, value)


def pointer_to(dtype: np.dtype, known: Mapping[int, Any] | None = None) -> Callable[[int], Any]:
    """A function from an address to the record of this type that lies there. Python may find it among the `known`."""
    look_up = None if known is None else known.__getitem__  # so that the cache's keys hold no addresses

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

    @primitive(numba.from_dtype(dtype), emit)
    def record_at(address: int) -> Any:
        if look_up:
            return look_up(int(address))
        memory: Any = (ctypes.c_char * dtype.itemsize).from_address(int(address))
        return np.frombuffer(memory, dtype)[0]

    return record_at


@primitive(types.none, passes.emit_forget)
def forget_facts(words: Any, script: Any) -> None:
    """Forget a view's facts, before each decision. Python keeps none."""
