"""Plays each move out in sampled worlds, and leaves expert's choice only on evidence.

Every move meets the same worlds, so luck cancels between them. The worse half of the rivals is dropped
in rounds. The one that is left must then beat the usual move in worlds that had no say in picking it.
"""

import math
from collections.abc import Sequence

import numpy as np

from tacosim.toolkit import Move, View, playout_choice, playout_round, random_below, sample_world

PLAYOUT = "expert"
PARAMS = {
    "playouts": 1000,  # for each decision
    "evidence": 0.5,  # standard errors by which a move must beat expert's
}
RANGES = {"playouts": (1, 1_000_000), "evidence": (0, 5)}

SHARE_FOR_THE_TEST = 0.25


def shuffled_rivals(view: View, count: int, usual: int) -> np.ndarray:
    """The other moves' indexes in random order, so that the order of the list decides no tie."""
    rivals = np.empty(count - 1, np.int64)
    for place in range(count - 1):
        other = random_below(view, place + 1)
        rivals[place] = rivals[other]
        rivals[other] = place + (place >= usual)
    return rivals


def keep_better_half(rivals: np.ndarray, count: int, wins: np.ndarray) -> int:
    kept = (count + 1) // 2
    for place in range(kept):
        for other in range(place + 1, count):
            if wins[rivals[other]] > wins[rivals[place]]:
                rivals[place], rivals[other] = rivals[other], rivals[place]
    return kept


def best_rival(view: View, moves: Sequence[Move], usual: int, budget: int) -> tuple[int, int]:
    """The best rival's index, and the playouts spent. Each is tried, even if the budget is too small for that."""
    rivals, wins = shuffled_rivals(view, len(moves), usual), np.zeros(len(moves))
    count, spent = len(rivals), 0
    while count > 1:
        rounds_left = math.ceil(math.log2(count))
        worlds = (budget - spent) // rounds_left // count
        for _ in range(max(worlds, int(spent == 0 or spent + count <= budget))):
            world = sample_world(view)
            for rival in rivals[:count]:
                wins[rival] += playout_round(view, world, moves[rival])
            spent += count
        count = keep_better_half(rivals, count, wins)
    return rivals[0], spent


def choose(view: View, moves: Sequence[Move]) -> Move:
    usual, budget = playout_choice(view), view.params.playouts
    rival, spent = best_rival(view, moves, usual, int(budget * (1 - SHARE_FOR_THE_TEST)))
    gain = squares = 0.0
    for _ in range(max(budget - spent, int(budget * SHARE_FOR_THE_TEST)) // 2):
        world = sample_world(view)
        difference = playout_round(view, world, moves[rival]) - playout_round(view, world, moves[usual])
        gain += difference
        squares += difference * difference
    return moves[rival if gain > view.params.evidence * math.sqrt(squares) else usual]
