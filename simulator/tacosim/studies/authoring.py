"""`new`, `check`, `list` and `rules`: help for people who write scripts and house rules."""

import contextlib
import inspect
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tacosim.analysis import catalogue
from tacosim.analysis.findings import Findings, Table
from tacosim.core.houserules import RulesSources, as_assignment, resolve_rules, rules_as_toml
from tacosim.errors import InputError, ScriptError, StuckScript
from tacosim.games import GAMES, find_game
from tacosim.runs.batches import BatchPlayer
from tacosim.runs.driver import batches_in_order
from tacosim.runs.plan import Plan
from tacosim.runs.threads import Threads
from tacosim.scripting.player import Player
from tacosim.scripting.script import built_in_files, load_built_in
from tacosim.scripting.strategy import StrategySpec, load_strategies, script_games
from tacosim.studies.options import Request
from tacosim.studies.result import Summary

SECONDS_PER_TRY = 0.2
FAULTS_SHOWN = 3


def new(game: str, file: str | os.PathLike[str]) -> Path:
    """Write a commented script to start from. An existing file is never overwritten."""
    starter = built_in_files(find_game(game))["expert"].with_name("_starter.py")
    path = Path(file).expanduser()
    if path.suffix != ".py":
        raise InputError(f"A script's name ends in .py. Try {path}.py.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as script:
            script.write(starter.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None
    return path


def _try(request: Request, plan: Plan) -> tuple[int, float]:
    """Games and seconds on one core. A slow script stops early."""
    games, seconds = 0, 0.0
    threads = Threads(BatchPlayer(plan, request.scripts, catalogue.tally, False), 1, request.pace.timeout)
    with contextlib.closing(threads):
        for batch in filter(None, batches_in_order(plan, threads, 0, plan.games)):
            games, seconds = batch.stop, seconds + batch.seconds
            if seconds > SECONDS_PER_TRY:
                break
    return games, seconds


def _tries(request: Request, script: StrategySpec) -> Iterator[dict[str, Any]]:
    game = request.game
    tested, opponent = load_strategies(game, [script, "random"])
    player = Player(game, tested.script)
    for variant in game.variants:
        for players in game.seats:
            lineup = [tested, opponent] * players
            arm = request.arm(variant, lineup[:players], players, resolve_rules(game, variant))
            row = {"game": game.name, "variant": variant, "players": players, "compiled": player.entry is not None}
            try:
                with warnings.catch_warnings(action="ignore"):
                    games, seconds = _try(request, request.plan("run", [arm]))
            except StuckScript:
                raise
            except ScriptError as error:
                yield row | {"games": 0, "games_per_second": None, "fault": str(error)}
            else:
                yield row | {"games": games, "games_per_second": games / seconds, "fault": None}


def check(
    script: StrategySpec,
    *,
    game: str | None = None,
    games: int | str = 1000,
    seed: int = 0,
    timeout: float | None = None,
) -> Summary:
    """Try a script in every other seat, beside `random`, under every variant and at every table size."""
    options = {"games": games, "seed": seed, "timeout": timeout}
    rows = [
        row for name in ([game] if game else script_games(script)) for row in _tries(Request(name, options), script)
    ]
    table = Table(
        "tries", "On one core, over all table sizes", ("Game", "Variant", "Games", "Games/s", "Faults"), 2, rows
    )
    for name, variant in dict.fromkeys((row["game"], row["variant"]) for row in rows):
        tries = [row for row in rows if (row["game"], row["variant"]) == (name, variant)]
        played = sum(row["games"] for row in tries)
        seconds = sum(row["games"] / row["games_per_second"] for row in tries if row["games"])
        speed = f"{played / seconds:,.0f}" if played else ""
        table.cells.append([name, variant, f"{played:,}", speed, str(sum(bool(row["fault"]) for row in tries))])
    faults = [row["fault"] for row in rows if row["fault"]]
    how = "compiled" if all(row["compiled"] for row in rows) else "did not compile, and ran in the interpreter"
    verdict = f"It failed in {len(faults)} of {len(rows)} tries" if faults else f"It passed all {len(rows)} tries"
    return Summary(
        Findings("A script checked", [table], [f"The script {how}. {verdict}."], notes=faults[:FAULTS_SHOWN])
    )


def list_choices(game: str | None = None) -> Summary:
    """The games, with their variants and built-in strategies."""
    table = Table("choices", "", ("Name", "Kind", "What it is"), text_columns=3)
    for found in map(find_game, [game] if game else GAMES):
        seats = " to ".join(map(str, sorted({found.seats[0], found.seats[-1]})))
        entries = [(found.name, "game", f"{found.title}, for {seats} players")]
        for name, settings in found.variants.items():
            about = ", ".join(as_assignment(key, value) for key, value in settings.items())
            entries.append((name, "variant", about or "the defaults"))
        for name in built_in_files(found):
            script = load_built_in(found, name)
            idea = inspect.cleandoc(script.function.__globals__["__doc__"]).split("\n")[0]
            entries.append(
                (name, "strategy", idea + f" Parameters: {', '.join(script.defaults)}." * bool(script.defaults))
            )
        for name, kind, about in entries:
            row = {"game": found.name, "kind": kind, "name": name, "about": about}
            table.add(row, name if kind == "game" else f"  {name}", kind, about)
    return Summary(Findings("Games, variants and strategies", [table], ["Variants combine with +, as in A+B."]))


def rules(game: str, *, variant: str | None = None, rules: RulesSources = None) -> str:
    """The rules in force, as the text of a commented rules file."""
    request = Request(game, {"variant": variant, "rules": rules})
    return rules_as_toml(request.game, request.rules)
