"""How a game shows itself to a learner: a view as a string of bits, and each move as a number."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types

from tacosim.engine.records import INPUT_WORDS, Move, View
from tacosim.houserules.settings import Rules
from tacosim.jit.bits import shift_left, steps_either_way, steps_reached
from tacosim.jit.build import primitive, routine


class Layout(NamedTuple):
    """The layout of a network's inputs or actions. A plane has one entry for each kind of card.

    The table's entries come first, then its planes, and then each seat's entries and planes in turn.
    """

    table: int
    planes: int
    seat: int = 0
    seat_planes: int = 0
    is_usually_off: bool = False  # so a new network starts by ignoring it

    def size(self, kinds: int, players: int) -> int:
        return self.table + self.planes * kinds + players * (self.seat + self.seat_planes * kinds)


def entry_names(
    kinds: Sequence[str],
    players: int,
    table: Sequence[str],
    planes: Sequence[str],
    seat: Sequence[str] = (),
    seat_planes: Sequence[str] = (),
) -> list[str]:
    """A name for each entry of a layout, from templates with {card} and {seat}. Seats count from the decider."""
    names = [*table, *(plane.format(card=card) for plane in planes for card in kinds)]
    for whose in ["me", *(f"opponent {number}" for number in range(1, players))]:
        names += [each.format(seat=whose) for each in seat]
        names += [plane.format(seat=whose, card=card) for plane in seat_planes for card in kinds]
    return names


def at_least_names(what: str, steps: Iterable[int]) -> list[str]:
    return [f"{what} >= {step}" for step in steps]


FLAG, ONE_OF, AT_LEAST, AT_MOST, SIGNED = range(5)  # the ways in which a value becomes bits
_recorded: ContextVar[list[str]] = ContextVar("recorded")


def _bit_names(way: int, name: str, numbers: Sequence[int]) -> list[str]:
    if way == ONE_OF and "|" not in name:  # the two ends also stand for the values beyond them
        first, last = numbers
        return [f"{name} <= {first}", *(f"{name} = {value}" for value in range(first + 1, last)), f"{name} >= {last}"]
    at_most = [f"{name} <= {-step if way == SIGNED else step}" for step in numbers]
    at_least = at_least_names(name, numbers)
    return {AT_LEAST: at_least, AT_MOST: at_most, SIGNED: at_least + at_most}.get(way) or name.split("|")


@primitive(types.none, lambda context, *_: context.get_dummy_value())
def _declare(way: int, name: str, numbers: Any) -> None:
    """Compiled, this is nothing."""
    if (names := _recorded.get(None)) is not None:
        names += _bit_names(way, name, numbers)


def _templates(encode: Callable[[int, Any], Any], players: int) -> list[str]:
    names: list[str] = []
    token = _recorded.set(names)
    try:
        encode(players, np.zeros(INPUT_WORDS, np.int64))
    finally:
        _recorded.reset(token)
    return names


class Block:
    """A block of inputs. The code that puts their bits also names them, so running it once gives names and sizes.

    A name has {card} if it is a plane's, and {seat} if it is a seat's. Several names have | between them.
    """

    def __init__(self, encode: Callable[[int, Any], Any], is_usually_off: bool = False) -> None:
        """`encode` takes the number of players and the words, and puts the bits of any view."""
        self._encode, counts = encode, Counter(("{seat}" in name, "{card}" in name) for name in _templates(encode, 2))
        self.layout = Layout(
            counts[False, False], counts[False, True], counts[True, False] // 2, counts[True, True] // 2, is_usually_off
        )

    def names(self, kinds: Sequence[str], players: int) -> list[str]:
        templates, (table, planes, seat, seat_planes, _) = _templates(self._encode, players), self.layout
        ends = list(itertools.accumulate([0, table, planes, seat, seat_planes]))
        return entry_names(kinds, players, *(templates[start:end] for start, end in itertools.pairwise(ends)))


NO_LEAD_BUCKET = 0


@routine
def only_stage(view: View) -> int:
    return 0


@routine
def nothing_to_say(view: View, move: Move) -> int:
    return 0


@routine
def keep_numbers(view: View, inference: Any) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Encoding:
    """An encoding only ever grows, by a further block of inputs. A network from before that block ignores it."""

    inputs: Sequence[Layout]  # the blocks, oldest first
    actions: Layout
    # (view, kinds, players, stage, words): sets the bits of the inputs that are on, and returns the end of the last
    # block that this stage and these rules use.
    encode: Callable[[View, int, int, int, Any], int]
    # (move, kinds): its number. No two moves of one decision share a number.
    action_of: Callable[[Move, int], int]
    # (view): the number of the part of the game that is learnt as one episode, and my lead in parts won.
    episode_of: Callable[[View], tuple[int, int]]
    kinds: Callable[[Rules], Sequence[str]]  # the key of each entry of a plane
    input_names: Callable[[Rules, int], list[str]]  # of the shown blocks, for these rules and this many players
    action_names: Callable[[Rules, int], list[str]]
    shown_blocks: Callable[[View], Sequence[int]] = lambda view: (0,)  # those that PettingZoo shows
    # A network has separate upper layers for each stage of a game. Stages after the first are its ending.
    stages: int = 1
    stage_of: Callable[[View], int] = only_stage
    # (view, move): in the ending, the class of the position that the move leads to, or NO_LEAD_BUCKET.
    lead_bucket_of: Callable[[View, Move], int] = nothing_to_say
    # (view, inference): gives a number to each move for which `action_of` has none of its own.
    renumber: Callable[[View, Any], None] = keep_numbers
    # (view, move): how odd the move looks to a person, from 0. A learner makes odd moves only where they pay.
    oddness_of: Callable[[View, Move], int] = nothing_to_say
    # For a card that a network has never met: the printed card that it is most like.
    nearest_card: Callable[[Rules, str], str] = lambda rules, key: key
    borrowed_planes: int = 0  # how many of the first input planes such a card takes over from that one

    @property
    def version(self) -> int:
        """Saved players record it."""
        return len(self.inputs)


@routine
def put_bits(words: Any, place: int, bits: int, width: int) -> int:
    """Write up to 63 bits into words that start as zeros. Returns the next place.

    Each write waits for the one before. So a run of small entries is quicker gathered in a `new_word`, and put whole.
    """
    words[place >> 6] |= shift_left(bits, place & 63)
    if (place & 63) + width > 64:  # without this test the two writes become one, which stalls the next read
        words[(place >> 6) + 1] |= bits >> (64 - (place & 63))
    return place + width


@routine
def put_flag(words: Any, place: int, is_on: int, name: str = "") -> int:
    _declare(FLAG, name, ())
    words[place >> 6] |= shift_left(int(is_on != 0), place & 63)
    return place + 1


@routine
def put_one_of(words: Any, place: int, value: int, choices: int, name: str = "", first: int = 0) -> int:
    """One bit among several, for the values from `first`. A value past either end takes the nearest."""
    _declare(ONE_OF, name, (first, first + choices - 1))
    chosen = max(0, min(value - first, choices - 1))
    if choices <= 63:  # a write to a fixed place lets a `new_word` stay in its register
        return put_bits(words, place, 1 << chosen, choices)
    put_bits(words, place + chosen, 1, 1)
    return place + choices


@routine
def put_at_least(words: Any, place: int, value: int, steps: tuple[int, ...], name: str = "") -> int:
    """A bit for each step that the value reaches."""
    _declare(AT_LEAST, name, steps)
    return put_bits(words, place, steps_reached(value, steps), len(steps))


@routine
def put_at_most(words: Any, place: int, value: int, steps: tuple[int, ...], name: str) -> int:
    _declare(AT_MOST, name, steps)
    return put_bits(words, place, steps_reached(value - 1, steps) ^ ((1 << len(steps)) - 1), len(steps))


@routine
def put_signed(words: Any, place: int, value: int, steps: tuple[int, ...], name: str) -> int:
    _declare(SIGNED, name, steps)
    return put_bits(words, place, steps_either_way(value, steps), 2 * len(steps))


@routine
def put_plane(words: Any, place: int, bits: int, kinds: int, name: str) -> int:
    _declare(FLAG, name, ())
    return put_bits(words, place, bits & ((1 << kinds) - 1), kinds)


@routine
def bit_of(card: int) -> int:
    """A card's bit in a plane. That of NO_CARD or UNKNOWN lies past every plane's end."""
    return 1 << max(0, min(card, 62))
