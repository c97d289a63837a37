"""What the playouts of some moves show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tacosim.runs.plans.sums import moments
from tacosim.stats.estimates import LEVEL, Estimate, Moments, share_difference, wilson


def paired_gap(first: np.ndarray, second: np.ndarray) -> Estimate:
    return share_difference(Moments(moments(first, second)))


@dataclass(frozen=True)
class Playouts:
    """A row of answers for each move that was tried, and a column for each world, which all the moves share."""

    moves: Sequence[int]
    answers: np.ndarray

    @property
    def worlds(self) -> int:
        return self.answers.shape[1]

    def wins(self, move: int) -> np.ndarray:
        return self.answers[self.moves.index(move)] & 1

    def came_true(self, move: int, reason: int) -> np.ndarray:
        return self.answers[self.moves.index(move)] >> 1 + reason & 1

    def chance(self, move: int) -> Estimate:
        return wilson(int(self.wins(move).sum()), self.worlds)

    def lead(self, move: int, other: int) -> Estimate:
        return paired_gap(self.wins(move), self.wins(other))

    def order(self) -> list[int]:
        return sorted(self.moves, key=lambda move: -self.wins(move).sum())

    def as_good_as_best(self) -> list[int]:
        """The best, and those not clearly behind it. Luck helped to pick the best, so the test is strict."""
        best, *others = self.order()
        return [best, *(other for other in others if self.lead(best, other).p > LEVEL / len(others))]

    def explained(self, move: int, other: int, reason: int, tests: int) -> float:
        """How much of a move's lead goes with a reason. It is 0 unless the reason clearly sets the two apart."""
        came_true = self.came_true(move, reason), self.came_true(other, reason)
        if np.array_equal(*came_true) or (gap := paired_gap(*came_true)).p >= LEVEL / tests:
            return 0.0
        wins, is_true = np.concatenate([self.wins(move), self.wins(other)]), np.concatenate(came_true) == 1
        return gap.value * float(wins[is_true].mean() - wins[~is_true].mean())
