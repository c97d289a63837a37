"""Tips: rules that a person can follow, such as "never play order_envy if pile_size >= 1".

A tip narrows a seat's moves before its strategy sees them. It is data, so it suits any strategy and compiles nothing.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tacosim import limits
from tacosim.engine.records import DRAWN_MOVE, Record, View, blank, record
from tacosim.errors import InputError, unknown
from tacosim.jit.build import routine
from tacosim.jit.intrinsics import address_of, call_at, pointer_to

VERBS = ALWAYS, NEVER, ASK_MASTER = ("always", "never", "master")
MAKE, AVOID, HAND_OVER = range(3)
ANY_MOVE = "move"
MOST_CONDITIONS = 4
VALUE, LEAD, LEAST, IS_EQUAL = range(4)  # how a measure comes from its fields


class MoveKind(NamedTuple):
    """The moves whose parts are among these. A part with none may be anything."""

    always: str  # as advice: "Play an Order Envy". Without words, the search does not try that verb
    never: str  # "Keep your Order Envy"
    actions: Collection[int] = ()
    cards: Collection[int] = ()
    targets: Collection[int] = ()
    counts: Collection[int] = ()


class Field(NamedTuple):
    part: str  # of the view
    offset: int
    width: int


def field_at(view: np.dtype, *path: str | int) -> Field:
    """Where a number lies in a view, from its path: "seats", 0, "score"."""
    kind: Any = view
    offset = 0
    for step in path:
        kind, more = kind.fields[step] if isinstance(step, str) else (kind.base, step * kind.base.itemsize)
        offset += more
    return Field(str(path[0]), offset, kind.itemsize)


class Measure(NamedTuple):
    """A number that a person at the table can check."""

    fields: Sequence[Field]  # for a LEAD, mine and then the others'
    words: str = ""  # "the pile has {} cards", where {} becomes "at most 6"
    steps: Sequence[int] = (0,)  # the search tries at most each of these, and more than each
    none: str = ""  # the words for at most 0, and for at least 1
    some: str = ""
    how: int = VALUE
    equals: int = 0


class Vocabulary(NamedTuple):
    """All that tips can speak of at one table."""

    kinds: Mapping[str, MoveKind]
    measures: Mapping[str, Measure]
    stages: Mapping[str, str]  # of the game, each with the conditions that mark it
    decisions: Mapping[str, str]  # the kinds of decision, each with a kind of move that it offers
    usual: Sequence["Condition"] = ()  # those that most often matter, which the search tries with every kind of move


class Condition(NamedTuple):
    measure: str
    is_at_least: bool
    number: int


class Tip(NamedTuple):
    verb: str
    kind: str
    conditions: tuple[Condition, ...] = ()

    def text(self, numbers: Sequence[object] = ()) -> str:
        """`numbers` can name a parameter in place of each threshold."""
        tests = [
            f"{each.measure} {'>=' if each.is_at_least else '<='} {number}"
            for each, number in zip(self.conditions, numbers or [each.number for each in self.conditions])
        ]
        return " if ".join(filter(None, [f"{self.verb} {self.kind}", " and ".join(tests)]))

    def sentence(self, vocabulary: Vocabulary) -> str:
        kind, clauses = vocabulary.kinds[self.kind], []
        for name, is_at_least, number in self.conditions:
            measure = vocabulary.measures[name]
            plain = {(False, 0): measure.none, (True, 1): measure.some}.get((is_at_least, number))
            words = measure.words.format(f"{'at least' if is_at_least else 'at most'} {number}")
            clauses.append(plain or (words.replace(" cards", " card") if number == 1 else words))
        advice, joint = (kind.always, "when") if self.verb == ALWAYS else (kind.never, "while")
        return f"{advice} {joint} {' and '.join(clauses)}" if clauses else advice


def read_tip(text: str, vocabulary: Vocabulary, params: Mapping[str, float] | None = None) -> Tip:
    """A threshold is a whole number, or the name of one of `params`."""
    move, _, tests = " ".join(text.lower().split()).partition(" if ")
    verb, _, kind = move.partition(" ")
    found = [re.fullmatch(r"(.+?) ?([<>])= ?(-?\d{1,9}|[^\W\d]\w*)", each) for each in tests.split(" and ") if tests]
    if verb not in VERBS or not all(found) or len(found) > MOST_CONDITIONS:
        raise InputError(
            f"'{text[:100]}' is not a tip. Write always or never, a kind of move, and up to {MOST_CONDITIONS} "
            'conditions with <= or >=, as in "never MOVE if NUMBER >= 1 and OTHER <= 6".'
        )
    if kind != ANY_MOVE and kind not in vocabulary.kinds:
        raise unknown("kind of move", kind, vocabulary.kinds, f" in the tip '{text}'")
    conditions, numbers = [], {name.lower(): value for name, value in (params or {}).items()}
    for measure, sign, number in (each.groups() for each in found if each):
        if measure not in vocabulary.measures:
            raise unknown("condition", measure, vocabulary.measures, f" in the tip '{text}'")
        if not number.lstrip("-").isdecimal() and number not in numbers:
            raise unknown("parameter", number, numbers, f" in the tip '{text}'")
        conditions.append(Condition(measure, sign == ">", round(numbers[number]) if number in numbers else int(number)))
    return Tip(verb, kind, tuple(conditions))


TEST = record(how="i8", equals="i8", width="i8", count="i8", offsets=("i8", limits.SEATS), low="i8", high="i8")
TIP = record(verb="i8", test_count="i8", tests=(TEST, MOST_CONDITIONS), fits=("u1", (4, 256)))
TIPS = record(count="i8", mentor="i8", tips=(TIP, limits.TIPS))  # `mentor` is the address of master's network
NO_BOUND = 2**62


def packed(tips: Sequence[Tip], vocabulary: Vocabulary) -> Record:
    if len(tips) > limits.TIPS:
        raise InputError(f"A strategy has {len(tips)} tips, and the limit is {limits.TIPS}. Drop some.")
    block = blank(TIPS)
    block["count"] = len(tips)
    for slot, tip in zip(block["tips"], tips):
        slot["verb"], slot["test_count"] = VERBS.index(tip.verb), len(tip.conditions)
        for fits, values in zip(slot["fits"], vocabulary.kinds.get(tip.kind, MoveKind("", ""))[2:]):
            fits[list(values) or slice(None)] = True
        for test, (name, is_at_least, number) in zip(slot["tests"], tip.conditions):
            fields, how, equals = (each := vocabulary.measures[name]).fields, each.how, each.equals
            test["how"], test["equals"], test["width"], test["count"] = how, equals, fields[0].width, len(fields)
            test["offsets"][: len(fields)] = [field.offset for field in fields]
            test["low"], test["high"] = (number, NO_BOUND) if is_at_least else (-NO_BOUND, number)
    return block


def parts_read(tips: Sequence[Tip], vocabulary: Vocabulary) -> set[str]:
    return {field.part for tip in tips for each in tip.conditions for field in vocabulary.measures[each.measure].fields}


tips_at = pointer_to(TIPS)
byte_at, short_at, int_at, long_at = (pointer_to(record(value=kind)) for kind in ("i1", "i2", "i4", "i8"))


@routine
def number_at(address: int, width: int) -> int:
    if width <= 2:
        return int(byte_at(address).value) if width == 1 else int(short_at(address).value)
    return int(int_at(address).value) if width == 4 else int(long_at(address).value)


@routine
def passes(view: int, test: Record) -> bool:
    value, best = number_at(view + test.offsets[0], test.width), -NO_BOUND
    for place in range(1, test.count):
        other = number_at(view + test.offsets[place], test.width)
        value, best = min(value, other) if test.how == LEAST else value, max(best, other)
    if test.how == LEAD:
        value -= best
    elif test.how == IS_EQUAL:
        value = int(value == test.equals)
    return test.low <= value <= test.high


@routine
def fits(tip: Record, code: int) -> int:
    return (
        tip.fits[0, code & 255]
        & tip.fits[1, code >> 8 & 255]
        & tip.fits[2, code >> 16 & 255]
        & tip.fits[3, code >> 24 & 255]
    )


@routine
def mentors_choice(inference: Record, mentor: int, count: int) -> int:
    """The seat may have a network of its own, whose sums are then out of date."""
    own = inference.network
    inference.network, inference.move_count = mentor, count
    inference.is_encoded = inference.is_ready = False
    inference.has_sums &= own == 0
    choice = call_at(inference.think, inference, DRAWN_MOVE, 0, 0)
    inference.network = own
    inference.has_sums &= own == 0
    return choice


def follower(move_list_at: Callable[[int], Any]) -> Callable[..., int]:
    def follow(view: View, count: int, _second: int, _third: int) -> int:
        """Narrow the view's moves by each tip in turn, unless that would leave none. Returns how many are left."""
        block, codes = tips_at(view._tips), move_list_at(address_of(view._moves)).codes
        view._has_all_moves[0] = True
        for number in range(block.count):
            tip, applies, fitting = block.tips[number], count > 1, 0
            for place in range(tip.test_count):
                applies = applies and passes(address_of(view), tip.tests[place])
            for index in range(count if applies else 0):
                fitting += fits(tip, codes[index])
            if fitting and tip.verb == HAND_OVER:
                codes[0] = codes[mentors_choice(view._inference, block.mentor, count)]
                return 1
            if 0 < fitting < count:
                listed, count, view._has_all_moves[0] = count, 0, False
                for index in range(listed):
                    codes[count] = codes[index]
                    count += fits(tip, codes[index]) == (tip.verb == MAKE)
        return count

    return follow


def moves_allowed(tip: Tip, vocabulary: Vocabulary, view: View, codes: Sequence[int]) -> list[int]:
    """The indexes of the moves that a tip leaves, or none if it has nothing to say of this decision."""
    slot = packed([tip], vocabulary)["tips"][0]
    if not all(passes(address_of(view), test) for test in slot["tests"][: slot["test_count"]]):
        return []
    allowed = [index for index, code in enumerate(codes) if fits(slot, code) == (tip.verb == ALWAYS)]
    return allowed if len(allowed) < len(codes) else []
