"""Writing lists of moves.

A move is written whether or not it is open, and counted only if it is, which spares the processor
a branch that it cannot predict. Counts are first folded into bits, so that no read waits on a write.
"""

from typing import Any

from tacosim.compiler.intrinsics import bit_count
from tacosim.compiler.routines import routine
from tacosim.engine.records import move_code


@routine
def kinds_in(counts: Any) -> int:
    """A bit for each kind of card that is there."""
    kinds = 0
    for card in range(len(counts)):
        kinds |= int(counts[card] > 0) << card
    return kinds


@routine
def kinds_below(kinds: int, card: int) -> int:
    """A card's place in a list of the kinds. Unlike a running count, it waits for no other card."""
    return bit_count(kinds & ((1 << card) - 1))


@routine
def offer(moves: Any, count: int, action: int, card: int, target: int, is_open: int) -> int:
    moves[count] = move_code(action, card, target, 1)
    return count + int(is_open)


@routine
def offer_kinds(moves: Any, count: int, action: int, kinds: int, kind_count: int, target: int) -> int:
    for card in range(kind_count):
        moves[count + kinds_below(kinds, card)] = move_code(action, card, target, 1)
    return count + kinds_below(kinds, kind_count)
