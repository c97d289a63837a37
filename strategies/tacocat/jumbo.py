"""Favours jumbo attacks: it keeps sets and runs in the exchange, and plays the biggest that it has."""

from tacosim.games.tacocat import ATTACK, RUN, SET_ASIDE, lowest
from tacosim.strategies.tacocat import greedy
from tacosim.toolkit import Move, View

GAME = "tacocat"
PARAMS = {"bonus": 4.0}  # for each card of an attack after the first
RANGES = {"bonus": (0, 12)}


def rate(view: View, move: Move) -> float:
    rating = greedy.rate(view, move)
    if move.action == SET_ASIDE and view.rules.jumbo_attacks and view.hand[move.card] > 1 and move.card > 4:
        return -1.0
    if (move.action == ATTACK or move.action == RUN) and move.card > lowest(view):
        return rating + view.params.bonus * (move.count - 1)
    return rating
