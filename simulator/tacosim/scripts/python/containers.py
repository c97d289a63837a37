"""Python's texts, lists, tuples and dicts, in compiled code."""

import operator
import random
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl, lower_constant
from numba.extending import (
    intrinsic,
    lower_builtin,
    make_attribute_wrapper,
    overload_method,
    register_model,
)

from tacosim.jit.build import by_type, helper, primitive, widen
from tacosim.jit.intrinsics import address_of, not_none
from tacosim.jit.passes import by_address, present
from tacosim.scripts.python.arithmetic import finite

# Text in compiled code. Each word of a user's game is a number there, so it can only be compared and looked up.


class WordType(types.Hashable):
    pass


WORD = WordType("word")


@register_model(WordType)
class _WordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: WordType) -> None:
        super().__init__(manager, kind, ir.IntType(64))


@dataclass(frozen=True)
class CompiledWord:
    """What takes the place of a text among the constants of compiled code. The empty text has the number 0."""

    number: int
    _numba_type_ = WORD


@lower_constant(WordType)
def _constant(context: Any, builder: Any, kind: WordType, word: CompiledWord) -> Any:
    return ir.IntType(64)(word.number)


def _unchanged(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return values[0]


@primitive(types.int64, _unchanged)
def word_number(word: Any) -> int:
    return word.number


@primitive(WORD, _unchanged)
def numbered_word(number: int) -> Any:
    return CompiledWord(number)


@by_type(operator.eq)
def _equal_with_none(first: Any, second: Any) -> Any:
    """It comes before the others, which numba would offer the value that None might have been."""

    def equal(first: Any, second: Any) -> Any:
        if first is None or second is None:
            return first is None and second is None
        return not_none(first) == not_none(second)

    plain = (types.Number, types.Boolean)
    is_optional = isinstance(first, types.Optional) or isinstance(second, types.Optional)
    is_none = (first, second) in ((WORD, types.none), (types.none, WORD))
    return equal if is_none or (is_optional and not isinstance(present(first), plain)) else None


@by_type(operator.ne)
def _unequal_with_none(first: Any, second: Any) -> Any:
    return _equal_with_none(first, second) and (lambda first, second: not first == second)  # noqa: SIM201


@by_type(operator.eq)
def _equal(first: Any, second: Any) -> Any:
    return (lambda first, second: word_number(first) == word_number(second)) if first == second == WORD else None


@by_type(operator.ne)
def _unequal(first: Any, second: Any) -> Any:
    return (lambda first, second: word_number(first) != word_number(second)) if first == second == WORD else None


@lower_builtin(operator.eq, WordType, WordType)
def _equal_in_a_set(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.icmp_signed("==", *values)


@by_type(hash)
def _hash(word: Any) -> Any:
    return (lambda word: word_number(word)) if word == WORD else None


def ranked(key: Any, ranks: Any) -> Any:
    """A key that sorts as this one does in Python. `ranks` has each word's place in the alphabet."""
    raise NotImplementedError("only compiled code has numbers for words")


@by_type(ranked, boundscheck=True)
def _ranked(key: Any, ranks: Any) -> Any:
    if key == WORD:
        return lambda key, ranks: ranks[word_number(key)]
    if isinstance(key, types.BaseTuple) and WORD in key.types:
        return lambda key, ranks: (ranked(key[0], ranks), ranked(key[1:], ranks))
    return (lambda key, ranks: 0) if key == types.Tuple(()) else lambda key, ranks: key


def item_or_letter(items: Any, index: int, letters: Any) -> Any:
    return items[index]


@by_type(item_or_letter, prefer_literal=True, boundscheck=True)
def _item_or_letter(items: Any, index: Any, letters: Any) -> Any:
    place = index.literal_value
    if present(items) == WORD:
        return lambda items, index, letters: letters[items]
    return lambda items, index, letters: not_none(items)[place]


def equals_none(value: Any) -> bool:
    return value is None


@helper
def with_none(items: Any) -> Any:
    """A new list of the same items, which None can join."""
    wider = []
    for item in items:
        wider.append(item)
    wider.append(None)
    wider.pop()
    return wider


@helper
def as_set(items: Any) -> Any:
    return set(items)


def in_any_order(items: Any) -> Any:
    return items


@by_type(in_any_order)
def _in_any_order(items: Any) -> Any:
    return (lambda items: list(items)) if isinstance(items, types.Set) else lambda items: uniform(items)


@by_type(bool)
def _has_letters(word: Any) -> Any:
    return (lambda word: word_number(word) != 0) if word == WORD else None


@by_type(operator.not_)
def _is_empty(word: Any) -> Any:
    return (lambda word: word_number(word) == 0) if word == WORD else None


# What numba's lists and tuples need to hold moves and seats, and to behave as Python's do.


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


def whole(value: Any, numerals: Any = None) -> int:
    return int(value)


@by_type(whole)
def _whole(value: Any, numerals: Any = None) -> Any:
    if present(value) == WORD:
        return lambda value, numerals=None: numerals[value]
    if isinstance(value, types.Float):
        return lambda value, numerals=None: int(finite(value))
    return lambda value, numerals=None: int(value)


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


# Small dicts, as keys and values side by side. numba's own take seconds to compile, and round their values.


class SmallDict(types.IterableType):
    """Tuples make a constant one, and lists one that can change. A Counter gives 0 for a key that it lacks."""

    def __init__(self, keys: Any, values: Any, is_counter: bool = False) -> None:
        self.keys, self.values, self.is_counter = keys, values, is_counter
        self.dtype, self.item_type = keys.dtype, values.dtype
        super().__init__(f"{'counting ' * is_counter}dict of {keys} and {values}")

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


@intrinsic
def _as_counter(typing: Any, pairs: Any) -> Any:
    kind = SmallDict(pairs.keys, pairs.values, is_counter=True)
    return kind(pairs), lambda context, builder, signature, values: impl_ret_borrowed(context, builder, kind, values[0])


@helper
def counted(items: Any) -> Any:
    counts = _as_counter(new_dict(items[:0], [0][:0]))
    for item in items:
        counts[item] += 1
    return counts


@overload_method(SmallDict, "most_common", strict=False)
def _most_common(pairs: Any, count: Any = None) -> Any:
    def most_common(pairs: Any, count: Any = None) -> Any:
        ordered = sort_by(pairs.items(), pairs.all_values[:], True)
        return ordered if count is None else ordered[: max(count, 0)]

    return most_common if pairs.is_counter else None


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

    if not isinstance(pairs, SmallDict):
        return None
    return (lambda pairs, key: pairs.get(key, 0)) if pairs.is_counter else look_up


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
