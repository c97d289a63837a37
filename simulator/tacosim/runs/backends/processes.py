"""Running interpreted scripts on all of this machine's cores, which takes a process for each."""

import contextlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future

from tacosim.errors import TacosimError, notify
from tacosim.runs.backends.batches import Batch
from tacosim.runs.backends.remote import Order, play_on_worker
from tacosim.runs.backends.threads import Threads
from tacosim.scripting.script import Script

SECONDS_ALONE = 0.5  # a shorter run would end before a process had started
IDLE_SECONDS = 20  # so that workers end by themselves if this process is killed


def can_travel(script: Script) -> bool:
    """True if a worker can tell that it has the very same script. A library may keep state that nobody can see."""
    return bool(script.source.files) or (script.reached.is_exact and not script.reached.libraries)


def can_start_processes() -> bool:
    return not multiprocessing.current_process().daemon


def _become_worker() -> None:
    """Messages and Ctrl-C are for the first process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115


def _end_worker(worker: multiprocessing.Process) -> None:
    """loky's own way needs psutil or pgrep, which a slim container lacks."""
    worker.terminate()
    worker.join()


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts meanwhile inherits this, and so cannot be interrupted in the middle of its imports."""
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as lokys_tracker

    if sys.platform == "win32":
        yield
        return
    for tracker in (resource_tracker, lokys_tracker):
        tracker.ensure_running()  # which would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextlib.contextmanager
def _naming_a_lost_worker() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise TacosimError("A worker process ended, perhaps for lack of memory. Try fewer --workers.") from error


class Processes:
    """One thread plays until a worker has played one of its batches in the same way. If none does, it goes on alone."""

    batch_seconds = 0.2
    batch_games = 2**14

    def __init__(self, thread: Threads, order: Order, workers: int) -> None:
        self._thread, self._order, self._wanted = thread, order, workers
        self._began = time.monotonic()
        self._sample: Batch | None = None
        self._trials: list[Future[Batch]] = []
        self.workers = 1

    def _start(self, sample: Batch) -> None:
        import loky

        loky.process_executor.kill_process_tree = _end_worker
        # One order for sets of words, so that a trial speaks for every worker.
        same_hashes = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
        with _deaf_to_ctrl_c(), _naming_a_lost_worker():
            self._pool = loky.ProcessPoolExecutor(
                self._wanted, timeout=IDLE_SECONDS, initializer=_become_worker, env=same_hashes
            )
            self._sample = sample
            for _ in range(self._wanted):
                self._trials.append(self._pool.submit(play_on_worker, self._order, sample.start, sample.stop))

    def _judge(self, trial: Future[Batch], sample: Batch) -> None:
        self._trials.clear()
        if trial.exception() or (trial.result().sums, trial.result().rows) != (sample.sums, sample.rows):
            notify("Another process cannot play the very same strategy, so this one plays alone.")
        else:
            self.workers = self._wanted

    def submit(self, start: int, stop: int) -> Future[Batch]:
        if self._sample and (done := [trial for trial in self._trials if trial.done()]):
            self._judge(done[0], self._sample)
        if self.workers == 1:
            return self._thread.submit(start, stop)
        with _deaf_to_ctrl_c(), _naming_a_lost_worker():
            return self._pool.submit(play_on_worker, self._order, start, stop)

    def poll(self, future: Future[Batch]) -> Batch | None:
        with _naming_a_lost_worker():
            batch = self._thread.poll(future)
        if batch and not self._sample and time.monotonic() - self._began > SECONDS_ALONE:
            self._start(batch)
        return batch

    def close(self) -> None:
        self._thread.close()
        if self._sample:
            self._pool.shutdown(kill_workers=True)
