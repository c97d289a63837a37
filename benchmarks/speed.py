"""Speed on one core, beside the C limit and other simulators; and start-up times. It takes a few minutes."""

import concurrent.futures
import itertools
import math
import multiprocessing
import shutil
import statistics
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import peers
from measuring import interleaved, print_machine, print_table, ratios, say, seconds, shell_seconds, spread

import tacosim

PROCESSES, ROUNDS, WARM_UP_SHARE = 5, 3, 0.05
HERE = Path(__file__).parent
USER_SCRIPT, EVERYDAY = HERE / "user_script.py", sorted((HERE / "everyday").glob("*.py"))
LIMIT, SPIEL, UNO = "burrito_limit.c", "OpenSpiel crazy_eights(players=4)", "RLCard Uno"
# About a quarter of a second each.
SIZES = {"random": 60_000, "greedy": 30_000, "casual": 15_000, "expert": 15_000, "master": 4_000}
FIESTA = HERE.parent / "examples" / "fiesta.toml"
INTERPRETED = "\nSEEN = []\nplain = rate\ndef rate(view, move):\n    SEEN.clear()\n    return plain(view, move)\n"


def tracked_run(game: str, strategy: str, games: int, **options: Any) -> tacosim.Result:
    """A sweep of one point. It tracks what `run` does not: decisions, lead changes and so on."""
    point = {"players": [4 if game == "burrito" else 2]}
    return tacosim.sweep(game, point, strategy=strategy, games=games, workers=1, seed=1, progress=False, **options)


def decisions_a_game(game: str, strategy: str, **options: Any) -> float:
    return tracked_run(game, strategy, 2000, **options).games.filter(like="decisions").sum(axis=1).mean()


def cases(scratch: Path, share: float = 1) -> dict[str, Callable[[], float]]:
    """Each gives games per second, over this share of its games."""

    def timed(games: int, play: Callable[[int], object]) -> Callable[[], float]:
        games = math.ceil(share * games)
        return lambda: games / seconds(lambda: play(games))

    def ours(game: str, strategy: Any, games: int, workers: int = 1, **options: Any) -> Callable[[], float]:
        """The whole call, as a user makes it: loading the script, playing, and the statistics."""
        run = partial(tacosim.run, game, strategy, workers=workers, seed=1, progress=False, **options)
        return timed(games, lambda count: run(games=count))

    many = 3 * SIZES["random"]
    return {
        LIMIT: lambda: peers.limit(scratch / "burrito_limit", 100_000)[0],
        **{
            f"{game} {strategy}": ours(game, strategy, games)
            for game in ("burrito", "tacocat")
            for strategy, games in SIZES.items()
        },
        SPIEL: timed(3000, peers.open_spiel),
        UNO: timed(50, peers.uno),
        "one": ours("burrito", "random", many),
        "two": ours("burrito", "random", 2 * many, 2),
        "tracked": timed(many, partial(tracked_run, "burrito", "random")),
        "one master": ours("burrito", "master", 8_000),
        "two masters": ours("burrito", "master", 16_000, 2),
        "fiesta": ours("burrito", "random", SIZES["random"], rules=FIESTA),
        "events": timed(4000, lambda count: tacosim.events("burrito", "greedy", seed=1, game_ids=range(count))),
        "two greedy": ours("burrito", "greedy", 60_000, 2),
        "interpreted": ours("burrito", scratch / "interpreted.py", 300),
        **{path.name: ours("burrito", path, 10_000) for path in EVERYDAY},
    }


def rounds(scratch: Path) -> dict[str, list[float]]:
    warnings.simplefilter("ignore")
    interleaved(cases(scratch, WARM_UP_SHARE), 1)
    return interleaved(cases(scratch), ROUNDS)


def throughput(scratch: Path) -> None:
    """Speed is measured in several processes, since each has luck of its own in where its memory lands."""
    program, speeds = peers.build_limit(scratch), dict[str, list[float]]()
    (scratch / "interpreted.py").write_text((HERE / "everyday" / "global_dict.py").read_text() + INTERPRETED)
    for number in range(PROCESSES):
        say(f"Process {number + 1} of {PROCESSES}")
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            for name, found in process.submit(rounds, scratch).result().items():
                speeds.setdefault(name, []).extend(found)
    decisions = {LIMIT: peers.limit(program, 10_000)[1]}
    decisions |= {f"{game} {each}": decisions_a_game(game, each) for game in ("burrito", "tacocat") for each in SIZES}
    decisions |= {SPIEL: peers.open_spiel_decisions(1000), UNO: peers.uno(200)}
    print_table(
        ("On one core", "Games per second", "Decisions a game", "Million decisions per second"),
        (
            (name, spread(speeds[name], ",.0f"), f"{each:.0f}", f"{statistics.median(speeds[name]) * each / 1e6:.2f}")
            for name, each in decisions.items()
        ),
    )
    decisions["fiesta"] = decisions_a_game("burrito", "random", rules=FIESTA)

    def ratio(top: str, bottom: str, per_decision: bool = False) -> str:
        factor = decisions[top] / decisions[bottom] if per_decision else 1
        return spread(ratios(speeds[top], speeds[bottom], factor), ".3g")

    print_table(
        ("Ratio, within each round", "Measured"),
        [
            *(
                (f"`{name}` against the C limit", ratio(f"burrito {name}", LIMIT))
                for name in ("random", "expert", "master")
            ),
            ("`master` against `expert`", ratio("burrito master", "burrito expert")),
            ("The same in Tacocat", ratio("tacocat master", "tacocat expert")),
            ("Decisions per second against OpenSpiel", ratio("burrito random", SPIEL, True)),
            ("Decisions per second, all of Fiesta against classic", ratio("fiesta", "burrito random", True)),
            ("Two workers against one", ratio("two", "one")),
            ("The same with `master`", ratio("two masters", "one master")),
            ("Tracking balance against a plain run", ratio("tracked", "one")),
            ("`events` against a plain run of `greedy`, both on two cores", ratio("events", "two greedy")),
            *((f"`everyday/{path.name}` against `greedy`", ratio(path.name, "burrito greedy")) for path in EVERYDAY),
            ("An interpreted script against `greedy`", ratio("interpreted", "burrito greedy")),
        ],
    )


def start_up(scratch: Path) -> None:
    say("Start-up times")
    cache, edits = scratch / "cache", itertools.count(1)
    starter = tacosim.new("burrito", scratch / "on_expert.py")

    def run(*lineup: Any) -> float:
        return shell_seconds("run", "burrito", *lineup, "random", "--games", 1000, TACOSIM_CACHE=str(cache))

    def first_ever() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return run("greedy")

    def edited(script: Path) -> float:
        path = scratch / "edited.py"
        path.write_text(script.read_text().replace("-> float:\n", f"-> float:\n    _ = {next(edits)}\n"))
        return run(path) - run(path)

    cases = {
        "First run ever, compiling included": first_ever,
        "Warm run of 1,000 games": lambda: run("greedy"),
        "`--help`": lambda: shell_seconds("--help"),
        "Extra time for the first run of an edited script": lambda: edited(USER_SCRIPT),
        "The same, if it builds on `expert`": lambda: edited(starter),
    }
    print_table(("From the shell", "Seconds"), ((name, spread(each)) for name, each in interleaved(cases, 2).items()))


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        throughput(Path(folder))
        start_up(Path(folder))
