"""Stopping a compilation, at Ctrl-C or when its time is up."""

import contextlib
import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from tacosim.compiler import optimiser
from tacosim.errors import TacosimError
from tacosim.signals import signals_deferred

TICK_SECONDS, UNWINDING_SECONDS = 0.05, 1
# Raised inside one of these, an exception would be lost, or would leave numba half set up.
DELICATE = ("llvmlite.binding", "importlib", "__del__", "__enter__", "__exit__", "refresh")
SUPERVISOR: "ContextVar[Supervisor]" = ContextVar("supervisor")


class TooSlow(TacosimError):
    """A compilation ran out of time."""


class _Stop(BaseException):
    """numba would take an ordinary exception for a fault in the code that it compiles."""


class Supervisor:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._began, self._used = seconds, time.monotonic(), time.process_time()
        self._thread, self._done = threading.get_ident(), threading.Event()

    def _seconds_left(self) -> float:
        """Other threads add to the processor's time, and other processes to the clock's, so the smaller counts."""
        return self._seconds - min(time.monotonic() - self._began, time.process_time() - self._used)

    def _watch(self, work: Callable[[], Any], signals: list[int]) -> None:
        while not self._done.wait(TICK_SECONDS):
            if signals or self._seconds_left() < 0:
                frames = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[self._thread])]
                codes = [frame.f_code for frame in frames]
                inner = frames[: codes.index(work.__code__)] if work.__code__ in codes else []
                places = " ".join(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" for frame in inner)
                if inner and not any(word in places for word in DELICATE):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(_Stop))
                    self._done.wait(UNWINDING_SECONDS)

    def run(self, work: Callable[[], Any]) -> Any:
        """The optimiser starts now, so that it is ready when it is needed."""
        command, pipe = [sys.executable, "-P", "-S", optimiser.__file__], subprocess.PIPE
        # It finds the packages that this process has found, and runs no start-up code, which could print.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        with signals_deferred() as signals, contextlib.suppress(_Stop):
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, env=environment
            ) as process:
                self._optimiser: Any = process
                SUPERVISOR.set(self)
                threading.Thread(target=self._watch, args=[work, signals], daemon=True).start()
                try:
                    result = work()
                except Exception:
                    if not signals:
                        raise
                finally:
                    self._done.set()
                    process.kill()
            if not signals:
                return result
        if signals:
            signal.raise_signal(signals[0])
            raise KeyboardInterrupt  # the signal's own handler may only have noted it
        raise TooSlow(f"Compiling took over {self._seconds:.0f} s.")

    def optimised(self, bitcode: bytes, machine_options: dict[str, Any]) -> bytes:
        pickle.dump((bitcode, machine_options, self._seconds_left()), self._optimiser.stdin)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                result, complaint = self._optimiser.communicate(timeout=TICK_SECONDS)
                break
        if self._optimiser.returncode == optimiser.OUT_OF_TIME:
            raise _Stop
        if self._optimiser.returncode:
            raise TacosimError(f"LLVM's optimiser failed: {complaint.decode(errors='replace')[-300:]}")
        return result
