"""What numba's lists and tuples need to hold moves and seats, and to behave as Python's do."""

import operator
import random
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, register_model

from tacosim.compiler.arithmetic import finite
from tacosim.compiler.intrinsics import address_of
from tacosim.compiler.references import by_address
from tacosim.compiler.routines import by_type, helper, widen


def _held_kind(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple) and len(kind):
        return types.BaseTuple.from_types([_held_kind(part) for part in kind], getattr(kind, "instance_class", None))
    return by_address(widen(kind))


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


class Backwards(types.SimpleIteratorType):
    """`reversed`, which sees the changes that are made to its items meanwhile."""

    def __init__(self, items: Any) -> None:
        self.items = items
        super().__init__(f"reversed {items}", items.iterator_type.yield_type)


@register_model(Backwards)
class _BackwardsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Backwards) -> None:
        super().__init__(manager, kind, [("items", kind.items), ("place", types.intp[::1])])


@intrinsic
def _backwards_from(typing: Any, items: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = cgutils.make_anonymous_struct(builder, values)
        context.nrt.incref(builder, signature.return_type, result)
        return result

    return Backwards(items)(items, place), emit


@lower_builtin("iternext", Backwards)
@iternext_impl(RefType.NEW)
def _step_back(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    kind, (items, cell) = signature.args[0], cgutils.unpack_tuple(builder, values[0])
    pointer = context.make_array(types.intp[::1])(context, builder, cell).data
    place, length = builder.load(pointer), context.get_function(len, types.intp(kind.items))(builder, [items])
    result.set_valid(builder.icmp_unsigned("<", place, length))
    builder.store(builder.select(result.is_valid(), builder.sub(place, place.type(1)), place.type(-1)), pointer)
    with builder.if_then(result.is_valid()):
        item_at = context.get_function(operator.getitem, kind.yield_type(kind.items, types.intp))
        result.yield_(item_at(builder, [items, place]))


def backwards(items: Any) -> Any:
    return reversed(items)


@by_type(backwards)
def _backwards(items: Any) -> Any:
    if isinstance(items, types.List):
        return lambda items: _backwards_from(items, np.full(1, len(items) - 1))
    if isinstance(items, types.Array):
        return lambda items: items[::-1]
    return lambda items: backwards([held(item) for item in uniform(items)])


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


REPLACEMENTS: dict[Any, Any] = {reversed: backwards, random.choice: choice, random.shuffle: shuffle}
