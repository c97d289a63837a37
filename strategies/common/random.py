"""Picks uniformly among the legal moves."""

from collections.abc import Sequence

from tacosim.toolkit import Move, View, random_below


def choose(view: View, moves: Sequence[Move]) -> Move:
    return moves[random_below(view, len(moves))]
