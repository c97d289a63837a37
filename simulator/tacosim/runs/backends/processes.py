"""Running interpreted scripts on all of this machine's cores, which takes a process for each."""

import os
import signal
import sys
import time
from concurrent.futures import BrokenExecutor, Future

from tacosim.errors import TacosimError
from tacosim.runs.backends.batches import Batch
from tacosim.runs.backends.remote import Order, play_on_worker
from tacosim.runs.backends.threads import Threads

SECONDS_ALONE = 0.5  # a shorter run would end before a process had started
IDLE_SECONDS = 20  # so that workers end by themselves if this process is killed


def _become_worker() -> None:
    """Messages and Ctrl-C are for the first process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115


class Processes:
    """One thread plays until the workers are ready. It goes on alone if they cannot load the scripts."""

    batch_seconds = 0.2
    batch_games = 2**14

    def __init__(self, thread: Threads, order: Order, workers: int) -> None:
        self._thread, self._order, self._wanted = thread, order, workers
        self._began = time.monotonic()
        self._trials: list[Future[Batch]] = []
        self.workers = 1

    def _start(self) -> None:
        import loky

        self._pool = loky.ProcessPoolExecutor(self._wanted, timeout=IDLE_SECONDS, initializer=_become_worker)
        self._trials = [self._pool.submit(play_on_worker, self._order, 0, 1) for _ in range(self._wanted)]

    def submit(self, start: int, stop: int) -> Future[Batch]:
        if not self._trials and time.monotonic() - self._began > SECONDS_ALONE:
            self._start()
        if any(trial.done() and not trial.exception() for trial in self._trials):
            self.workers = self._wanted
            return self._pool.submit(play_on_worker, self._order, start, stop)
        return self._thread.submit(start, stop)

    def poll(self, future: Future[Batch]) -> Batch | None:
        try:
            return self._thread.poll(future)
        except BrokenExecutor as error:
            raise TacosimError("A worker process ended, perhaps for lack of memory. Try fewer --workers.") from error

    def close(self) -> None:
        self._thread.close()
        if self._trials:
            self._pool.shutdown(kill_workers=True)
