"""Long work: threads that may never end, holding back Ctrl-C, and the progress bar."""

import contextlib
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from rich.console import Console

# Threads for work that may never end.

POLL_SECONDS = 0.05


class DaemonPool:
    """Threads that, unlike a ThreadPoolExecutor's, let the process end while one is stuck."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []

    def _work(self) -> None:
        while task := self._tasks.get():
            future, function, arguments = task
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)
            del task, future, function, arguments

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if len(self._threads) < self._size:
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()
        future: Future[Any] = Future()
        self._tasks.put((future, function, arguments))
        return future

    def close(self) -> None:
        for _ in self._threads:
            self._tasks.put(None)
        deadline = time.monotonic() + 4 * POLL_SECONDS
        while self._threads:
            self._threads.pop().join(max(0, deadline - time.monotonic()))


# Holding Ctrl-C and SIGTERM back until it is safe to stop.


@contextlib.contextmanager
def signals_deferred() -> Iterator[list[int]]:
    """Yields a list that collects their numbers. Acting on them is up to the caller."""
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda got, frame: received.append(got)) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


# The progress bar.


@contextlib.contextmanager
def progress_bar(label: str, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the amount done."""
    if not shown:
        yield lambda done: None
        return
    from rich import progress

    columns = (progress.TextColumn(label), progress.BarColumn(), progress.TaskProgressColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, progress.TimeRemainingColumn(), console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)
