"""`check`: a script under every variant and at every table size."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tacosim.engine.game import Game
from tacosim.errors import ScriptError, StuckScript, TacosimWarning, warn
from tacosim.games import GameName, code_of_game, is_game_file, open_game
from tacosim.houserules.resolve import is_playable, resolve_rules
from tacosim.options import StrategySpec
from tacosim.render.findings import Findings, Table
from tacosim.runs.batches import BatchPlayer, Threads, batches_in_order
from tacosim.runs.checks import cross_check
from tacosim.runs.execution import no_sums
from tacosim.runs.lineup import load_strategies, script_games
from tacosim.runs.request import Request
from tacosim.scripts.load import FORMS, run_file
from tacosim.studies.driver import Summary
from tacosim.training.jobs import TeachingRequest

SECONDS_PER_TRY, SECONDS_IN_PYTHON = 0.2, 2.0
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


def _own_game_in(script: StrategySpec) -> Game | None:
    """A game's file has PLAYERS or a turn, and a strategy's has `rate` or `choose`."""
    if not is_game_file(script):
        return None
    names = vars(run_file(Path(str(script)).expanduser())[0])
    return open_game(str(script)) if names.keys() & {"turn", "PLAYERS"} and not names.keys() & set(FORMS) else None


def _examined(game: Game, row: dict[str, Any], games: int) -> dict[str, Any]:
    """A try of a user's game, with what Python finds in it besides."""
    from tacosim.kit.trial import examine_game

    code = code_of_game(game)
    assert code
    fault, decisions = examine_game(code, resolve_rules(game, row["variant"]), row["players"], games, SECONDS_IN_PYTHON)
    found = {"compiled": code.entry is not None, "difference": code.difference or None, "decisions_examined": decisions}
    return row | found | {"fault": row["fault"] or fault or None}


def _tries(request: Request, script: StrategySpec) -> Iterator[dict[str, Any]]:
    game = request.game
    tested, opponent = load_strategies(game, [script, "random"])
    for variant in game.variants:
        for players in game.seats:
            if not is_playable(game, resolve_rules(game, variant), players):
                continue
            lineup = [tested, opponent] * players
            arm = request.arm(variant, lineup[:players], players, resolve_rules(game, variant))
            plan = request.plan([arm])  # what is checked is the script, so master need not learn the rules
            batches = BatchPlayer(plan, request.scripts, no_sums, keeps_rows=True)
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
    game: "GameName | None" = None,
    games: int | str = 1000,
    seed: int = 0,
    timeout: float | None = None,
) -> Summary:
    """Try a script in every other seat, beside `random`, under every variant and at every table size.

    A user's own game is tried with random moves.
    """
    options = {"games": games, "seed": seed, "timeout": timeout}
    with warnings.catch_warnings(record=True, action="always", category=TacosimWarning) as caught:
        if own := _own_game_in(script):
            request = TeachingRequest(own, options)
            rows = [_examined(own, row, request.pace.games or 1) for row in _tries(request, "random")]
        else:
            names = [game] if game else script_games(script)
            rows = [row for name in names for row in _tries(TeachingRequest(name, options), script)]
    subject = "game" if own else "script"
    for message in dict.fromkeys(str(each.message) for each in caught or () if each.category is TacosimWarning):
        warn(message)
    cells = []
    for name, variant in dict.fromkeys((row["game"], row["variant"]) for row in rows):
        tries = [row for row in rows if (row["game"], row["variant"]) == (name, variant)]
        played = sum(row["games"] for row in tries)
        seconds = sum(row["games"] / row["games_per_second"] for row in tries if row["games"])
        speed = f"{played / seconds:,.0f}" if played else ""
        cells.append([name, variant, f"{played:,}", speed, str(sum(bool(row["fault"]) for row in tries))])
    faults = [row["fault"] for row in rows if row["fault"]]
    how = "compiled" if all(row["compiled"] for row in rows) else "did not compile, and ran in the interpreter"
    differences = list(dict.fromkeys(row["difference"] for row in rows if row["difference"]))
    how = "did not do what Python does when compiled, so it is interpreted" if differences else how
    verdict = f"It failed in {len(faults)} of {len(rows)} tries" if faults else f"It passed all {len(rows)} tries"
    examined = []
    if own and not faults:
        count = sum(row["decisions_examined"] for row in rows)
        examined = [f"At {count:,} decisions examined in Python, no card was lost and no seat was shown a secret."]
    headers = ("Game", "Variant", "Games", "Games/s", "Faults")
    table = Table("tries", "On one core, over all table sizes", headers, cells, 2, list(rows[0]), rows)
    problems = list(dict.fromkeys([*faults, *differences]))[:FAULTS_SHOWN]
    return Summary(
        Findings(f"A {subject} checked", [f"The {subject} {how}. {verdict}.", *examined, *problems], [table])
    )
