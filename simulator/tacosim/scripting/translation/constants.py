"""A script's global values, in the forms that numba takes as constants."""

import collections
import dataclasses
import functools
import types
from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np

from tacosim.compiler.dicts import ConstantDict, WordDict
from tacosim.compiler.words import CompiledWord

LONGEST = 1000  # numba takes no longer tuple
MADE_BY_DATACLASS = {"__init__", "__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__", "__replace__"}
MADE_BY_DATACLASS |= {"__getstate__", "__setstate__", "__annotate_func__"}


def _is_simple_dataclass(kind: Any) -> bool:
    """One with only plain fields, which a named tuple can stand for until one of them is set."""
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind) and kind.__bases__ == (object,)):
        return False
    methods = {name for name, member in vars(kind).items() if callable(member) or isinstance(member, property)}
    is_plain = all(each.init and each.compare and not each.kw_only for each in dataclasses.fields(kind))
    return is_plain and methods <= MADE_BY_DATACLASS and kind.__dataclass_params__.eq  # type: ignore[attr-defined]


@functools.cache
def _as_named_tuple(kind: Any) -> Any:
    return collections.namedtuple(kind.__name__, [each.name for each in dataclasses.fields(kind)])


def _floated(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_floated, value))
    if isinstance(value, ConstantDict):
        return ConstantDict(value.keys, _floated(value.values))
    return float(value) if type(value) is int else value


def _of_one_type(frozen: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Whole numbers among floats become floats."""
    for attempt in (frozen, _floated(frozen)):
        try:
            if isinstance(numba.typeof(attempt), numba.types.UniTuple):
                return attempt
        except (ValueError, numba.TypingError):
            return None
    return None


def as_constant(value: Any, as_code: Callable[[Any], Any], as_word: Callable[[str], Any] = str) -> Any:
    """The value itself, if there is no better form. numba then refuses it. `as_code` gets modules and callables."""

    def each_of(items: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(as_constant(item, as_code, as_word) for item in items)

    if type(value) is str:
        return as_word(value)
    if isinstance(value, np.ndarray):
        frozen = value.copy()  # numba would read a large one where it lies, edits and all
        frozen.flags.writeable = False
        return frozen
    if _is_simple_dataclass(value):
        return _as_named_tuple(value)
    if _is_simple_dataclass(type(value)):
        kind = _as_named_tuple(value.__class__)
        return kind(*each_of(getattr(value, name) for name in kind._fields))
    if callable(value) or isinstance(value, types.ModuleType):
        return as_code(value)
    if isinstance(value, tuple):
        return value._make(each_of(value)) if hasattr(value, "_make") else each_of(value)
    if type(value) not in (list, set, frozenset, dict) or len(value) > LONGEST:
        return value
    if type(value) is list or not (value or type(value) is dict):
        return _of_one_type(each_of(value)) or each_of(value)
    # A set is a dict without values, since a tuple would compare and add in its own way.
    values = _of_one_type(each_of(value.values())) if type(value) is dict else (None,) * len(value)
    keys = _of_one_type(each_of(value))
    if keys and values and isinstance(keys[0], CompiledWord) and type(values[0]) in (int, float, bool, CompiledWord):
        return WordDict(keys, values)
    return ConstantDict(keys, values) if keys and values else value
