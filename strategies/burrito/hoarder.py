"""Holds Hot Sauce Bosses and Order Envy for the end, when few answers are left."""

from tacosim.games.burrito import CLAIM, DISCARD, HOT_SAUCE_BOSS, ORDER_ENVY, PLAY, SALVAGE
from tacosim.strategies.burrito import greedy
from tacosim.strategies.burrito._houserules import cards_to_come, pile_ends_it_soon
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {"last_turns": 2}  # it spends them once some hand is this small
RANGES = {"last_turns": (1, 6)}

DEAR = 1000.0


def end_is_near(view: View) -> bool:
    if pile_ends_it_soon(view):
        return True
    if cards_to_come(view) > 0 and not view.rules.empty_hand_ends_at_once:
        return False
    for seat in range(view.players):
        if 0 <= view.seats[seat].hand_size <= view.params.last_turns:
            return True
    return False


def rate(view: View, move: Move) -> float:
    rating = greedy.rate(view, move)
    if move.card != HOT_SAUCE_BOSS and move.card != ORDER_ENVY:
        return rating
    if move.action == SALVAGE or move.action == CLAIM:
        return rating + DEAR
    if (move.action == PLAY or move.action == DISCARD) and not end_is_near(view):
        return rating - DEAR
    return rating
