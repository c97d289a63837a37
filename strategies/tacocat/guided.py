"""Plays like casual, but follows the tips that `explain` measured for reports/how-to-win.md."""

from collections.abc import Sequence

from tacosim.strategies.tacocat import casual
from tacosim.toolkit import Move, View

GAME = "tacocat"
TIPS = [
    "always duel 3 to 6 if hand_size >= 5",
    "always exchange 3 to 7",
    "always defend 5 to 12",
    "always attack 6 to 12",
    "always duel 3 to 7 if held_12 <= 0",
]


def choose(view: View, moves: Sequence[Move]) -> Move:
    return casual.choose(view, moves)
