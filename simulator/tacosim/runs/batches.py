"""Playing a plan in batches, on this machine's threads."""

import contextlib
import copy
import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from tacosim.engine import loop
from tacosim.engine.cards import DRAWS
from tacosim.engine.records import Record, blank
from tacosim.errors import GameFault, StuckScript
from tacosim.jit.intrinsics import address_of, as_argument
from tacosim.runs.checks import Watch, blame, failure, vetted_contestants
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.rows import Rows, Sums, column_slots
from tacosim.runs.seats import ILLEGAL, Asker
from tacosim.scripts.load import Script
from tacosim.waiting import POLL_SECONDS, DaemonPool

# Playing a range of a plan's games, on whichever thread or worker is asked to.

Tally: TypeAlias = Callable[[Plan, list[Rows]], Sums]


@dataclass(frozen=True)
class Batch:
    start: int
    stop: int
    sums: Sums
    rows: Any  # an Arrow table, if rows are kept
    seconds: float
    overhead: float  # processor time around the games, as a multiple of that in them
    warnings: tuple[str, ...] = ()  # from a worker on another machine


class BatchPlayer:
    def __init__(self, plan: Plan, scripts: Mapping[str, Script], tally: Tally, keeps_rows: bool) -> None:
        self.plan, self.tally = plan, tally
        self._to_arrow: Callable[[list[Rows]], Any] | None = None
        if keeps_rows:
            from tacosim.runs import store  # Arrow is slow to import

            self._to_arrow = functools.partial(store.to_arrow, plan, store.schema(plan))
        self.contestants = vetted_contestants(plan, scripts)
        slots = {arm.name: column_slots(self.contestants.game, arm) for arm in plan.arms if plan.prototype(arm) is arm}
        self._arms = [(arm, slots[plan.prototype(arm).name]) for arm in plan.arms]
        self._watched: dict[int, Watch] = {}
        self._halted = False

    def fork(self) -> "BatchPlayer":
        """A player of the same plan that can be halted apart from this one."""
        twin = copy.copy(self)
        twin._watched = {}
        return twin

    def play(self, start: int, stop: int) -> Batch:
        with contextlib.ExitStack() as stack:
            if self.contestants.interpreted:
                stack.enter_context(Asker.lock)
                stack.enter_context(self.contestants.interpreting())
            began, used = time.perf_counter(), time.thread_time()
            played = [self._play_arm(arm, slots, start, stop) for arm, slots in self._arms]
        rows, in_games = [each for each, _ in played], sum(seconds for _, seconds in played)
        table, sums = self._to_arrow(rows) if self._to_arrow else None, self.tally(self.plan, rows)
        overhead = (time.thread_time() - used - in_games) / max(in_games, 1e-6)
        return Batch(start, stop, sums, table, time.perf_counter() - began, overhead)

    def _play_arm(self, arm: Arm, slots: dict[str, int], start: int, stop: int) -> tuple[Rows, float]:
        """The rows, and the processor time that the games took. A clock would count waits for the GIL."""
        job = self._new_job(arm, start)
        job["kept"][: len(slots)] = list(slots.values())
        draws = None if arm.draws_beside is None else self._counting_draws(arm, job)
        columns = np.empty((len(slots), stop - start), np.int32)
        self._watched[threading.get_ident()] = Watch(self.contestants, arm, job)
        job["table"]["halted"] = self._halted
        used = time.thread_time()
        try:
            status = self._run(arm, job, columns)
        except (Exception, SystemExit) as error:
            if self._halted:
                raise InterruptedError from None
            del self._watched[threading.get_ident()]  # finding the cause plays the game again
            raise blame(self.contestants, arm, job, error) from error
        finally:
            self._watched.pop(threading.get_ident(), None)
        if status == loop.ILLEGAL_MOVE:
            raise failure(self.contestants, arm, job, ILLEGAL)
        if status == loop.HALTED:
            raise InterruptedError
        rows = Rows(arm, start, dict(zip(slots, columns)), None if draws is None else draws["sums"])
        return rows, time.thread_time() - used

    def _counting_draws(self, arm: Arm, job: Record) -> Record:
        draws, numbers = blank(DRAWS), self.contestants.game.cards(arm.rules)
        draws["kinds"], draws["baseline"] = len(numbers), 1 << numbers[arm.draws_beside] if arm.draws_beside else -1
        draws["entrants"] = sum(is_studied << place for place, is_studied in enumerate(arm.studied_entrants))
        job["table"]["state"]["draws"] = address_of(draws)
        return draws

    def _new_job(self, arm: Arm, start: int) -> Record:
        return self.contestants.new_job(arm, start)

    def _run(self, arm: Arm, job: Record, columns: np.ndarray) -> int:
        play = functools.partial(self.contestants.play_games.call, as_argument(job), columns)
        job["table"]["state"]["never_waits"] = not self.contestants.needs_python
        try:
            status = play(loop.NO_CHOICE)
        except GameFault:  # finding its line takes the turn's start, so the game is played again, keeping those
            job["in_game"] = job["table"]["state"]["never_waits"] = False
            status = play(loop.NO_CHOICE)
        if status == loop.WAITING:
            interpret = Asker(self.contestants, arm, job).interpret
            while status == loop.WAITING:
                status = play(interpret())
        return status

    def halt(self) -> None:
        self._halted = True
        for watched in list(self._watched.values()):
            watched.job["table"]["halted"] = True

    def check_progress(self, timeout: float) -> None:
        try:
            for watched in list(self._watched.values()):
                watched.check(timeout)
        except StuckScript:
            Asker.lock = threading.RLock()  # the stuck thread may hold the old one for good
            raise


