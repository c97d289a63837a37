"""Plays each move out in sampled worlds, and leaves expert's choice only on evidence.

Every move meets the same worlds, so luck cancels between them. The budget is spent in rounds, and
after each the worse half of the moves is dropped.
"""

import math
from collections.abc import Sequence

import numpy as np

from tacosim.toolkit import Move, View, playout_choice, playout_round, sample_world

PLAYOUT = "expert"
PARAMS = {
    "playouts": 1000,  # for each decision
    "evidence": 0.5,  # standard errors by which a move must beat expert's
}
RANGES = {"playouts": (1, 1_000_000), "evidence": (0, 5)}


def keep_better_half(rivals: np.ndarray, count: int, gains: np.ndarray) -> int:
    kept = (count + 1) // 2
    for place in range(kept):
        for other in range(place + 1, count):
            if gains[rivals[other]] > gains[rivals[place]]:
                rivals[place], rivals[other] = rivals[other], rivals[place]
    return kept


def choose(view: View, moves: Sequence[Move]) -> Move:
    usual = playout_choice(view)
    # Each rival's wins minus the usual move's, and the worlds in which the two differed.
    gains, differences = np.empty(len(moves)), np.empty(len(moves))
    rivals = np.empty(len(moves), np.int64)
    for index in range(len(moves)):
        gains[index] = differences[index] = 0.0
        rivals[index] = index
    count = len(moves) - 1
    rivals[usual] = count
    budget = view.params.playouts
    while True:
        rounds_left = math.ceil(math.log2(count)) + 1
        for _ in range(budget // rounds_left // (count + 1)):
            world = sample_world(view)
            baseline = playout_round(view, world, moves[usual])
            for place in range(count):
                gain = playout_round(view, world, moves[rivals[place]]) - baseline
                gains[rivals[place]] += gain
                differences[rivals[place]] += gain * gain
            budget -= count + 1
        if count == 1:
            best = rivals[0]
            return moves[best if gains[best] > view.params.evidence * math.sqrt(differences[best]) else usual]
        count = keep_better_half(rivals, count, gains)
