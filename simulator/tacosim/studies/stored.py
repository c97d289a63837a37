"""Carrying out a request, and opening, checking and resuming what was stored."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from tacosim.core.cache import engine_hash
from tacosim.errors import InputError, ScriptError, tell
from tacosim.runs.plan import Plan
from tacosim.scripting.script import Script
from tacosim.scripting.strategy import load_stored
from tacosim.studies.execution import interruption, opened_store, play_plan, played_again
from tacosim.studies.options import Pace, Request, Running
from tacosim.studies.result import Origin, Result

if TYPE_CHECKING:
    from tacosim.runs.store import Store

CHECK_SECONDS = 0.5
MOST_CHECKED = 200


class Resuming(Running, total=False):
    timeout: float | None


def _finish(plan: Plan, scripts: Mapping[str, Script], pace: Pace, store: "Store | None") -> Result:
    if store and store.progress.complete:
        return Result(Origin(store.plan, store.progress, pace, scripts, store))
    if store:
        check_rows(store, scripts, pace)
    progress, signal_number = play_plan(plan, scripts, pace, store)
    result = Result(Origin(plan, progress, pace, scripts, store))
    if signal_number:
        raise interruption(result, signal_number)
    return result


def carry_out(request: Request, plan: Plan) -> Result:
    if request.out is None:
        return _finish(plan, request.scripts, request.pace, None)
    with opened_store(plan, request.out) as store:
        return _finish(plan, request.scripts, request.pace, store)


def load(folder: str | os.PathLike[str]) -> Result:
    """A result stored with `out=`. This reads the folder, and runs none of its scripts."""
    from tacosim.runs.store import read_store

    store = read_store(Path(folder).expanduser())
    return Result(Origin(store.plan, store.progress, Pace({}, Running), None, store))


def _ask_for_trust(store: "Store", names: list[str]) -> None:
    risk = (
        f"{store.folder} holds a copy of {', '.join(names)}, which is not on this disk unchanged. "
        "Running a script lets it do anything that you can."
    )
    if sys.stdin is not None and sys.stdin.isatty():
        tell(f"{risk} Run it? [y/N]")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise InputError(f"{risk} Read it in run.json, and if you trust it, add --trust.")


def trusted_scripts(store: "Store", trust: bool) -> dict[str, Script]:
    plan = store.plan
    if plan.functions():
        raise InputError(
            f"{store.folder} is not resumable: it was played by the function {plan.functions()[0]}, which has no "
            "file to store. Repeat the call that made it, or save the function as a script."
        )
    strangers = [each.name for each in plan.scripts.values() if not each.built_in and not each.is_on_disk()]
    if strangers and not trust:
        _ask_for_trust(store, strangers)
    return {key: load_stored(plan.game, source, key) for key, source in plan.scripts.items()}


def _by_game(tables: Any) -> dict[tuple[Any, int], dict[str, Any]]:
    return {(row.get("arm"), row["game_id"]): row for table in tables for row in table.to_pylist()}


def _likely_cause(store: "Store", scripts: Mapping[str, Script]) -> str:
    if changed := [script.name for key, script in scripts.items() if script.digest != key]:
        return f"The built-in {changed[0]} has changed since."
    if store.engine != engine_hash():
        return "It was stored by another version of the engine."
    return "A script depends on something besides its view, such as the clock, or the folder was edited."


def check_games(store: "Store", scripts: Mapping[str, Script], pace: Pace, start: int, stop: int) -> None:
    """Refuse a store whose games these scripts and this engine do not play the same."""
    stored = _by_game(store.rows_between(start, stop))
    fresh = _by_game(batch.rows for batch in played_again(store.plan, scripts, pace, start, stop))
    for (arm, game_id), row in sorted(stored.items(), key=lambda item: item[0][1]):
        again = fresh.get((arm, game_id), {})
        if differing := [name for name in row if row[name] != again.get(name)]:
            name = differing[0]
            raise ScriptError(
                f"Game {game_id} of {store.folder} now goes differently: {name} was {row[name]} and is "
                f"{again.get(name)}. {_likely_cause(store, scripts)} The stored games can still be loaded; "
                "for more, start a new run."
            )


def check_rows(store: "Store", scripts: Mapping[str, Script], pace: Pace) -> None:
    """Play the first and the last few stored games again."""
    played = store.progress.games
    affordable = int(CHECK_SECONDS * played / max(store.progress.seconds, 1e-9))
    count = min(max(affordable, 2), MOST_CHECKED, played)
    for start in {0, played - count} if played else ():
        check_games(store, scripts, pace, start, start + count)


def resume(folder: str | os.PathLike[str], *, trust: bool = False, **options: Unpack[Resuming]) -> Result:
    """Finish a stored study, or extend it to `games` in all."""
    from tacosim.runs.store import claim, holds_result, read_store

    pace, path = Pace(options, Resuming), Path(folder).expanduser()
    if not holds_result(path):
        read_store(path)
    with claim(path):
        store = read_store(path)
        if pace.games and pace.games < store.progress.games:
            raise InputError(f"{path} already holds {store.progress.games:,} games. --games is the new total.")
        plan = store.plan
        if pace.games or pace.precision:
            plan = replace(plan, games=pace.games or plan.games, precision=pace.precision)
        if plan == store.plan and store.progress.complete:
            return load(path)
        scripts = trusted_scripts(store, trust)
        store.plan, store.progress = plan, replace(store.progress, complete=False)
        store.drop_unlisted()
        return _finish(plan, scripts, pace, store)
