"""Objects that mean the same in Python and in compiled code, where they cost nothing.

A handle is a record and a number. Its class's properties and methods are compiled from their own Python source.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils, errors
from numba.core.datamodel import models
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    overload_method,
    register_model,
    type_callable,
)

from tacosim.jit.build import by_type, helper, widen
from tacosim.jit.intrinsics import not_none
from tacosim.jit.passes import Reference
from tacosim.scripts.python.containers import equals_none, same

_compiled = functools.cache(helper)


def _made(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return cgutils.make_anonymous_struct(
        builder, [values[0], context.cast(builder, values[1], called.args[1], types.int64)]
    )


class Handle:
    __slots__ = ("_index", "_state")
    _state: Any
    _index: int

    def __new__(cls, state: Any, index: int) -> Any:
        """There is one object for each, so that `is` holds wherever `==` does."""
        made = vars(state).setdefault("handles", {})
        if (cls, index) not in made:
            handle = made[cls, index] = super().__new__(cls)
            handle._state, handle._index = state, index
        return made[cls, index]

    def __init_subclass__(cls) -> None:
        type_callable(cls)(lambda context: lambda state, index: HandleType(cls, state))
        lower_builtin(cls, types.Record, types.Integer)(_made)


class Listing(Handle):
    """A handle that reads like a list."""

    __slots__ = ()

    def __len__(self) -> int:
        raise NotImplementedError

    def _item(self, place: int) -> Any:
        raise NotImplementedError

    def __getitem__(self, place: Any) -> Any:
        return _slice(self, place) if isinstance(place, slice) else self._item(checked_place(self, place))

    def __iter__(self) -> Any:
        place = 0
        while place < len(self):
            yield self._item(place)
            place += 1

    def __add__(self, more: list[Any]) -> list[Any]:
        return [*self, *more]

    def __radd__(self, first: list[Any]) -> list[Any]:
        return [*first, *self]

    def __contains__(self, item: Any) -> bool:
        return self.count(item) > 0

    def count(self, item: Any) -> int:
        found = 0
        for each in self:
            found += each == item
        return found

    def index(self, item: Any) -> int:
        for place in range(len(self)):
            if self._item(place) == item:
                return place
        raise ValueError("it looked for the place of something that is not there")

    def __repr__(self) -> str:
        return repr(list(self))


@helper
def checked_place(items: Any, place: int) -> int:
    if not -len(items) <= place < len(items):
        raise IndexError("the index is past the end")
    return place + len(items) if place < 0 else place


@helper
def _slice(items: Any, places: slice) -> list[Any]:
    return [each for each in items][places]  # noqa: C416


class HandleType(types.IterableType):
    dtype = types.int64  # all that can be stored in one

    def __init__(self, kind: type, state: types.Record) -> None:
        self.kind, self.state = kind, getattr(state, "record", state)
        super().__init__(f"{kind.__name__} {id(kind)} of {self.state._code}")

    @property
    def iterator_type(self) -> Any:
        if not issubclass(self.kind, Listing):
            raise errors.TypingError(f"a {self.kind.__name__} is no list")
        return _Iterator(self)

    def typeof(self, attribute: str) -> Any:
        return types.int64


@register_model(HandleType)
class _HandleModel(models.StructModel):
    def __init__(self, manager: Any, kind: HandleType) -> None:
        super().__init__(manager, kind, [("state", Reference(kind.state)), ("index", types.int64)])


def _call(function: Callable[..., Any], kinds: Any) -> Any:
    """The signature of a function, compiled for these types."""
    routine, kinds = _compiled(function), tuple(map(widen, kinds))
    routine.compile(kinds)
    return routine.overloads[kinds].signature


def _emit_call(context: Any, builder: Any, function: Callable[..., Any], kinds: Any, values: Any) -> Any:
    called = _call(function, kinds)
    values = [context.cast(builder, *each) for each in zip(values, kinds, called.args)]
    return context.get_function(types.Dispatcher(_compiled(function)), called)(builder, values)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = HandleType

    def generic_resolve(self, handle: HandleType, name: str) -> Any:
        if name in Handle.__slots__:
            return handle.state if name == "_state" else types.int64
        member = getattr(handle.kind, name, None)
        return _call(member.fget, [handle]).return_type if isinstance(member, property) and member.fget else None


@lower_getattr_generic(HandleType)
def _get(context: Any, builder: Any, handle: HandleType, value: Any, name: str) -> Any:
    if name in Handle.__slots__:
        return builder.extract_value(value, int(name == "_index"))
    return _emit_call(context, builder, getattr(handle.kind, name).fget, [handle], [value])


@lower_setattr_generic(HandleType)
def _set(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    _emit_call(context, builder, getattr(called.args[0].kind, name).fset, called.args, values)


def _own(handle: Any, name: str) -> Any:
    member = getattr(handle.kind, name, None) if isinstance(handle, HandleType) else None
    return _compiled(member) if inspect.isfunction(member) else None


def _compile_method(register: Any, name: str, arguments: int) -> None:
    """Have a builtin, an operator or a method call the class's own method of this name."""

    def with_one(handle: Any) -> Any:
        method = _own(handle, name)
        return method and (lambda handle: method(handle))

    def with_two(handle: Any, other: Any) -> Any:
        method = _own(handle, name)
        return method and (lambda handle, other: method(handle, other))

    def with_three(handle: Any, place: Any, value: Any) -> Any:
        method = _own(handle, name)
        return method and (lambda handle, place, value: method(handle, place, value))

    register((with_one, with_two, with_three)[arguments - 1])


