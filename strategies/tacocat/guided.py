"""Plays like casual, but follows the tips that `explain` measured for reports/how-to-win.md."""

from collections.abc import Sequence

from tacosim.strategies.tacocat import casual
from tacosim.toolkit import Move, View

GAME = "tacocat"
GAINS = {  # in points, on top of the tips before it; the coach quotes them
    "always duel 3 to 6 if hand_size >= 5": 19,
    "always exchange 3 to 7": 5,
    "always defend 5 to 12": 2,
    "always attack 6 to 12": 2,
    "always duel 3 to 7 if held_12 <= 0": 1,
}
TIPS = list(GAINS)


def choose(view: View, moves: Sequence[Move]) -> Move:
    return casual.choose(view, moves)
