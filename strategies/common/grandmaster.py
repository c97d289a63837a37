"""Plays as master, but searches ahead for a better move wherever the end of the game or the round is near."""

from collections.abc import Sequence

from tacosim.learn.search import searched_choice
from tacosim.toolkit import Move, View

PLAYOUT = "master"
PARAMS = {"effort": 1.0}  # a multiple of the usual number of simulations
RANGES = {"effort": (0.01, 20)}

# For each move at a decision, shared by the seats: a larger table has more decisions, and more that is hidden.
SIMULATIONS, EARLIER_SIMULATIONS = 84, 18


def choose(view: View, moves: Sequence[Move]) -> Move:
    share = view.params.effort / view.players
    return moves[searched_choice(view, share * SIMULATIONS, share * EARLIER_SIMULATIONS)]
