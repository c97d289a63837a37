"""Long runs: memory, the cost of --out, Dask beside threads, a full comparison, and how soon Ctrl-C acts."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from distributed import Client, LocalCluster
from measuring import COMMAND, interleaved, print_table, ratios, seconds, shell_seconds, spread

import tacosim

RUN = ["run", "burrito", "random", "--seed", "1"]
# Memory depends on the number of games, not on their length, and short ones fill the store's queue faster.
SHORT_GAMES = ["--set", "hand_size=1", "--set", "empty_hand_ends=at-once"]


def peak_megabytes(games: str, out: Path | None) -> str:
    process = subprocess.Popen(
        [*COMMAND, *RUN, *SHORT_GAMES, "--games", games, *(["--out", str(out)] if out else [])],
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    if out:
        shutil.rmtree(out)
    return f"{usage.ru_maxrss / 1024:.0f}"


def play(games: int, **options: object) -> float:
    return seconds(lambda: tacosim.run("burrito", "random", games=games, seed=1, progress=False, **options))


def cost_of_storing(out: Path) -> str:
    def stored() -> float:
        shutil.rmtree(out, ignore_errors=True)
        return play(3_000_000, out=out)

    times = interleaved({"plain": lambda: play(3_000_000), "stored": stored}, 5)
    shutil.rmtree(out)
    return spread(ratios(times["stored"], times["plain"]))


def dask_against_threads() -> str:
    games = int(60 * 2_000_000 / play(2_000_000))
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=os.cpu_count(), threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        on_dask = play(games, scheduler=client)
    return f"{play(games) / on_dask:.2f}"


def seconds_to_stop(out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*COMMAND, *RUN, "--games", "1b", "--out", str(out)], **quiet)
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    return seconds(process.wait)


def main(out: Path) -> None:
    shell_seconds("compare", "burrito", "--games", 1)
    print_table(
        ("Games", "Peak memory (MB)", "With `--out`"),
        ((games, peak_megabytes(games, None), peak_megabytes(games, out)) for games in ("1m", "10m", "100m")),
    )
    measures = {
        "Time with `--out` against without (target under 1.25)": lambda: cost_of_storing(out),
        "Speed of Dask against threads, over a minute (0.8)": dask_against_threads,
        "Seconds to compare all seven variants at 100,000 games an arm (120)": lambda: round(
            shell_seconds("compare", "burrito", "--games", "100k")
        ),
        "Seconds from Ctrl-C to exit (1)": lambda: spread([seconds_to_stop(out) for _ in range(5)]),
    }
    print_table(("On all cores", "Measured"), ((name, measure()) for name, measure in measures.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "out"))
