"""Cutting a plan into batches, and handing them back in order."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, Protocol

from tacosim.runs.backends.batches import Batch
from tacosim.runs.plans.plan import Plan

ROWS_PER_BATCH = 250_000
MOST_OVERHEAD = 0.05
FIRST_CHECKPOINT = 1000
CHECKPOINT_GROWTH = 1.2


class Backend(Protocol):
    workers: int
    batch_seconds: float
    batch_games: int

    def submit(self, start: int, stop: int) -> Any: ...

    def poll(self, future: Any) -> Batch | None:
        """The batch, or None after a short wait."""

    def close(self) -> None: ...


def next_checkpoint(games: int) -> int:
    """The first count above `games` at which precision is tested. The counts never depend on the workers."""
    checkpoint = FIRST_CHECKPOINT
    while checkpoint <= games:
        checkpoint = math.ceil(checkpoint * CHECKPOINT_GROWTH / 100) * 100
    return checkpoint


def batches_in_order(plan: Plan, backend: Backend, start: int, stop: int) -> Iterator[Batch | None]:
    """Yields None now and then while it waits, so that the caller can stop.

    Batches start at one game, since a script may be very slow, and grow to the backend's pace. They
    grow past it where setting up and summing many arms would otherwise take the time.
    """
    largest = max(1, min(backend.batch_games, ROWS_PER_BATCH // len(plan.arms)))
    size = 1
    in_flight: deque[Any] = deque()
    while start < stop or in_flight:
        while start < stop and len(in_flight) < 3 * backend.workers:
            end = min(start + size, stop, next_checkpoint(start) if plan.precision else stop)
            in_flight.append(backend.submit(start, end))
            start = end
        batch = backend.poll(in_flight[0])
        if batch:
            in_flight.popleft()
            growth = max(backend.batch_seconds / max(batch.seconds, 1e-6), batch.overhead / MOST_OVERHEAD)
            size = max(1, min(int((batch.stop - batch.start) * growth), 4 * size, largest))
        yield batch
