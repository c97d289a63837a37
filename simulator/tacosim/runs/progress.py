"""How far a plan has been played."""

from dataclasses import dataclass, field

from tacosim.runs.batches import Batch
from tacosim.runs.sums import Sums, merged


@dataclass(frozen=True)
class Progress:
    games: int = 0  # of each arm, from game 0 without a gap
    seconds: float = 0.0
    complete: bool = False
    sums: Sums = field(default_factory=dict)

    def plus(self, batch: Batch, seconds: float) -> "Progress":
        return Progress(batch.stop, seconds, False, merged(self.sums, batch.sums))
