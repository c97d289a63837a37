"""Long runs: memory, the cost of --out, Dask beside threads, whole studies, and how soon Ctrl-C acts."""

import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from distributed import Client, LocalCluster
from measuring import COMMAND, interleaved, peak_of, print_table, ratios, seconds, shell_seconds, spread

import tacosim

RUN = ["run", "burrito", "random", "--seed", "1"]
# Memory depends on the number of games, not on their length, and short ones fill the store's queue faster.
SHORT_GAMES = ["--set", "hand_size=1", "--set", "empty_hand_ends=at-once"]
TAME_ENVY = (
    "design burrito deck.order_envy=0..3 last_card_blockable=true,false order_envy=meal not_as_last_card=[order_envy] "
    "--players 3 --goal last_play_turns<0.3 --trainings 1 --seed 1"
)
EVENTS = "tacosim.events('burrito', 'greedy', seed=1, game_ids=range(50_000))"


def peak_megabytes(games: str, out: Path | None) -> str:
    process = subprocess.Popen(
        [*COMMAND, *RUN, *SHORT_GAMES, "--games", games, *(["--out", str(out)] if out else [])],
        stdout=subprocess.DEVNULL,
    )
    peak = peak_of(process)
    if out:
        shutil.rmtree(out)
    return f"{peak:.0f}"


def memory_of(frame: str) -> str:
    """Memory is measured in a new process, whose own 200 MB or so count too."""
    code = f"import resource, tacosim; print({frame}.memory_usage().sum(), resource.getrusage(0).ru_maxrss * 1024)"
    size, peak = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    return f"{peak / 1e6:,.0f} MB, for a frame of {size / 1e6:,.0f} MB"


def memory_of_rows(name: str, out: Path) -> str:
    shell_seconds(*RUN, "--games", "10m", "--out", out)
    return memory_of(f"tacosim.load({str(out)!r}).{name}")


def play(games: int, **options: object) -> float:
    return seconds(lambda: tacosim.run("burrito", "random", games=games, seed=1, progress=False, **options))


def cost_of_storing(out: Path) -> str:
    def stored() -> float:
        shutil.rmtree(out, ignore_errors=True)
        return play(3_000_000, out=out)

    stored()  # Warms up.
    times = interleaved({"plain": lambda: play(3_000_000), "stored": stored}, 5)
    shutil.rmtree(out)
    return spread(ratios(times["stored"], times["plain"]))


def dask_against_threads() -> str:
    games = int(20 * 2_000_000 / play(2_000_000))
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=os.cpu_count(), threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        on_dask = play(games, scheduler=client)
    return f"{play(games) / on_dask:.2f}"


def training_speed(out: Path) -> str:
    """Training is timed by processor time, at three seats."""

    def per_second(strategy: str, work: Callable[[], object], games: int) -> float:
        rows = tacosim.sweep("burrito", "players=3", strategy=strategy, games=2000).games
        began = time.process_time()
        work()
        return rows.filter(like="decisions").sum(axis=1).mean() * games / (time.process_time() - began)

    options = {"players": 3, "workers": 1, "progress": False}
    train = functools.partial(
        tacosim.train, "burrito", games=100_000, test_games=1, save=out.with_suffix(".npz"), **options
    )
    play = functools.partial(tacosim.run, "burrito", "expert", games=200_000, **options)
    return f"{per_second('master', train, 100_000) / per_second('expert', play, 200_000):.3f}"


def seconds_to_stop(out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*COMMAND, *RUN, "--games", "1b", "--out", str(out)], **quiet)
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    return seconds(process.wait)


def main(out: Path) -> None:
    print_table(
        ("Games", "Peak memory (MB)", "With `--out`"),
        ((games, peak_megabytes(games, None), peak_megabytes(games, out)) for games in ("1m", "10m")),
    )
    measures = {
        "Time with `--out` against without": lambda: cost_of_storing(out),
        "Speed of Dask against threads": dask_against_threads,
        "Seconds for `design` to tame the last-card Order Envy, with one training": lambda: round(
            shell_seconds(*TAME_ENVY.split(), TACOSIM_CACHE=str(out.with_name("cache")))
        ),
        "Peak memory of `events` for 50,000 games of four `greedy`": lambda: memory_of(EVENTS),
        **{
            f"Peak memory of `.{name}` of ten million stored games": functools.partial(memory_of_rows, name, out)
            for name in ("games", "seats")
        },
        "Decisions trained per second and core, against `expert`'s played": lambda: training_speed(out),
        "Seconds from Ctrl-C to exit": lambda: spread([seconds_to_stop(out) for _ in range(5)]),
    }
    print_table(("On all cores", "Measured"), ((name, measure()) for name, measure in measures.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "out"))
