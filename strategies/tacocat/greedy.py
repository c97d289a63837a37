"""Attacks and duels with its highest card, defends as cheaply as it can, and swaps middling cards."""

from tacosim.games.tacocat import ATTACK, DEFEND, DUEL, RUN, SACRIFICE, SET_ASIDE, lowest
from tacosim.toolkit import Move, View

GAME = "tacocat"
PARAMS = {"high": 8}  # the lowest rank that is worth keeping for a fight
RANGES = {"high": (1, 13)}


def rate(view: View, move: Move) -> float:
    if move.action == SET_ASIDE:
        return 1.0 if lowest(view) < move.card < view.params.high else -1.0
    if move.action == DUEL or move.action == ATTACK or move.action == RUN:
        return move.card - 0.5 * move.count
    if move.action == DEFEND:
        return -move.card
    return -100.0 if move.action == SACRIFICE else 0.0
