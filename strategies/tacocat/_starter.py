"""Plays like expert, except that it has its own idea about jumbo attacks.

tacosim run tacocat THIS_FILE expert         how does it do?
tacosim check THIS_FILE                      does it work under every variant?
tacosim tune THIS_FILE --only jumbo_bonus    which value is best?
"""

from tacosim.games.tacocat import ATTACK, RUN, lowest
from tacosim.strategies.tacocat import expert
from tacosim.toolkit import Move, View

GAME = "tacocat"

# Set this as THIS_FILE:jumbo_bonus=0.5. Those of expert come along too.
PARAMS = {"jumbo_bonus": 0.1}
RANGES = {"jumbo_bonus": (-2, 2)}


def rate(view: View, move: Move) -> float:
    """Called for each legal move. The highest rating is played, and ties are broken at random."""
    rating = expert.rate(view, move)
    # A card is its rank. An attack has `count` cards, of which `card` is the lowest.
    is_jumbo = (move.action == ATTACK or move.action == RUN) and move.count > 1
    # The view holds only what I know: view.hand[rank], view.discards[rank], view.pawn...
    if is_jumbo and move.card > lowest(view):
        rating += view.params.jumbo_bonus
    return rating
