"""`check`: a script under every variant and at every table size."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

from tacosim.errors import ScriptError, StuckScript, TacosimWarning, warn
from tacosim.houserules.resolve import resolve_rules
from tacosim.render.findings import Findings, Table
from tacosim.runs.backends.batches import BatchPlayer
from tacosim.runs.backends.driver import batches_in_order
from tacosim.runs.backends.threads import Threads
from tacosim.runs.checks.vetting import cross_check
from tacosim.runs.plans.strategy import StrategySpec, load_strategies, script_games
from tacosim.runs.request import Request
from tacosim.studies import catalogue
from tacosim.studies.result import Summary

SECONDS_PER_TRY = 0.2
FAULTS_SHOWN = 3


def _try(request: Request, player: BatchPlayer) -> tuple[int, float]:
    """Games and seconds on one core. A slow script stops early. Game 0 is played again after the others."""
    games, seconds = 0, 0.0
    with contextlib.closing(Threads(player, 1, request.pace.timeout)) as threads:
        first = threads.wait_for(threads.submit(0, 1)).rows
        for batch in filter(None, batches_in_order(player.plan, threads, 0, player.plan.games)):
            games, seconds = batch.stop, seconds + batch.seconds
            if seconds > SECONDS_PER_TRY:
                break
        if threads.wait_for(threads.submit(0, 1)).rows != first:
            raise ScriptError(
                f"{player.plan.arms[0].lineup[0].label} played game 0 of seed {player.plan.seed} differently the "
                "second time. It depends on something that outlives a game, such as an iterator, a file or the clock. "
                "Keep a game's state in view.memory."
            )
    return games, seconds


def _tries(request: Request, script: StrategySpec) -> Iterator[dict[str, Any]]:
    game = request.game
    tested, opponent = load_strategies(game, [script, "random"])
    for variant in game.variants:
        for players in game.seats:
            lineup = [tested, opponent] * players
            arm = request.arm(variant, lineup[:players], players, resolve_rules(game, variant))
            batches = BatchPlayer(request.plan("run", [arm]), request.scripts, catalogue.tally, keeps_rows=True)
            player = batches.contestants.player(arm, arm.lineup[0])
            if player.entry:
                cross_check(batches.contestants, player, batches.plan.games, SECONDS_PER_TRY)
            row = {"game": game.name, "variant": variant, "players": players, "compiled": player.entry is not None}
            try:
                games, seconds = _try(request, batches)
            except StuckScript:
                raise
            except ScriptError as error:
                yield row | {"games": 0, "games_per_second": None, "fault": str(error), "difference": None}
            else:
                difference = player.difference or None
                yield row | {
                    "games": games,
                    "games_per_second": games / seconds,
                    "fault": None,
                    "difference": difference,
                }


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
    with warnings.catch_warnings(record=True, action="always", category=TacosimWarning) as caught:
        names = [game] if game else script_games(script)
        rows = [row for name in names for row in _tries(Request(name, options), script)]
    for message in dict.fromkeys(str(each.message) for each in caught or () if each.category is TacosimWarning):
        warn(message)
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
    differences = list(dict.fromkeys(row["difference"] for row in rows if row["difference"]))
    how = "did not do what Python does when compiled, so it is interpreted" if differences else how
    verdict = f"It failed in {len(faults)} of {len(rows)} tries" if faults else f"It passed all {len(rows)} tries"
    return Summary(
        Findings(
            "A script checked", [table], [f"The script {how}. {verdict}."], notes=[*faults, *differences][:FAULTS_SHOWN]
        )
    )
