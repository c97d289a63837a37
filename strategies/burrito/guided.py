"""Plays like casual, but follows the advice in reports/how-to-win.md. Each parameter turns one piece on."""

from collections.abc import Sequence

from tacosim.games.burrito import (
    BLOCK,
    CLAIM,
    CRAFTY_CROW,
    DISCARD,
    HOT_SAUCE_BOSS,
    LIFT,
    NO_BUENO,
    ORDER_ENVY,
    PLAY,
    SALVAGE,
    TRASH_PANDA,
)
from tacosim.strategies.burrito import casual
from tacosim.strategies.burrito._houserules import cards_to_come
from tacosim.strategies.common._slips import slips_now, whim
from tacosim.toolkit import Move, View, random_below

GAME = "burrito"
PARAMS = {
    "slips": 0.0,
    "keep_envy": 1,
    "keep_no_buenos": 1,
    "keep_animals": 1,
    "grab": 1,
    "steal_boss": 1,
    "hold_boss": 0,
}
RANGES = dict.fromkeys(PARAMS, (0, 1))

FOR, SILENT, AGAINST = 1, 0, -1
OUTWEIGHS_POINTS = 100


def is_early(view: View) -> bool:
    """True if I will draw again."""
    return cards_to_come(view) >= view.players


def spends(move: Move, card: int) -> bool:
    return move.action in (PLAY, DISCARD) and move.card == card


def keep_envy(view: View, move: Move) -> int:
    """Keep an Order Envy until the pile has run out, and then take the best meal with it."""
    return AGAINST if spends(move, ORDER_ENVY) and is_early(view) else SILENT


def keep_no_buenos(view: View, move: Move) -> int:
    """Keep your No Buenos until the pile has run out. Only an Order Envy is worth one before that."""
    wastes_one = spends(move, NO_BUENO) or (move.action == BLOCK and view.pending_card != ORDER_ENVY)
    return AGAINST if wastes_one and is_early(view) else SILENT


def keep_animals(view: View, move: Move) -> int:
    """With three players or more, keep your Crows and Pandas for the end too, when there is most to take."""
    is_animal = spends(move, CRAFTY_CROW) or spends(move, TRASH_PANDA)
    return AGAINST if is_animal and view.players > 2 and is_early(view) else SILENT


def grab(view: View, move: Move) -> int:
    """From the trash or a Food Fight, take an Order Envy, a No Bueno or a Crow before any food."""
    return FOR if move.action in (SALVAGE, CLAIM) and move.card in (ORDER_ENVY, NO_BUENO, CRAFTY_CROW) else SILENT


def steal_boss(view: View, move: Move) -> int:
    """Send your Crow for a Hot Sauce Boss."""
    if move.action == PLAY and move.card == CRAFTY_CROW and move.target != 0 and not is_early(view):
        return FOR if view.seats[move.target].meal[HOT_SAUCE_BOSS] else SILENT
    return FOR if move.action == LIFT and move.card == HOT_SAUCE_BOSS and move.target != 0 else SILENT


def hold_boss(view: View, move: Move) -> int:
    """With three players or more, hold a Hot Sauce Boss until you have drawn your last card."""
    return AGAINST if spends(move, HOT_SAUCE_BOSS) and view.players > 2 and is_early(view) else SILENT


def advice(view: View, move: Move) -> int:
    follows = view.params
    return (
        follows.keep_envy * keep_envy(view, move)
        + follows.keep_no_buenos * keep_no_buenos(view, move)
        + follows.keep_animals * keep_animals(view, move)
        + follows.grab * grab(view, move)
        + follows.steal_boss * steal_boss(view, move)
        + follows.hold_boss * hold_boss(view, move)
    )


def choose(view: View, moves: Sequence[Move]) -> Move:
    if slips_now(view):
        return moves[random_below(view, len(moves))]
    return max(moves, key=lambda move: OUTWEIGHS_POINTS * advice(view, move) + casual.appeal(view, move) + whim(view))
