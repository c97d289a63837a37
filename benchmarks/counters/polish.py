"""Plays as master, but near the end it tries every move in playouts, and takes one that is clearly better."""

from collections.abc import Sequence

import numpy as np

from tacosim.toolkit import Move, View, master_choice, playout, sample_world

GAME, PLAYOUT = "burrito", "master"
PARAMS = {"worlds": 24, "pile": 4}


def choose(view: View, moves: Sequence[Move]) -> Move:
    usual = master_choice(view)
    if view.pile_size > view.params.pile:
        return moves[usual]
    gain, squares = np.zeros(len(moves)), np.zeros(len(moves))
    for _ in range(view.params.worlds):
        world = sample_world(view)
        base = playout(view, world, moves[usual])
        for index in range(len(moves)):
            if index != usual:
                difference = playout(view, world, moves[index]) - base
                gain[index] += difference
                squares[index] += difference * difference
    surety = gain - 1.5 * np.sqrt(squares)
    return moves[surety.argmax() if surety.max() > 0 else usual]
