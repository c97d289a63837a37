"""`check`: a script under every variant and at every table size."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

from tacosim.errors import ScriptError, StuckScript
from tacosim.houserules.resolve import resolve_rules
from tacosim.render.findings import Findings, Table
from tacosim.runs.batches import BatchPlayer
from tacosim.runs.driver import batches_in_order
from tacosim.runs.plan import Plan
from tacosim.runs.seating import view_type
from tacosim.runs.threads import Threads
from tacosim.scripting.player import Player
from tacosim.scripting.strategy import StrategySpec, load_strategies, script_games
from tacosim.studies.common import catalogue
from tacosim.studies.common.request import Request
from tacosim.studies.common.result import Summary

SECONDS_PER_TRY = 0.2
FAULTS_SHOWN = 3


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
    player = Player(tested.script, view_type(game, request.rules, tested.script))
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
