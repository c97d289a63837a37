"""What the benchmarks share: interleaved repeats, and Markdown tables."""

import itertools
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

COMMAND = [sys.executable, "-m", "tacosim"]
SEEDS = itertools.count(1)  # a seed that was used before would find its training in the cache


def say(progress: str) -> None:
    print(f"{progress}...", file=sys.stderr, flush=True)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def shell_seconds(*arguments: object, **env: str) -> float:
    words = [*COMMAND, *map(str, arguments)]
    return seconds(lambda: subprocess.run(words, check=True, capture_output=True, env=os.environ | env))


def peak_of(process: subprocess.Popen, exit_code: int = 0) -> float:
    """Wait for a process to end, and return the peak of its memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == exit_code
    return usage.ru_maxrss / 1024


def interleaved(cases: Mapping[str, Callable[[], float]], repeats: int) -> dict[str, list[float]]:
    """Each case once a round, so that a slow spell of the machine hits them all."""
    rounds = [{name: measure() for name, measure in cases.items()} for _ in range(repeats)]
    return {name: [each[name] for each in rounds] for name in cases}


def ratios(tops: Sequence[float], bottoms: Sequence[float], factor: float = 1) -> list[float]:
    return [factor * top / bottom for top, bottom in zip(tops, bottoms)]


def spread(values: Sequence[float], form: str = ".2f") -> str:
    """The median, with the quartiles."""
    lower, median, upper = statistics.quantiles(values, method="inclusive")
    return f"{median:{form}} ({lower:{form}} to {upper:{form}})"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_machine() -> None:
    import numba

    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, numba {numba.__version__}"
    )
