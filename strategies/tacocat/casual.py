"""Plays as a newcomer is taught to: keeps a low card, and fights with its high ones. It counts no cards."""

from collections.abc import Sequence

from tacosim.games.tacocat import ATTACK, DEFEND, DUEL, RUN, SACRIFICE, SET_ASIDE, lowest
from tacosim.strategies.common._slips import slips_now, whim
from tacosim.toolkit import Move, View, random_below

GAME = "tacocat"
PARAMS = {"slips": 0.05}  # the share of its decisions that it makes at random; 0.3 to 0.5 may stand for a child
RANGES = {"slips": (0, 1)}

MIDDLING = (4, 7)  # too high to win a showdown, and too low to win a fight


def appeal(view: View, move: Move) -> float:
    if move.action == SET_ASIDE:
        return 1.0 if MIDDLING[0] <= move.card <= MIDDLING[1] and move.card > lowest(view) else -1.0
    if move.action == DUEL or move.action == ATTACK or move.action == RUN:
        spends_lowest = move.card == lowest(view) and (move.action == RUN or move.count == view.hand[move.card])
        return -100.0 if spends_lowest else move.card + move.count
    if move.action == DEFEND:
        return -move.card
    return -100.0 if move.action == SACRIFICE else 0.0


def choose(view: View, moves: Sequence[Move]) -> Move:
    if slips_now(view):
        return moves[random_below(view, len(moves))]
    return max(moves, key=lambda move: appeal(view, move) + whim(view))
