"""Plays like casual, but follows the tips that `explain` measured for reports/how-to-win.md."""

from collections.abc import Sequence

from tacosim.strategies.burrito import casual
from tacosim.toolkit import Move, View

GAME = "burrito"
GAINS = {  # in points, on top of the tips before it; the coach quotes them
    # For two players.
    "always take order_envy if held_order_envy <= 0 and players <= 2": 17,
    "never spend trash_panda if pile_size >= 3 and players <= 2": 6,
    "always take no_bueno if pile_size >= 1 and players <= 2": 1,
    "never spend order_envy if pile_size >= 1 and held_order_envy <= 1 and players <= 2": 2,
    "never discard order_envy if lead <= 0 and players <= 2": 1,
    # For three players.
    "always take order_envy if lead <= 0 and held_order_envy <= 0 and players >= 3 and players <= 3": 19,
    "never spend trash_panda if pile_size >= 1 and smallest_hand >= 3 and players >= 3 and players <= 3": 6,
    "never spend order_envy if smallest_hand >= 2 and held_order_envy <= 1 and players >= 3 and players <= 3": 6,
    "always play action if lead <= 0 and players >= 3 and players <= 3": 4,
    "always take no_bueno if players >= 3 and players <= 3": 3,
    # For four or more players.
    "always take order_envy if lead <= 0 and held_order_envy <= 0 and players >= 4": 13,
    "never spend order_envy if smallest_hand >= 2 and held_order_envy <= 1 and players >= 4": 10,
    "always play action if lead <= 0 and pile_size <= 12 and players >= 4": 6,
    "never spend trash_panda if players >= 4": 1,
    "always discard ache if held_order_envy >= 1 and players >= 4": 1,
}
TIPS = list(GAINS)


def choose(view: View, moves: Sequence[Move]) -> Move:
    return casual.choose(view, moves)
