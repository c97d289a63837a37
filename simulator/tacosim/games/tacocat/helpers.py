"""What most scripts want to work out from a view."""

from tacosim.compiler.routines import helper
from tacosim.engine.records import View
from tacosim.games.tacocat.cards import KINDS, RANK1


@helper
def lowest(view: View) -> int:
    """The lowest rank in my hand."""
    found = KINDS
    for rank in range(KINDS - 1, 0, -1):
        found = rank if view.hand[rank] else found
    return found


@helper
def highest(view: View) -> int:
    """The highest rank in my hand."""
    found = 0
    for rank in range(RANK1, KINDS):
        found = rank if view.hand[rank] else found
    return found


@helper
def unseen(view: View, card: int) -> int:
    """How many cards of a rank are in the pile or the opponent's hand."""
    return int(view.rules.deck[card] - view.hand[card] - view.set_aside[card] - view.discards[card])
