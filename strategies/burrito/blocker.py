"""Saves its No Buenos for what matters: Bosses, Order Envy, and big swings late in the game."""

from tacosim.games.burrito import BLOCK, CLAIM, DISCARD, HOT_SAUCE_BOSS, NO_BUENO, ORDER_ENVY, SALVAGE
from tacosim.strategies.burrito import greedy
from tacosim.strategies.burrito._houserules import cards_to_come
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {"big_swing": 6.0}  # what any other play must be worth, while there is a pile
RANGES = {"big_swing": (0, 30)}

NO_BUENO_WORTH = 3.5


def rate(view: View, move: Move) -> float:
    if move.action == BLOCK:
        matters = view.pending_card == HOT_SAUCE_BOSS or view.pending_card == ORDER_ENVY
        if not matters and cards_to_come(view) > 0:
            return greedy.block(view) - view.params.big_swing
    elif move.card == NO_BUENO and move.action == DISCARD:
        return -NO_BUENO_WORTH
    elif move.card == NO_BUENO and (move.action == SALVAGE or move.action == CLAIM):
        return NO_BUENO_WORTH
    return greedy.rate(view, move)
