"""Playing batches in other processes: on this machine for interpreted scripts, or on a Dask cluster."""

import contextlib
import functools
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import tacosim.strategies
from tacosim import errors
from tacosim.errors import InputError, TacosimError, TacosimWarning, notify, warn
from tacosim.jit.cache import PACKAGE, engine_hash, source_hash
from tacosim.learn.players import parse_player
from tacosim.runs.batches import Batch, BatchPlayer, Tally, Threads
from tacosim.runs.lineup import pack_script, unpack_script
from tacosim.runs.plan import Plan, plan_as_json, plan_from_json
from tacosim.scripts.load import Script
from tacosim.waiting import POLL_SECONDS, DaemonPool

# Playing batches in another process, which is sent the plan with each script's text.

_preparing = threading.Lock()


class Order(NamedTuple):
    installation: str
    plan: str  # as JSON
    networks: tuple[tuple[str, bytes], ...]  # each one's key and file
    functions: tuple[tuple[str, bytes], ...]  # each script that has no file, pickled; only for this machine
    tally: Tally
    keeps_rows: bool
    timeout: float


@functools.cache
def installation_hash() -> str:
    """Workers also seat players, sum rows and load built-ins, so all of the package must agree."""
    built_ins = Path(tacosim.strategies.__file__).parent
    return engine_hash() + source_hash(
        [PACKAGE / "runs", PACKAGE / "training", PACKAGE / "stats", PACKAGE / "studies", built_ins]
    )


def order_for(plan: Plan, scripts: Mapping[str, Script], tally: Tally, keeps_rows: bool, timeout: float) -> Order:
    networks = tuple((key, player.content) for key, player in plan.networks.items())
    functions = tuple((key, pack_script(scripts[key])) for key in plan.scripts)
    return Order(installation_hash(), json.dumps(plan_as_json(plan)), networks, functions, tally, keeps_rows, timeout)


@functools.lru_cache(maxsize=4)
def _prepare(order: Order) -> tuple[BatchPlayer, tuple[str, ...]]:
    plan = plan_from_json(json.loads(order.plan), lambda key: parse_player(dict(order.networks)[key], key))
    with warnings.catch_warnings(record=True, action="always", category=TacosimWarning) as caught:
        scripts = {key: unpack_script(plan.game, plan.scripts[key], packed) for key, packed in order.functions}
        player = BatchPlayer(plan, scripts, order.tally, order.keeps_rows)
    return player, tuple(str(each.message) for each in caught or () if each.category is TacosimWarning)


def check_installation(wanted: str) -> None:
    if wanted != installation_hash():
        raise TacosimError(
            f"A Dask worker has another engine ({installation_hash()}) than this machine ({wanted}). "
            "Install the same tacosim on every worker."
        )


def play_on_worker(order: Order, start: int, stop: int) -> Batch:
    check_installation(order.installation)
    with _preparing:
        player, warned = _prepare(order)
    threads = Threads(player.fork(), 1, order.timeout)
    with contextlib.closing(threads):
        batch = threads.wait_for(threads.submit(start, stop))
    return replace(batch, warnings=warned)


# Running interpreted scripts on all of this machine's cores, which takes a process for each.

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


# Running batches on a Dask cluster. Workers get the plan, with each script's text, and no pickled code.

CONNECT_SECONDS = 5
RECOUNT_SECONDS = 2


def connect(scheduler: Any) -> Any:
    """A Dask client, from an address, from a cluster or as it was given."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(errors.missing_extra("dask", "--scheduler")) from None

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


class Workers:
    """Those of a Dask scheduler, which gives a lost worker's tasks to another."""

    def __init__(self, scheduler: Any) -> None:
        self._client = connect(scheduler)
        self._open: dict[Future[Any], Any] = {}
        # Each wait that times out leaves a request behind in Dask, so a thread waits once, for as long as it takes.
        self._fetcher = DaemonPool(1)
        self._counted_at = 0.0
        self._had_workers: bool | None = None
        self.workers = 1
        self._count_workers()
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

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        task = self._client.submit(function, *arguments, pure=False)
        future = self._fetcher.submit(task.result)
        self._open[future] = task
        return future

    def result(self, future: Future[Any]) -> Any:
        """None after a short wait."""
        try:
            if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
                self._count_workers()
            if not wait([future], POLL_SECONDS).done:
                return None
            result = future.result()
        except TacosimError:
            raise
        except Exception as error:
            raise TacosimError(
                f"The Dask cluster failed ({type(error).__name__}: {error}). Check that the scheduler runs, "
                "and that every worker has the same tacosim installed."
            ) from error
        del self._open[future]
        return result

    def close(self) -> None:
        for task in self._open.values():
            task.release()
        self._fetcher.close()
        self._on_close.close()


class Cluster(Workers):
    batch_seconds = 1.0
    batch_games = 2**17

    def __init__(self, scheduler: Any, order: Order) -> None:
        super().__init__(scheduler)
        # The scheduler holds the order. As a task's result, it can be lost for good if a worker dies handing it on.
        self._order_name, self._warned = f"tacosim-plan-{uuid.uuid4()}", set[str]()
        self._on_close.callback(self._unpublish)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._client.publish_dataset(order, name=self._order_name)
            on_failure.pop_all()

    def _unpublish(self) -> None:
        with contextlib.suppress(Exception):  # a lost scheduler holds nothing, and has been reported
            self._client.unpublish_dataset(self._order_name, callback_timeout=CONNECT_SECONDS)

    def submit(self, start: int, stop: int) -> Future[Batch]:
        return self.call(_play_published, self._order_name, start, stop)

    def poll(self, future: Future[Batch]) -> Batch | None:
        batch = self.result(future)
        for message in batch.warnings if batch else ():
            if message not in self._warned:
                self._warned.add(message)
                warn(f"On a Dask worker: {message}")
        return batch
