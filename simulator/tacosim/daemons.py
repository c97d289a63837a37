"""Threads for work that may never end."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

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
