"""Guards its lowest card: it keeps high cards for defence, and attacks with what it can spare."""

from tacosim.games.tacocat import ATTACK, DUEL, RUN, SET_ASIDE, highest, lowest
from tacosim.strategies.tacocat import greedy
from tacosim.toolkit import Move, View

GAME = "tacocat"
PARAMS = {"low": 2}  # ranks up to this one are kept as spares
RANGES = {"low": (1, 12)}


def rate(view: View, move: Move) -> float:
    if move.action == SET_ASIDE and move.card <= view.params.low:
        return -1.0
    if move.action == DUEL or move.action == ATTACK or move.action == RUN:
        if move.card == lowest(view) and move.count >= view.hand[move.card]:
            return -100.0
        if move.action == RUN or move.count > 1:
            return -50.0
        if move.card == highest(view) and view.hand_size > 3:
            return -10.0
    return greedy.rate(view, move)
