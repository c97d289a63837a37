"""Counts cards: it attacks with the cheapest card that the opponent is unlikely to match."""

from tacosim.games.tacocat import ATTACK, KINDS, lowest, unseen
from tacosim.strategies.tacocat import greedy
from tacosim.toolkit import Move, View

GAME = "tacocat"
PARAMS = {"confidence": 0.5}  # the chance of breaking through that is good enough
RANGES = {"confidence": (0, 1)}


def chance_unanswered(view: View, attack: int) -> float:
    """That none of the opponent's cards is as high, if they are a random draw of those unseen."""
    weaker = possible = 0
    for rank in range(view.opponent_floor, min(view.opponent_ceiling + 1, KINDS)):
        possible += unseen(view, rank)
        weaker += unseen(view, rank) * (rank < attack)
    chance = 1.0
    for drawn in range(view.opponent_hand_size):
        chance *= max(weaker - drawn, 0) / (possible - drawn)
    return chance


def rate(view: View, move: Move) -> float:
    is_spare = move.action == ATTACK and move.count == 1 and move.card > lowest(view)
    if is_spare and chance_unanswered(view, move.card) >= view.params.confidence:
        return 100.0 - move.card
    return greedy.rate(view, move)
