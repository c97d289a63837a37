"""Attacks whoever leads, with Tummy Aches, Crows and No Buenos, before it feeds itself."""

from tacosim.games.burrito import BLOCK, NO_TARGET, PLAY
from tacosim.strategies.burrito import greedy
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {"grudge": 3.0}  # how much more a blow counts if it hits the leader
RANGES = {"grudge": (1, 10)}


def leads(view: View, seat: int) -> bool:
    """True if an opponent is, as far as I can guess, ahead of all the other opponents."""
    if seat == 0 or seat == NO_TARGET:
        return False
    score = greedy.likely_score(view, seat) + view.seats[seat].head_start
    for other in range(1, view.players):
        if greedy.likely_score(view, other) + view.seats[other].head_start > score:
            return False
    return True


def rate(view: View, move: Move) -> float:
    rating = greedy.rate(view, move)
    if move.action == PLAY and leads(view, move.target):
        return rating * view.params.grudge
    if move.action == BLOCK and leads(view, view.current):
        return greedy.block(view) * view.params.grudge - view.params.patience
    return rating
