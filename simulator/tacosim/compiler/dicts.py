"""Small dicts, as keys and values side by side. numba's own take seconds to compile, and round their values."""

from numba.core.datamodel import models
import operator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed, lower_constant
from numba.extending import (
    intrinsic,
    lower_builtin,
    make_attribute_wrapper,
    overload_method,
    register_model,
)

from tacosim.compiler.containers import held
from tacosim.compiler.routines import by_type, helper
from tacosim.compiler.words import WORD, word_number


class SmallDict(types.IterableType):
    """Tuples make a constant one, and lists one that can change."""

    def __init__(self, keys: Any, values: Any) -> None:
        self.keys, self.values = keys, values
        self.dtype, self.item_type = keys.dtype, values.dtype
        super().__init__(f"dict of {keys} and {values}")

    @property
    def iterator_type(self) -> Any:
        return self.keys.iterator_type


@register_model(SmallDict)
class _SmallDictModel(models.StructModel):
    def __init__(self, manager: Any, kind: SmallDict) -> None:
        super().__init__(manager, kind, [("keys", kind.keys), ("values", kind.values)])


make_attribute_wrapper(SmallDict, "keys", "all_keys")
make_attribute_wrapper(SmallDict, "values", "all_values")


class ConstantDict:
    """A global dict, whose keys are all of one type, as are its values."""

    def __init__(self, keys: tuple[Any, ...], values: tuple[Any, ...]) -> None:
        self.keys, self.values = keys, values
        self._numba_type_ = SmallDict(numba.typeof(keys), numba.typeof(values))


class WordDict(ConstantDict):
    """A global dict from words to plain values. It may have a key for each card, so it is kept as arrays."""

    def __init__(self, keys: tuple[Any, ...], values: tuple[Any, ...]) -> None:
        parts = [[getattr(each, "number", each) for each in part] for part in (keys, values)]
        self.keys, self.values = np.array(parts[0]), np.array(parts[1])  # type: ignore[assignment]
        arrays = (types.Array(numba.typeof(part[0]), 1, "C", readonly=True) for part in (keys, values))
        self._numba_type_ = SmallDict(*arrays)


@lower_constant(SmallDict)
def _dict_constant(context: Any, builder: Any, kind: SmallDict, value: ConstantDict) -> Any:
    parts = ((kind.keys, value.keys), (kind.values, value.values))
    return cgutils.make_anonymous_struct(builder, [context.get_constant_generic(builder, *part) for part in parts])


@intrinsic
def new_dict(typing: Any, keys: Any, values: Any) -> Any:
    """Make a dict from two lists. No key may be there twice."""
    if not (keys.is_precise() and values.is_precise()):
        return None

    def emit(context: Any, builder: Any, signature: Any, parts: Any) -> Any:
        result = cgutils.make_anonymous_struct(builder, parts)
        context.nrt.incref(builder, signature.return_type, result)
        return result

    return SmallDict(keys, values)(keys, values), emit


@helper
def paired(keys: Any, values: Any) -> Any:
    """Make a dict from two lists. A key that comes again keeps its first place, and takes its last value."""
    result = new_dict(keys[:0], values[:0])
    for place in range(len(keys)):
        result[keys[place]] = values[place]
    return result


@lower_builtin("getiter", SmallDict)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    over_keys = context.get_function("getiter", signature.return_type(signature.args[0].keys))
    return over_keys(builder, [builder.extract_value(values[0], 0)])


def _likely_place(keys: Any, key: Any) -> int:
    return -1


@by_type(_likely_place)
def _place_if_in_order(keys: Any, key: Any) -> Any:
    """Words are numbered in the order in which they were met, which is usually that of a dict of them."""
    if key == keys.dtype == WORD and isinstance(keys, types.Array):
        return lambda keys, key: word_number(key) - word_number(keys[0])
    return lambda keys, key: -1


@helper
def _place(pairs: Any, key: Any) -> int:
    keys = pairs.all_keys
    likely = _likely_place(keys, key)
    if 0 <= likely < len(keys) and keys[likely] == key:
        return likely
    for place in range(len(keys)):
        if keys[place] == key:
            return place
    return -1


@by_type(len)
def _length(pairs: Any) -> Any:
    return (lambda pairs: len(pairs.all_keys)) if isinstance(pairs, SmallDict) else None


@by_type(bool)
def _has_items(pairs: Any) -> Any:
    return (lambda pairs: len(pairs.all_keys) > 0) if isinstance(pairs, SmallDict) else None


@by_type(operator.contains)
def _contains(pairs: Any, key: Any) -> Any:
    return (lambda pairs, key: _place(pairs, key) >= 0) if isinstance(pairs, SmallDict) else None


@by_type(operator.getitem)
def _look_up(pairs: Any, key: Any) -> Any:
    def look_up(pairs: Any, key: Any) -> Any:
        place = _place(pairs, key)
        if place < 0:
            raise KeyError("the dict has no such key")
        return pairs.all_values[place]

    return look_up if isinstance(pairs, SmallDict) else None


@intrinsic
def _as_item(typing: Any, pairs: Any, value: Any) -> Any:
    """A cast that could lose something is refused where the script stores the value."""
    return pairs.item_type(pairs, pairs.item_type), lambda context, builder, signature, values: impl_ret_borrowed(
        context, builder, pairs.item_type, values[1]
    )


@by_type(operator.setitem)
def _store(pairs: Any, key: Any, value: Any) -> Any:
    def store(pairs: Any, key: Any, value: Any) -> None:
        place = _place(pairs, key)
        if place < 0:
            pairs.all_keys.append(held(key))
            pairs.all_values.append(_as_item(pairs, value))
        else:
            pairs.all_values[place] = value

    can_change = isinstance(pairs, SmallDict) and isinstance(pairs.keys, types.List)
    return store if can_change else None


@overload_method(SmallDict, "get", strict=False)
def _get(pairs: Any, key: Any, default: Any = None) -> Any:
    def get(pairs: Any, key: Any, default: Any = None) -> Any:
        place = _place(pairs, key)
        if place < 0:
            return default
        return pairs.all_values[place]

    return get


@overload_method(SmallDict, "keys", strict=False)
def _keys(pairs: Any) -> Any:
    return lambda pairs: pairs.all_keys


@overload_method(SmallDict, "values", strict=False)
def _values(pairs: Any) -> Any:
    return lambda pairs: pairs.all_values


@overload_method(SmallDict, "items", strict=False)
def _items(pairs: Any) -> Any:
    return lambda pairs: list(zip(pairs.all_keys, pairs.all_values))


def with_floats(container: Any) -> Any:
    """A new list or dict, with its whole values as floats."""
    raise NotImplementedError("only compiled code has containers of one type")


@by_type(with_floats)
def _with_floats(container: Any) -> Any:
    if isinstance(container, SmallDict):
        return lambda container: new_dict(container.all_keys, with_floats(container.all_values))
    return lambda container: [float(each) for each in container]