_compile_method(by_type(len), "__len__", 1)
_compile_method(by_type(operator.contains), "__contains__", 2)
_compile_method(by_type(operator.setitem), "__setitem__", 3)
for _name in ("_item", "count", "index"):
    _compile_method(overload_method(HandleType, _name, strict=False), _name, 2)


def _is_listing(handle: Any) -> bool:
    return isinstance(handle, HandleType) and issubclass(handle.kind, Listing)


@by_type(operator.getitem)
def _item_at(items: Any, place: Any) -> Any:
    if _is_listing(items) and isinstance(place, types.SliceType):
        return lambda items, place: _slice(items, place)
    if not _is_listing(items) and (own := _own(items, "__getitem__")):
        return lambda items, place: own(items, place)
    is_whole = _is_listing(items) and isinstance(place, types.Integer)
    return (lambda items, place: items._item(checked_place(items, place))) if is_whole else None


@by_type(bool)
def _is_true(handle: Any) -> Any:
    if isinstance(handle, types.Optional) and isinstance(handle.type, HandleType):
        return lambda handle: False if handle is None else bool(not_none(handle))
    if _is_listing(handle):
        return lambda handle: len(handle) > 0
    return (lambda handle: True) if isinstance(handle, HandleType) else None


@by_type(operator.not_)
def _is_false(handle: Any) -> Any:
    return _is_true(handle) and (lambda handle: not bool(handle))


@by_type(same)
def _same(first: Any, second: Any) -> Any:
    are_alike = isinstance(first, HandleType) and first == second
    return (lambda first, second: first._index == second._index) if are_alike else None


@by_type(operator.eq)
def _equal(first: Any, second: Any) -> Any:
    if (equals := _own(first, "__eq__")) is not None:
        return lambda first, second: equals(first, second)
    if (reflected := _own(second, "__eq__")) is not None:
        return lambda first, second: reflected(second, first)
    return _same(first, second)


@by_type(equals_none)
def _equals_none(value: Any) -> Any:
    equals = _own(value, "__eq__")
    return (lambda value: equals(value, None)) if equals else lambda value: value is None


@by_type(operator.ne)
def _unequal(first: Any, second: Any) -> Any:
    return _equal(first, second) and (lambda first, second: not first == second)  # noqa: SIM201


class _Iterator(types.SimpleIteratorType):
    def __init__(self, items: HandleType) -> None:
        self.items = items
        super().__init__(f"iterator over {items}", _call(items.kind._item, [items, types.int64]).return_type)  # type: ignore[attr-defined]


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        super().__init__(manager, kind, [("items", kind.items), ("place", types.EphemeralPointer(types.int64))])


@lower_builtin("getiter", HandleType)
def _iterate(context: Any, builder: Any, called: Any, values: Any) -> Any:
    place = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return cgutils.make_anonymous_struct(builder, [values[0], place])


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.NEW)
def _step(context: Any, builder: Any, called: Any, values: Any, result: Any) -> None:
    handle, (items, pointer) = called.args[0].items, cgutils.unpack_tuple(builder, values[0], 2)
    place, length = builder.load(pointer), _emit_call(context, builder, handle.kind.__len__, [handle], [items])
    result.set_valid(builder.icmp_signed("<", place, length))
    with builder.if_then(result.is_valid()):
        result.yield_(_emit_call(context, builder, handle.kind._item, [handle, types.int64], [items, place]))
        builder.store(builder.add(place, place.type(1)), pointer)
