"""Plays like casual, but follows the tips that `explain` measured for reports/how-to-win.md."""

from collections.abc import Sequence

from tacosim.strategies.burrito import casual
from tacosim.toolkit import Move, View

GAME = "burrito"
TIPS = [
    # For two players.
    "always take order_envy if held_order_envy <= 0 and players <= 2",
    "never spend trash_panda if pile_size >= 3 and players <= 2",
    "always take no_bueno if pile_size >= 1 and players <= 2",
    "never spend order_envy if pile_size >= 1 and held_order_envy <= 1 and players <= 2",
    "never discard order_envy if lead <= 0 and players <= 2",
    # For three players.
    "always take order_envy if lead <= 0 and held_order_envy <= 0 and players >= 3 and players <= 3",
    "never spend trash_panda if pile_size >= 1 and smallest_hand >= 3 and players >= 3 and players <= 3",
    "never spend order_envy if smallest_hand >= 2 and held_order_envy <= 1 and players >= 3 and players <= 3",
    "always play action if lead <= 0 and players >= 3 and players <= 3",
    "always take no_bueno if players >= 3 and players <= 3",
    # For four or more players.
    "always take order_envy if lead <= 0 and held_order_envy <= 0 and players >= 4",
    "never spend order_envy if smallest_hand >= 2 and held_order_envy <= 1 and players >= 4",
    "always play action if lead <= 0 and pile_size <= 12 and players >= 4",
    "never spend trash_panda if players >= 4",
    "always discard ache if held_order_envy >= 1 and players >= 4",
]


def choose(view: View, moves: Sequence[Move]) -> Move:
    return casual.choose(view, moves)
