"""Time to an answer, beside an earlier release in the same run. Name a case to run only it.

`make bench-release` installs that release in build/release.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measuring import SEEDS, interleaved, print_machine, print_table, ratios, say, seconds, spread

BUILD = Path(__file__).parent.parent / "build"
OURS, RELEASED = Path(sys.executable), BUILD / "release" / "bin" / "python"
FEW_GAMES, MANY_GAMES = 5_000, 45_000
PLAY = """
import sys, time, tacosim
options = {"workers": 1, "seed": 1, "progress": False}
tacosim.run("burrito", sys.argv[1], games=100, **options)
began = time.perf_counter()
tacosim.run("burrito", sys.argv[1], games=int(sys.argv[2]), **options)
print(time.perf_counter() - began)
"""


def call(python: Path, cache: Path, *words: str) -> str:
    environment = os.environ | {"TACOSIM_CACHE": str(cache)}
    return subprocess.run([python, *words], check=True, capture_output=True, env=environment, text=True).stdout


def command(python: Path, cache: Path, line: str) -> float:
    """The release has only one training, and no option for it."""
    one_training = ["--trainings", "1"] if python == OURS and ("--levels" in line or "--adapt" in line) else []
    words = [*line.split(), *one_training, "--seed", str(next(SEEDS))]
    return seconds(partial(call, python, cache, "-m", "tacosim", *words))


def value(python: Path, cache: Path) -> float:
    return command(python, cache, "value burrito --card all --levels --precision 0.3%")


def adapt(python: Path, cache: Path) -> float:
    """The difference between two lengths leaves out the time to start."""
    few, many = (
        command(python, cache, f"run burrito master --players 3 --variant secret --games 1 --adapt {games}")
        for games in (FEW_GAMES, MANY_GAMES)
    )
    return (many - few) / (MANY_GAMES - FEW_GAMES) * 10_000


def first_run(python: Path, _cache: Path, lineup: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return command(python, Path(empty), f"run burrito {lineup} --games 1000")


def play(python: Path, cache: Path, strategy: str, games: int) -> float:
    return float(call(python, cache, "-c", PLAY, strategy, str(games)))


# Each with its name, its title and its rounds.
CASES: list[tuple[str, str, Callable[[Path, Path], float], int]] = [
    ("value", "`value --card all --levels` to ±0.3 points, with one training", value, 2),
    ("adapt", "Each 10,000 games of `--adapt`, at three seats", adapt, 3),
    ("first", "First run ever, of `greedy` against `random`", partial(first_run, lineup="greedy random"), 5),
    ("first", "First run ever, of `master` against `casual`", partial(first_run, lineup="master casual"), 5),
    ("random", "100,000 games of `random`, on one core", partial(play, strategy="random", games=100_000), 15),
    ("casual", "30,000 games of `casual`, on one core", partial(play, strategy="casual", games=30_000), 15),
    ("expert", "20,000 games of `expert`, on one core", partial(play, strategy="expert", games=20_000), 15),
    ("master", "4,000 games of `master`, on one core", partial(play, strategy="master", games=4000), 15),
]


def rows(cache: Path) -> Iterator[tuple[str, ...]]:
    for python in (OURS, RELEASED):
        command(python, cache, "run burrito master casual random --games 1 --adapt 100")
    for name, title, measure, rounds in CASES:
        if name in sys.argv or len(sys.argv) == 1:
            say(title)
            cases = {"now": partial(measure, OURS, cache), "then": partial(measure, RELEASED, cache)}
            now, then = interleaved(cases, rounds).values()
            yield title, spread(now, ".3g"), spread(then, ".3g"), spread(ratios(now, then))


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Seconds", "Now", "The release", "Ratio"), rows(Path(folder)))
