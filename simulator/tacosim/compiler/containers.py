"""What numba's lists and tuples need to hold moves and seats, and to behave as Python's do."""

import operator
import random
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.extending import intrinsic, lower_cast, register_model

from tacosim.compiler.arithmetic import finite
from tacosim.compiler.intrinsics import address_of
from tacosim.compiler.routines import by_type, helper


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


def _held_kind(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple) and len(kind):
        return types.BaseTuple.from_types([_held_kind(part) for part in kind], getattr(kind, "instance_class", None))
    if type(kind) is types.Record:
        return Reference(kind)
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _converted(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    if not isinstance(source, types.BaseTuple):
        return context.cast(builder, value, source, target)
    parts = zip(cgutils.unpack_tuple(builder, value), source, target)
    return context.make_tuple(builder, target, [_converted(context, builder, *part) for part in parts])


def _conversion(source: Any, target: Any) -> tuple[Any, Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = _converted(context, builder, values[0], source, target)
        context.nrt.incref(builder, target, result)
        return result

    return target(source), emit


@intrinsic
def held(typing: Any, value: Any) -> Any:
    """A value as a container should hold it: records by address, and whole numbers at their full width."""
    return _conversion(value, _held_kind(value))


@intrinsic
def uniform(typing: Any, value: Any) -> Any:
    """A tuple with its items of one type, so that a loop can pass over it. Anything else is left as it is."""
    common = typing.unify_types(*_held_kind(value)) if isinstance(value, types.Tuple) and len(value) else None
    return _conversion(value, types.UniTuple(common, len(value)) if common else value)


def widened(value: Any) -> Any:
    """A view's narrow numbers as the interpreter shows them, so that NumPy's arithmetic on them cannot overflow."""
    return value


@by_type(widened)
def _widened(value: Any) -> Any:
    if isinstance(value, types.Array) and isinstance(value.dtype, types.Integer) and value.dtype.bitwidth < 64:
        return lambda value: value[:].astype(np.int64)
    return (lambda value: int(value)) if isinstance(value, types.Integer) else lambda value: value


def whole(value: Any) -> int:
    return int(value)


@by_type(whole)
def _whole(value: Any) -> Any:
    return (lambda value: int(finite(value))) if isinstance(value, types.Float) else lambda value: int(value)


def same(first: Any, second: Any, is_small: bool = False) -> bool:
    """`is`. Equal whole numbers are one object only if they are small, which the caller must know of one of them."""
    return first is second


@by_type(same)
def _same(first: Any, second: Any, is_small: Any = False) -> Any:
    kinds = (first, second)
    if all(isinstance(each, types.Record) for each in kinds):
        return lambda first, second, is_small=False: address_of(first) == address_of(second)
    are_small = isinstance(is_small, types.Boolean) and all(isinstance(each, types.Integer) for each in kinds)
    if are_small or all(isinstance(each, types.Boolean) for each in kinds):
        return lambda first, second, is_small=False: first == second
    return None


def _is_move(kind: Any) -> bool:
    return isinstance(kind, types.Record) and list(kind.fields) == ["action", "card", "target", "count"]


@by_type(operator.eq)
def _equal_moves(first: Any, second: Any) -> Any:
    def equal(first: Any, second: Any) -> Any:
        same_play = first.action == second.action and first.card == second.card
        return same_play and first.target == second.target and first.count == second.count

    return equal if _is_move(first) and _is_move(second) else None


@by_type(operator.ne)
def _unequal_moves(first: Any, second: Any) -> Any:
    return (lambda first, second: not first == second) if _is_move(first) and _is_move(second) else None  # noqa: SIM201


@helper
def sort_by(items: Any, keys: Any, reverse: bool) -> Any:
    """Sorts both lists by `keys`. By insertion, which keeps ties in order and is quick for short lists."""
    for end in range(1, len(items)):
        item, key, place = items[end], keys[end], end
        while place and (keys[place - 1] < key if reverse else key < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, key
    return items


@helper
def refill(items: Any, contents: Any) -> None:
    for place in range(len(contents)):
        items[place] = contents[place]


@helper
def backwards(items: Any) -> Any:
    for place in range(len(items) // 2):
        items[place], items[-1 - place] = items[-1 - place], items[place]
    return items


@helper
def choice(items: Any) -> Any:
    if len(items) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return items[random.randrange(len(items))]


def shuffle(items: Any) -> None:
    random.shuffle(items)


@by_type(shuffle)
def _shuffle(items: Any) -> Any:
    def shuffle_list(items: Any) -> None:
        for place in range(len(items) - 1, 0, -1):
            other = random.randrange(place + 1)
            items[place], items[other] = items[other], items[place]

    if isinstance(items, types.List):
        return shuffle_list
    return None if isinstance(items.dtype, types.Record) else lambda items: random.shuffle(items)


REPLACEMENTS: dict[Any, Any] = {random.choice: choice, random.shuffle: shuffle}
