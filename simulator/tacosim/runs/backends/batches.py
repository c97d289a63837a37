"""Playing a range of a plan's games, on whichever thread or worker is asked to."""

import contextlib
import copy
import functools
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tacosim.compiler.intrinsics import address_of, as_argument
from tacosim.engine import loop
from tacosim.engine.counting import DRAWS
from tacosim.engine.records import Record, blank
from tacosim.errors import StuckScript
from tacosim.runs.checks.blame import blame, failure
from tacosim.runs.checks.vetting import vetted_contestants
from tacosim.runs.checks.watchdog import Watch
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows, column_slots
from tacosim.runs.plans.sums import Sums
from tacosim.runs.seats.asking import ILLEGAL, Asker
from tacosim.scripting.script import Script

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
            from tacosim.runs.plans import frames  # Arrow is slow to import

            self._to_arrow = functools.partial(frames.to_arrow, plan, frames.schema(plan))
        self.contestants = vetted_contestants(plan, scripts)
        self._arms = [(arm, column_slots(self.contestants.game, arm)) for arm in plan.arms]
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
