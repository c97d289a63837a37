"""Time and memory at the usual size and at ten times that, for trainings, new cards, a user's game and the server."""

import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import COMMAND, SEEDS, peak_of, print_table, say

EXAMPLES = Path(__file__).parent.parent / "examples"
Cost = tuple[float, float]  # seconds, and the peak of memory in MB


def command(line: str, size: int) -> Cost:
    words = [word.format(size=size, examples=EXAMPLES) for word in line.split()]
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        peak = peak_of(subprocess.Popen([*COMMAND, *words, "--seed", str(next(SEEDS))], cwd=folder, text=True, **quiet))
    return time.perf_counter() - began, peak


def play_through(address: str) -> None:
    """One game in which the person always makes the first move on offer."""
    page = urllib.request.urlopen(f"{address.rstrip('/')}/play", data=b"")
    while "Replay it" not in (text := page.read().decode()):
        revision = re.search(r'name="revision" value="(\d+)"', text)[1]
        page = urllib.request.urlopen(page.url, data=f"move=0&revision={revision}".encode())


def serve(games: int) -> Cost:
    with tempfile.TemporaryDirectory() as saves:
        words = ["serve", "burrito", "--port", "0", "--no-browser", "--seed", "1", "--saves", saves]
        server = subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, text=True)
        try:
            address, began = server.stdout.readline().strip(), time.perf_counter()
            for _ in range(games):
                play_through(address)
            seconds = time.perf_counter() - began
        finally:
            server.terminate()
        return seconds, peak_of(server, 128 + signal.SIGTERM)


# Each with its title and its usual number of games.
CASES: list[tuple[str, Callable[[int], Cost], int]] = [
    ("`train`, at three seats", partial(command, "train burrito --players 3 --games {size} --test-games 1"), 30_000),
    (
        "`--adapt` with five trainings, at three seats",
        partial(command, "run burrito master --players 3 --variant secret --games 5 --adapt {size}"),
        10_000,
    ),
    (
        "`casual` with all of Fiesta",
        partial(command, "run burrito casual --rules {examples}/fiesta.toml --games {size}"),
        100_000,
    ),
    (
        "`random` in `crazy_eights.py`",
        partial(command, "run {examples}/games/crazy_eights.py random --games {size}"),
        500_000,
    ),
    ("Whole games through one `serve`", serve, 20),
]


def row(title: str, measure: Callable[[int], Cost], games: int) -> tuple[str, ...]:
    say(title)
    measure(1)  # which compiles it
    (seconds, peak), (longer, later_peak) = measure(games), measure(10 * games)
    return title, f"{games:,}", f"{seconds:.1f}", f"{longer / seconds:.1f}x", f"{peak:.0f}", f"{later_peak / peak:.2f}x"


if __name__ == "__main__":
    headers = "Job", "Games", "Seconds", "With ten times the games", "Peak memory (MB)", "With ten times the games"
    print_table(headers, (row(*case) for case in CASES))
