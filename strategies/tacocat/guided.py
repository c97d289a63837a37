"""Plays like casual, but follows the advice in reports/how-to-win.md. Each parameter turns one piece on."""

from collections.abc import Sequence

from tacosim.games.tacocat import ATTACK, DUEL, RUN, SET_ASIDE, lowest
from tacosim.strategies.common._slips import slips_now, whim
from tacosim.strategies.tacocat import casual
from tacosim.toolkit import Move, View, random_below

GAME = "tacocat"
PARAMS = {"slips": 0.0, "swap_middle": 1, "duel_cheaply": 1, "keep_lows": 1, "dump_sets": 1}
RANGES = dict.fromkeys(PARAMS, (0, 1))

FOR, SILENT, AGAINST = 1, 0, -1
OUTWEIGHS_RANKS = 20


def is_attack(move: Move) -> bool:
    return move.action == ATTACK or move.action == RUN


def swap_middle(view: View, move: Move) -> int:
    """Exchange every card from 3 to 7, but for your lowest."""
    is_middling = move.action == SET_ASIDE and 3 <= move.card <= 7
    return FOR if is_middling and (move.card > lowest(view) or view.hand[move.card] > 1) else SILENT


def duel_cheaply(view: View, move: Move) -> int:
    """Duel with a middling card. A 9 or more is worth more in a fight."""
    return AGAINST if move.action == DUEL and (move.card >= 9 or move.card <= 3) else SILENT


def keep_lows(view: View, move: Move) -> int:
    """Never attack with a 1 or a 2. One is for the showdown, and a second is to sacrifice."""
    return AGAINST if is_attack(move) and move.card <= 2 else SILENT


def dump_sets(view: View, move: Move) -> int:
    """Attack with a set or a run whenever you can."""
    return FOR if is_attack(move) and move.count > 1 and move.card > lowest(view) else SILENT


def advice(view: View, move: Move) -> int:
    follows = view.params
    return (
        follows.swap_middle * swap_middle(view, move)
        + follows.duel_cheaply * duel_cheaply(view, move)
        + follows.keep_lows * keep_lows(view, move)
        + follows.dump_sets * dump_sets(view, move)
    )


def choose(view: View, moves: Sequence[Move]) -> Move:
    if slips_now(view):
        return moves[random_below(view, len(moves))]
    return max(moves, key=lambda move: OUTWEIGHS_RANKS * advice(view, move) + casual.appeal(view, move) + whim(view))
