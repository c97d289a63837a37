"""Playing a plan to its end, its precision or an interruption, and storing it on the way."""

import contextlib
import copy
import functools
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from tacosim.errors import InputError
from tacosim.progressbar import progress_bar
from tacosim.runs.backends.batches import Batch, BatchPlayer, Tally
from tacosim.runs.backends.driver import Backend, batches_in_order, next_checkpoint
from tacosim.runs.backends.processes import Processes, can_start_processes, can_travel
from tacosim.runs.backends.remote import order_for
from tacosim.runs.backends.threads import Threads
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.progress import Progress
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.scripting.script import Script
from tacosim.signals import signals_deferred

if TYPE_CHECKING:
    from tacosim.runs.plans.store import Store


def _backend(plan: Plan, scripts: Mapping[str, Script], pace: Pace, tally: Tally, keeps_rows: bool) -> Backend:
    order = functools.partial(order_for, scripts=scripts, tally=tally, keeps_rows=keeps_rows, timeout=pace.timeout)
    if pace.scheduler is None:
        player = BatchPlayer(plan, scripts, tally, keeps_rows)
        threads = Threads(player, pace.workers, pace.timeout)
        can_share = can_start_processes() and all(can_travel(scripts[key]) for key in plan.scripts)
        if threads.workers == pace.workers or not can_share:
            return threads
        return Processes(threads, order(player.contestants.settled_plan()), pace.workers)
    from tacosim.runs.backends.cluster import Cluster

    if plan.functions():
        raise InputError(f"The function {plan.functions()[0]} has no file to send to Dask. Save it as a script.")
    return Cluster(pace.scheduler, order(plan))


def play_plan(
    plan: Plan,
    scripts: Mapping[str, Script],
    pace: Pace,
    tally: Tally,
    is_precise: Callable[[Plan, Progress], bool] = lambda plan, progress: False,
    store: "Store | None" = None,
    doing: str = "Playing",
) -> tuple[Progress, int]:
    """The progress made, and the number of the signal that cut it short, or 0."""
    progress = replace(store.progress, complete=False) if store else Progress()
    backend = _backend(plan, scripts, pace, tally, keeps_rows=store is not None)
    began = time.perf_counter() - progress.seconds
    with (
        signals_deferred() as signals,
        contextlib.closing(backend),
        progress_bar(doing, plan.games, pace.progress and bool(doing)) as show,
    ):
        try:
            precise = _stops_here(plan, progress, is_precise)
            for batch in batches_in_order(plan, backend, progress.games, 0 if precise else plan.games):
                if batch:
                    progress = progress.plus(batch.stop, batch.sums, time.perf_counter() - began)
                    if store:
                        store.add(batch.rows, progress)
                    show(progress.games)
                    precise = _stops_here(plan, progress, is_precise)
                if precise or signals:
                    break
            progress = replace(progress, complete=precise or progress.games == plan.games)
        finally:
            if store and not store.failed:
                store.save(progress)
    return progress, signals[0] if signals else 0


def _stops_here(plan: Plan, progress: Progress, is_precise: Callable[[Plan, Progress], bool]) -> bool:
    at_checkpoint = plan.precision is not None and next_checkpoint(progress.games - 1) == progress.games
    return at_checkpoint and is_precise(plan, progress)


def no_sums(plan: Plan, batch: list[Rows]) -> Sums:
    return {}


def played_again(
    plan: Plan, scripts: Mapping[str, Script], pace: Pace, start: int, stop: int, tally: Tally = no_sums
) -> Iterator[Batch]:
    """A range of games with their rows, from this machine."""
    here = copy.copy(pace)
    here.scheduler = None
    with contextlib.closing(_backend(plan, scripts, here, tally, keeps_rows=True)) as backend:
        yield from filter(None, batches_in_order(plan, backend, start, stop))
