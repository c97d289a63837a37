"""How a game shows itself to a learner: a view as a string of bits, and each move as a number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tacosim.compiler.bits import shift_left
from tacosim.compiler.routines import routine
from tacosim.engine.records import Move, View
from tacosim.houserules.settings import Rules


class Layout(NamedTuple):
    """The layout of a network's inputs or actions. A plane has one entry for each kind of card.

    The table's entries come first, then its planes, and then each seat's entries and planes in turn.
    """

    table: int
    planes: int
    seat: int = 0
    seat_planes: int = 0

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


def at_most_names(what: str, steps: Iterable[int]) -> list[str]:
    return [f"{what} <= {step}" for step in steps]


def signed_names(what: str, steps: Sequence[int]) -> list[str]:
    return at_least_names(what, steps) + at_most_names(what, [-step for step in steps])


def one_of_names(what: str, first: int, last: int) -> list[str]:
    """The two ends also stand for the values beyond them."""
    return [f"{what} <= {first}", *(f"{what} = {value}" for value in range(first + 1, last)), f"{what} >= {last}"]


@dataclass(frozen=True, eq=False)
class Encoding:
    version: int  # saved players record it; any change to what the bits or the numbers mean needs a new one
    inputs: Layout
    actions: Layout
    # (view, kinds, players, words): sets the bits of the inputs that are on, and returns how many inputs there are.
    encode: Callable[[View, int, int, Any], int]
    # (move, kinds): its number. No two moves of one decision share a number.
    action_of: Callable[[Move, int], int]
    # (view): the number of the part of the game that is learnt as one episode, and my lead in parts won.
    episode_of: Callable[[View], tuple[int, int]]
    kinds: Callable[[Rules], Sequence[str]]  # the key of each entry of a plane
    input_names: Callable[[Rules, int], list[str]]  # for these rules and this many players
    action_names: Callable[[Rules, int], list[str]]
    # For a card that a network has never met: the printed card that it is most like.
    nearest_card: Callable[[Rules, str], str] = lambda rules, key: key
    borrowed_planes: int = 0  # how many of the first input planes such a card takes over from that one


@routine
def put_bits(words: Any, place: int, bits: int, width: int) -> int:
    """Write up to 63 bits into words that start as zeros. Returns the next place."""
    words[place >> 6] |= shift_left(bits, place & 63)
    words[(place >> 6) + 1] |= bits >> 1 >> (63 - (place & 63))
    return place + width


@routine
def put_flag(words: Any, place: int, is_on: int) -> int:
    words[place >> 6] |= shift_left(int(is_on != 0), place & 63)
    return place + 1


@routine
def put_one_of(words: Any, place: int, value: int, choices: int) -> int:
    """One bit among several. A value past either end takes the nearest."""
    put_flag(words, place + max(0, min(value, choices - 1)), 1)
    return place + choices


@routine
def put_at_least(words: Any, place: int, value: int, steps: tuple[int, ...]) -> int:
    """A bit for each step that the value reaches."""
    bits = 0
    for number in range(len(steps)):
        bits |= int(value >= steps[number]) << number
    return put_bits(words, place, bits, len(steps))


@routine
def put_signed(words: Any, place: int, value: int, steps: tuple[int, ...]) -> int:
    return put_at_least(words, put_at_least(words, place, value, steps), -value, steps)


@routine
def put_plane(words: Any, place: int, bits: int, kinds: int) -> int:
    return put_bits(words, place, bits & ((1 << kinds) - 1), kinds)


@routine
def bit_of(card: int) -> int:
    """A card's bit in a plane. That of NO_CARD or UNKNOWN lies past every plane's end."""
    return 1 << max(0, min(card, 62))
