"""A short script such as a user starts with: feed myself, upset the leader."""

from tacosim.games.burrito import MEAL_KINDS, PLAY, leader, score_change
from tacosim.toolkit import Move, View

GAME = "burrito"


def rate(view: View, move: Move) -> float:
    if move.action != PLAY or move.card >= MEAL_KINDS:
        return 0.0
    change = score_change(view, move.target, move.card, 1)
    return change if move.target == 0 else -change * (move.target == leader(view))
