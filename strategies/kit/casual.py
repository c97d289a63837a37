"""Plays as master does, but makes some of its moves at random."""

from collections.abc import Sequence

from tacosim.strategies.common._slips import slips_now
from tacosim.toolkit import Move, View, master_choice, random_below

PARAMS = {"slips": 0.25}  # the share of its decisions that it makes at random
RANGES = {"slips": (0, 1)}


def choose(view: View, moves: Sequence[Move]) -> Move:
    return moves[random_below(view, len(moves)) if slips_now(view) else master_choice(view)]
