"""How a game shows itself to a learner: a view as a string of bits, and each move as a number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tacosim.engine.records import Move, View
from tacosim.jit.bits import shift_left, steps_reached
from tacosim.jit.build import routine
from tacosim.rules.settings import Rules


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


def at_most_names(what: str, steps: Iterable[int]) -> list[str]:
    return [f"{what} <= {step}" for step in steps]


def signed_names(what: str, steps: Sequence[int]) -> list[str]:
    return at_least_names(what, steps) + at_most_names(what, [-step for step in steps])


def one_of_names(what: str, first: int, last: int) -> list[str]:
    """The two ends also stand for the values beyond them."""
    return [f"{what} <= {first}", *(f"{what} = {value}" for value in range(first + 1, last)), f"{what} >= {last}"]


NO_OUTLOOK = 0


@routine
def only_stage(view: View) -> int:
    return 0


@routine
def nothing_to_say(view: View, move: Move) -> int:
    return 0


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
    # (view, move): in the ending, the class of the position that the move leads to, or NO_OUTLOOK.
    outlook_of: Callable[[View, Move], int] = nothing_to_say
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
def put_flag(words: Any, place: int, is_on: int) -> int:
    words[place >> 6] |= shift_left(int(is_on != 0), place & 63)
    return place + 1


@routine
def put_one_of(words: Any, place: int, value: int, choices: int) -> int:
    """One bit among several. A value past either end takes the nearest."""
    chosen = max(0, min(value, choices - 1))
    if choices <= 63:  # a write to a fixed place lets a `new_word` stay in its register
        return put_bits(words, place, 1 << chosen, choices)
    put_flag(words, place + chosen, 1)
    return place + choices


@routine
def put_at_least(words: Any, place: int, value: int, steps: tuple[int, ...]) -> int:
    """A bit for each step that the value reaches."""
    return put_bits(words, place, steps_reached(value, steps), len(steps))


@routine
def put_signed(words: Any, place: int, value: int, steps: tuple[int, ...]) -> int:
    bits = steps_reached(value, steps) | steps_reached(-value, steps) << len(steps)
    return put_bits(words, place, bits, 2 * len(steps))


@routine
def put_plane(words: Any, place: int, bits: int, kinds: int) -> int:
    return put_bits(words, place, bits & ((1 << kinds) - 1), kinds)


@routine
def bit_of(card: int) -> int:
    """A card's bit in a plane. That of NO_CARD or UNKNOWN lies past every plane's end."""
    return 1 << max(0, min(card, 62))
