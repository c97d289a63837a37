"""Running batches on a Dask cluster. Workers get the plan, with each script's text, and no pickled code."""

import contextlib
import functools
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import Future, wait
from typing import Any

from tacosim import extras
from tacosim.daemons import POLL_SECONDS, DaemonPool
from tacosim.errors import InputError, TacosimError, notify, warn
from tacosim.runs.backends.batches import Batch
from tacosim.runs.backends.remote import Order, play_on_worker

CONNECT_SECONDS = 5
RECOUNT_SECONDS = 2


def connect(scheduler: Any) -> Any:
    """A Dask client, from an address, from a cluster or as it was given."""
    extras.require("dask", "--scheduler")
    from distributed import Client

    if isinstance(scheduler, Client):
        return scheduler
    if not (isinstance(scheduler, str) or hasattr(scheduler, "scheduler_address")):
        raise InputError(f"scheduler cannot be {scheduler!r}. Give an address, a Dask cluster or a client.")
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). Check the address, and that it runs."
        ) from None


@contextlib.contextmanager
def dask_log_silenced() -> Iterator[None]:
    """Dask logs a lost worker or scheduler with tracebacks. We say it once, in plain words."""
    from distributed.utils import silence_logging_cmgr

    with silence_logging_cmgr("critical"), silence_logging_cmgr("critical", "distributed.client"):
        yield


@functools.lru_cache(maxsize=4)
def _published_order(name: str) -> Order:
    from distributed import get_client

    return get_client().get_dataset(name)


def _play_published(name: str, start: int, stop: int) -> Batch:
    return play_on_worker(_published_order(name), start, stop)


class Cluster:
    batch_seconds = 1.0
    batch_games = 2**17

    def __init__(self, scheduler: Any, order: Order) -> None:
        self._client = connect(scheduler)
        self._open: dict[Future[Batch], Any] = {}
        # Each wait that times out leaves a request behind in Dask, so a thread waits once, for as long as it takes.
        self._fetcher = DaemonPool(1)
        self._counted_at = 0.0
        self._had_workers: bool | None = None
        self._warned: set[str] = set()
        self.workers = 1
        self._count_workers()
        # The scheduler holds the order. As a task's result, it can be lost for good if a worker dies handing it on.
        self._order_name = f"tacosim-plan-{uuid.uuid4()}"
        self._client.publish_dataset(order, name=self._order_name)
        # Last, since nobody closes a cluster that failed to start.
        self._on_close = contextlib.ExitStack()
        if self._client is not scheduler:
            self._on_close.enter_context(dask_log_silenced())
            self._on_close.callback(self._client.close)

    def _count_workers(self) -> None:
        threads = sum(self._client.nthreads().values())
        if threads == 0 and self._had_workers is not False:
            notify(f"The Dask scheduler has no workers {'left' if self._had_workers else 'yet'}. Waiting for one.")
        self._had_workers = threads > 0
        self.workers, self._counted_at = max(1, threads), time.monotonic()

    def submit(self, start: int, stop: int) -> Future[Batch]:
        task = self._client.submit(_play_published, self._order_name, start, stop, pure=False)
        future = self._fetcher.submit(task.result)
        self._open[future] = task
        return future

    def poll(self, future: Future[Batch]) -> Batch | None:
        try:
            if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
                self._count_workers()
            if not wait([future], POLL_SECONDS).done:
                return None
            batch = future.result()
        except TacosimError:
            raise
        except Exception as error:
            raise TacosimError(
                f"The Dask cluster failed ({type(error).__name__}: {error}). Check that the scheduler runs, "
                "and that every worker has the same tacosim installed."
            ) from error
        del self._open[future]
        for message in batch.warnings:
            if message not in self._warned:
                self._warned.add(message)
                warn(f"On a Dask worker: {message}")
        return batch

    def close(self) -> None:
        for task in self._open.values():
            task.release()
        self._fetcher.close()
        with contextlib.suppress(Exception):  # a lost scheduler holds nothing, and has been reported
            self._client.unpublish_dataset(self._order_name, callback_timeout=CONNECT_SECONDS)
        self._on_close.close()
