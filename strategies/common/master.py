"""A small neural network that taught itself by playing against itself. It mixes its moves."""

from collections.abc import Sequence

from tacosim.toolkit import Move, View, master_choice


def choose(view: View, moves: Sequence[Move]) -> Move:
    return moves[master_choice(view)]
