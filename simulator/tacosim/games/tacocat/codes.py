"""The numbers of the moves and phases, and the helpers that scripts get."""

from tacosim.engine.records import View
from tacosim.jit.build import helper

# The ranks, and the names of what can be done with them. A card is its rank.

RANK1, RANK2, RANK3, RANK4, RANK5, RANK6, RANK7, RANK8, RANK9, RANK10, RANK11, RANK12 = range(1, 13)
KINDS = 13  # the length of an array of counts; its entry 0 stays empty
CARDS = {f"rank{rank}": rank for rank in range(RANK1, KINDS)}
TITLES = {key: f"Rank {rank}" for key, rank in CARDS.items()}

# Moves.
SET_ASIDE, STOP, DUEL, ATTACK, RUN, DEFEND, SACRIFICE = range(1, 8)
# What only a replay tells.
BEGIN, DEAL, EXCHANGE, DRAW, STAND, DUEL_WON, DUEL_TIED, SHOW, ROUND_WON, ROUND_TIED = range(8, 18)

# What is being decided.
EXCHANGING, DUELLING, ATTACKING, ANSWERING = range(4)
# What the engine does next, between decisions.
SHOWDOWN, GAME_OVER = range(4, 6)


# What most scripts want to work out from a view.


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
