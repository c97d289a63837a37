"""Running batches on a Dask cluster. Workers get the plan, with each script's text, and no pickled code."""

import contextlib
import functools
import json
import threading
import time
import uuid
import warnings
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import tacosim.strategies
from tacosim.compiler.cache import PACKAGE, engine_hash, source_hash
from tacosim.errors import InputError, TacosimError, TacosimWarning, notify, warn
from tacosim.learning.players import parse_player
from tacosim.runs.batches import Batch, BatchPlayer, Tally
from tacosim.runs.plan import Plan
from tacosim.runs.planfile import plan_as_json, plan_from_json
from tacosim.runs.threads import Threads
from tacosim.runs.watchdog import POLL_SECONDS, DaemonPool
from tacosim.scripting.strategy import load_stored

CONNECT_SECONDS = 5
RECOUNT_SECONDS = 2

Networks: TypeAlias = tuple[tuple[str, bytes], ...]  # each one's key and file

_preparing = threading.Lock()


@functools.cache
def installation_hash() -> str:
    """Workers also seat players, sum rows and load built-ins, so all of the package must agree."""
    built_ins = Path(tacosim.strategies.__file__).parent
    return engine_hash() + source_hash([PACKAGE / "runs", PACKAGE / "stats", PACKAGE / "studies", built_ins])


@functools.lru_cache(maxsize=4)
def _prepare(
    stored_plan: str, networks: Networks, tally: Tally, keeps_rows: bool
) -> tuple[BatchPlayer, tuple[str, ...]]:
    plan = plan_from_json(json.loads(stored_plan), lambda key: parse_player(dict(networks)[key], key))
    with warnings.catch_warnings(record=True, action="always", category=TacosimWarning) as caught:
        scripts = {key: load_stored(plan.game, source) for key, source in plan.scripts.items()}
        player = BatchPlayer(plan, scripts, tally, keeps_rows)
    return player, tuple(str(each.message) for each in caught or () if each.category is TacosimWarning)


def play_on_worker(order: tuple[str, str, Networks, Tally, bool, float], start: int, stop: int) -> Batch:
    engine, stored_plan, networks, tally, keeps_rows, timeout = order
    if engine != installation_hash():
        raise TacosimError(
            f"A Dask worker has another engine ({installation_hash()}) than this machine ({engine}). "
            "Install the same tacosim on every worker."
        )
    with _preparing:
        player, warned = _prepare(stored_plan, networks, tally, keeps_rows)
    threads = Threads(player.fork(), 1, timeout)
    with contextlib.closing(threads):
        batch = threads.wait_for(threads.submit(start, stop))
    return replace(batch, warnings=warned)


def connect(scheduler: Any) -> Any:
    """A Dask client, from an address, from a cluster or as it was given."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install tacosim with its extra: tacosim[dask].") from None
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


class Cluster:
    batch_seconds = 1.0
    batch_games = 2**17

    def __init__(self, scheduler: Any, plan: Plan, tally: Tally, keeps_rows: bool, timeout: float) -> None:
        self._client = connect(scheduler)
        self._owns_client = self._client is not scheduler
        networks = tuple((key, player.content) for key, player in plan.networks.items())
        order = (installation_hash(), json.dumps(plan_as_json(plan)), networks, tally, keeps_rows, timeout)
        # A task's result, unlike scattered data, is made again if its worker dies.
        self._order = self._client.submit(functools.partial(tuple, order), key=f"tacosim-plan-{uuid.uuid4()}")
        self._open: dict[Future[Batch], Any] = {}
        # Each wait that times out leaves a request behind in Dask, so a thread waits once, for as long as it takes.
        self._fetcher = DaemonPool(1)
        self._counted_at = 0.0
        self._had_workers: bool | None = None
        self._warned: set[str] = set()
        self.workers = 1
        self._count_workers()

    def _count_workers(self) -> None:
        threads = sum(self._client.nthreads().values())
        if threads == 0 and self._had_workers is not False:
            notify(f"The Dask scheduler has no workers {'left' if self._had_workers else 'yet'}. Waiting for one.")
        self._had_workers = threads > 0
        self.workers, self._counted_at = max(1, threads), time.monotonic()

    def submit(self, start: int, stop: int) -> Future[Batch]:
        task = self._client.submit(play_on_worker, self._order, start, stop, pure=False)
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
        if self._owns_client:
            self._client.close()
