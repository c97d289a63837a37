"""Plays like expert, except that it has its own idea about Hot Sauce Boss.

tacosim run burrito THIS_FILE expert        how does it do?
tacosim check THIS_FILE                     does it work under every variant?
tacosim tune THIS_FILE --only boss_bonus    which value is best?
"""

from tacosim.games.burrito import HOT_SAUCE_BOSS, PLAY, meal_score
from tacosim.strategies.burrito import expert
from tacosim.toolkit import Move, View

GAME = "burrito"

# Set these as THIS_FILE:boss_bonus=3. Those of expert come along too.
PARAMS = {"boss_bonus": 10.0, "big_meal": 6}
RANGES = {"boss_bonus": (-50, 50), "big_meal": (0, 30)}


def rate(view: View, move: Move) -> float:
    """Called for each legal move. The highest rating is played, and ties are broken at random."""
    rating = expert.rate(view, move)
    # Seats count from me: 0 is my own, and 1 plays next.
    serves_my_boss = move.action == PLAY and move.card == HOT_SAUCE_BOSS and move.target == 0
    # The view holds only what I know: view.hand[card], view.seats[1].meal[card], view.pile_size...
    if serves_my_boss and meal_score(view, 0) >= view.params.big_meal:
        rating += view.params.boss_bonus
    return rating