# Cutting a plan into batches, and handing them back in order.

ROWS_PER_BATCH = 250_000
MOST_OVERHEAD = 0.05


class Backend(Protocol):
    workers: int
    batch_seconds: float
    batch_games: int

    def submit(self, start: int, stop: int) -> Any: ...

    def poll(self, future: Any) -> Batch | None:
        """The batch, or None after a short wait."""

    def close(self) -> None: ...


def batches_in_order(plan: Plan, backend: Backend, start: int, stop: int, size: int = 1) -> Iterator[Batch | None]:
    """Yields None now and then while it waits, so that the caller can stop.

    Batches start at `size`, by default one game, since a script may be very slow, and grow to the backend's pace. They
    grow past it where setting up and summing many arms would otherwise take the time.
    """
    largest = max(1, min(backend.batch_games, ROWS_PER_BATCH // len(plan.arms)))
    size = min(size, largest)
    in_flight: deque[Any] = deque()
    while start < stop or in_flight:
        while start < stop and len(in_flight) < 3 * backend.workers:
            end = min(start + size, stop, plan.next_checkpoint(start))
            in_flight.append(backend.submit(start, end))
            start = end
        batch = backend.poll(in_flight[0])
        if batch:
            in_flight.popleft()
            growth = max(backend.batch_seconds / max(batch.seconds, 1e-6), batch.overhead / MOST_OVERHEAD)
            size = max(1, min(int((batch.stop - batch.start) * growth), 4 * size, largest))
        yield batch


# Running batches on this machine's cores.


class Threads:
    batch_seconds = 0.1
    batch_games = 15_000  # at a power of two, all columns of a row would compete for one place in the cache

    def __init__(self, player: BatchPlayer, workers: int, timeout: float) -> None:
        self.player, self.timeout = player, timeout
        self.workers = 1 if player.contestants.needs_python else workers
        self._pool = DaemonPool(self.workers)

    def submit(self, start: int, stop: int) -> Future[Batch]:
        return self._pool.submit(self.player.play, start, stop)

    def poll(self, future: Future[Batch]) -> Batch | None:
        if wait([future], POLL_SECONDS).done:
            return future.result()
        self.player.check_progress(self.timeout)
        return None

    def wait_for(self, future: Future[Batch]) -> Batch:
        while (batch := self.poll(future)) is None:
            pass
        return batch

    def close(self) -> None:
        self.player.halt()
        self._pool.close()
