"""Running batches on this machine's cores."""

from concurrent.futures import Future, wait

from tacosim.daemons import POLL_SECONDS, DaemonPool
from tacosim.runs.backends.batches import Batch, BatchPlayer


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
