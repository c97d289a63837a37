"""Games and decisions per second on one core, beside the C limit and other simulators; and start-up times."""

import itertools
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
from measuring import interleaved, print_machine, print_table, ratios, seconds, shell_seconds, spread

import tacosim

REPEATS = 61
GAMES = 100_000
USER_SCRIPT = Path(__file__).with_name("user_script.py")
LIMIT, SPIEL, UNO = "burrito_limit.c", "OpenSpiel crazy_eights(players=4)", "RLCard Uno"


def our_speed(game: str, strategy: str, games: int, workers: int = 1) -> float:
    """The whole call, as a user makes it: loading the script, playing, and the statistics."""
    return games / seconds(lambda: tacosim.run(game, strategy, games=games, workers=workers, seed=1, progress=False))


def tracked_run(game: str, strategy: str, games: int) -> tacosim.Result:
    """A sweep of one point. It tracks what `run` does not: decisions, lead changes and so on."""
    point = {"players": [4 if game == "burrito" else 2]}
    return tacosim.sweep(game, point, strategy=strategy, games=games, workers=1, seed=1, progress=False)


def throughput(scratch: Path) -> None:
    program = peers.build_limit(scratch)
    starter = str(tacosim.new("tacocat", scratch / "starter.py"))
    cases: dict[str, Callable[[], float]] = {LIMIT: lambda: peers.limit(program, GAMES)[0]}
    decisions = {LIMIT: peers.limit(program, GAMES)[1], SPIEL: peers.open_spiel_decisions(2000)}
    for game, script in (("burrito", str(USER_SCRIPT)), ("tacocat", starter)):
        for strategy in ("random", "greedy", "expert", script):
            name = f"{game} {Path(strategy).name}"
            size = GAMES if strategy in ("random", "greedy") else GAMES // 3
            cases[name] = lambda game=game, strategy=strategy, size=size: our_speed(game, strategy, size)
            decisions[name] = tracked_run(game, strategy, 5000).games.filter(like="decisions").sum(axis=1).mean()
    cases[SPIEL] = lambda: 3000 / seconds(lambda: peers.open_spiel(3000))
    decisions[UNO] = peers.uno(300)
    cases[UNO] = lambda: 100 / seconds(lambda: peers.uno(100))
    others = {
        "one": lambda: our_speed("burrito", "random", 4 * GAMES),
        "two": lambda: our_speed("burrito", "random", 8 * GAMES, workers=2),
        "tracked": lambda: 4 * GAMES / seconds(lambda: tracked_run("burrito", "random", 4 * GAMES)),
    }
    speeds = interleaved(cases | others, REPEATS)
    print_table(
        ("On one core", "Games per second", "Decisions a game", "Million decisions per second"),
        (
            (name, spread(speeds[name], ",.0f"), f"{each:.0f}", f"{statistics.median(speeds[name]) * each / 1e6:.2f}")
            for name, each in ((name, decisions[name]) for name in cases)
        ),
    )

    def ratio(top: str, bottom: str, per_decision: bool = False) -> str:
        return spread(ratios(speeds[top], speeds[bottom], decisions[top] / decisions[bottom] if per_decision else 1))

    print_table(
        ("Ratio, within each round", "Measured", "Target"),
        [
            ("Four-player random play against the C limit", ratio("burrito random", LIMIT), "0.6"),
            ("Decisions per second against OpenSpiel", ratio("burrito random", SPIEL, True), "8"),
            ("`greedy` against random play", ratio("burrito greedy", "burrito random"), "0.5"),
            (
                "Tacocat's decisions per second against Burrito's",
                ratio("tacocat random", "burrito random", True),
                "0.7",
            ),
            ("Two workers against one", ratio("two", "one"), "1.8"),
            ("Tracking balance against a plain run", ratio("tracked", "one"), ""),
        ],
    )


def start_up(scratch: Path) -> None:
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
    print_table(("From the shell", "Seconds"), ((name, spread(each)) for name, each in interleaved(cases, 5).items()))


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        throughput(Path(folder))
        start_up(Path(folder))
