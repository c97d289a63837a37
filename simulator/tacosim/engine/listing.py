"""Writing lists of moves.

A move is written whether or not it is open, and counted only if it is, which spares the processor
a branch that it cannot predict. Counts are first folded into bits, so that no read waits on a write.
"""

from typing import Any

import numpy as np

from tacosim.compiler.bits import at_least, bit_count
from tacosim.compiler.routines import routine
from tacosim.engine.records import move_code

GROUP = 8  # kinds are listed this many at a time
WHOLE_GROUP = 2**GROUP - 1


def _card_codes(kinds: int) -> list[int]:
    codes = [move_code(0, card, 0, 0) for card in range(GROUP) if kinds >> card & 1]
    return codes + [0] * (GROUP - len(codes))


# For each set of kinds in a group, their part of the moves' codes, in order.
CARD_CODES = np.array([_card_codes(kinds) for kinds in range(2**GROUP)], np.int16)


@routine
def kinds_in(counts: Any) -> int:
    """A bit for each kind of card that is there."""
    return at_least(counts, 1)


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
    """A move for each of the first `kind_count` kinds whose bit is set."""
    kinds &= (1 << kind_count) - 1
    for first in range(0, kind_count, GROUP):
        group, code = kinds >> first & WHOLE_GROUP, move_code(action, first, target, 1)
        for place in range(GROUP):
            moves[count + place] = code + int(CARD_CODES[group, place])
        count += bit_count(group)
    return count


@routine
def offer_targets(moves: Any, count: int, action: int, card: int, targets: int) -> int:
    """A move for each seat whose bit is set. All the seats fit in one group."""
    for place in range(GROUP):
        target = int(CARD_CODES[targets, place]) >> 8  # the table holds each set bit's number in a card's byte
        moves[count + place] = move_code(action, card, target, 1)
    return count + bit_count(targets)
