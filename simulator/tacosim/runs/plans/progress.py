"""How far a plan has been played."""

from dataclasses import dataclass, field

from tacosim.runs.plans.sums import Sums, merged


@dataclass(frozen=True)
class Progress:
    games: int = 0  # of each arm, from game 0 without a gap
    seconds: float = 0.0
    complete: bool = False
    sums: Sums = field(default_factory=dict)

    def plus(self, games: int, sums: Sums, seconds: float) -> "Progress":
        return Progress(games, seconds, False, merged(self.sums, sums))
