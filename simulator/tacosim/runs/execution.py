"""Playing a plan to its end, and checking that a stored one still plays the same games."""

import contextlib
import copy
import functools
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tacosim.errors import InputError, ScriptError, notify
from tacosim.jit.cache import engine_hash
from tacosim.runs.batches import Backend, Batch, BatchPlayer, Tally, Threads, batches_in_order
from tacosim.runs.lineup import load_stored
from tacosim.runs.plan import Pace, Plan
from tacosim.runs.remote import Processes, can_start_processes, can_travel, order_for
from tacosim.runs.rows import Progress, Rows, Sums
from tacosim.scripts.load import SCRIPTING_VERSION, Script, Source
from tacosim.waiting import progress_bar, signals_deferred

if TYPE_CHECKING:
    from tacosim.runs.store import Store

# Playing a plan to its end, its precision or an interruption, and storing it on the way.


def _backend(plan: Plan, scripts: Mapping[str, Script], pace: Pace, tally: Tally, keeps_rows: bool) -> Backend:
    order = functools.partial(order_for, scripts=scripts, tally=tally, keeps_rows=keeps_rows, timeout=pace.timeout)
    if pace.scheduler is None:
        player = BatchPlayer(plan, scripts, tally, keeps_rows)
        threads = Threads(player, pace.workers, pace.timeout)
        can_share = can_start_processes() and all(can_travel(scripts[key]) for key in plan.scripts)
        if threads.workers == pace.workers or not can_share:
            return threads
        return Processes(threads, order(player.contestants.settled_plan()), pace.workers)
    from tacosim.runs.remote import Cluster

    if plan.functions():
        raise InputError(f"The function {plan.functions()[0]} has no file to send to Dask. Save it as a script.")
    return Cluster(pace.scheduler, order(plan))


def play_plan(
    plan: Plan,
    scripts: Mapping[str, Script],
    pace: Pace,
    tally: Tally,
    is_precise: Callable[[Plan, Progress], bool] = lambda plan, progress: False,
    store: "Store | None" = None,
    doing: str = "Playing",
    first_batch: int = 1,
) -> tuple[Progress, int]:
    """The progress made, and the number of the signal that cut it short, or 0."""
    progress = replace(store.progress, complete=False) if store else Progress()
    backend = _backend(plan, scripts, pace, tally, keeps_rows=store is not None)
    began = time.perf_counter() - progress.seconds
    with (
        signals_deferred() as signals,
        contextlib.closing(backend),
        progress_bar(doing, plan.games, pace.progress and bool(doing)) as show,
    ):
        try:
            precise = _stops_here(plan, progress, is_precise)
            for batch in batches_in_order(plan, backend, progress.games, 0 if precise else plan.games, first_batch):
                if batch:
                    progress = progress.plus(batch.stop, batch.sums, time.perf_counter() - began)
                    if store:
                        store.add(batch.rows, progress)
                    show(progress.games)
                    precise = _stops_here(plan, progress, is_precise)
                if precise or signals:
                    break
            progress = replace(progress, complete=precise or progress.games == plan.games)
        finally:
            if store and not store.failed:
                store.save(progress)
    return progress, signals[0] if signals else 0


def _stops_here(plan: Plan, progress: Progress, is_precise: Callable[[Plan, Progress], bool]) -> bool:
    at_checkpoint = plan.next_checkpoint(progress.games - 1) == progress.games
    return at_checkpoint and is_precise(plan, progress)


def no_sums(plan: Plan, batch: list[Rows]) -> Sums:
    return {}


def played_again(
    plan: Plan, scripts: Mapping[str, Script], pace: Pace, start: int, stop: int, tally: Tally = no_sums
) -> Iterator[Batch]:
    """A range of games with their rows, from this machine."""
    here = copy.copy(pace)
    here.scheduler = None
    with contextlib.closing(_backend(plan, scripts, here, tally, keeps_rows=True)) as backend:
        yield from filter(None, batches_in_order(plan, backend, start, stop))


# Before stored work goes on: may its scripts run, and do they still play its games?

CHECK_SECONDS = 0.5
MOST_CHECKED, CHECKED_AT_ONCE = 200, 50_000


def _ask_for_trust(store: "Store", names: list[str]) -> None:
    risk = (
        f"{store.folder} holds a copy of {', '.join(names)}, which is not on this disk unchanged. "
        "Running such a file lets it do anything that you can."
    )
    if sys.stdin is not None and sys.stdin.isatty():
        notify(f"{risk} Run it? [y/N]")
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
    sources = [*plan.scripts.values(), *([Source(**plan.game_definition["source"])] if plan.game_definition else [])]
    strangers = [each.name for each in sources if not each.built_in and not each.is_on_disk()]
    if strangers and not trust:
        _ask_for_trust(store, strangers)
    return {key: load_stored(plan.game, source) for key, source in plan.scripts.items()}


def _by_game(tables: Any) -> dict[tuple[Any, int], dict[str, Any]]:
    return {(row.get("arm"), row["game_id"]): row for table in tables for row in table.to_pylist()}


def _is_older(store: "Store", key: str) -> bool:
    return store.plan.scripts[key].version < SCRIPTING_VERSION and not store.plan.scripts[key].built_in


def outside_influences(scripts: Mapping[str, Script]) -> str:
    """What could make these scripts play one game in two ways."""
    if libraries := sorted({name for script in scripts.values() for name in script.reached.libraries}):
        return f"a script depends on state that {' or '.join(libraries)} keeps, such as its own random numbers"
    return "a script depends on something besides its view, such as a file, the clock or random numbers of its own"


def _likely_cause(store: "Store", scripts: Mapping[str, Script]) -> str:
    if faults := corrections_since(store, scripts):
        return f"A fault has been corrected: {faults[0]}."
    if any(_is_older(store, key) for key in scripts):
        return (
            "A fault has been corrected: scripts did not always do what Python does. "
            f"Or the folder was edited, or {outside_influences(scripts)}."
        )
    if not all(script.source.built_in for script in scripts.values()):
        return f"Either the folder was edited, or {outside_influences(scripts)}."
    if store.engine != engine_hash():
        return "The folder was edited, or stored by a version of tacosim that played differently."
    return "The folder was edited."


def corrections_since(store: "Store", scripts: Mapping[str, Script]) -> list[str]:
    """The mended faults that may have changed a store's games."""
    plan, uses_playouts = store.plan, any(script.uses_playouts for script in scripts.values())
    if plan.game_version > plan.game.version:
        raise InputError(f"{store.folder} was played by a newer version of {plan.game.name}. Upgrade tacosim.")
    later = plan.game.corrections[plan.game_version - 1 :]
    return [each.fault for each in later if any(each.may_change(arm.rules, uses_playouts) for arm in plan.arms)]


def _compare_games(store: "Store", plan: Plan, scripts: Mapping[str, Script], pace: Pace, games: range) -> None:
    stored = _by_game(store.rows_between(games.start, games.stop))
    fresh = _by_game(batch.rows for batch in played_again(plan, scripts, pace, games.start, games.stop))
    for (arm, game_id), row in sorted(fresh.items(), key=lambda item: item[0][1]):
        if (arm, game_id) not in stored:
            raise InputError(f"The plan in {store.folder} has other arms than its games. Restore run.json from a copy.")
        before = stored[arm, game_id]
        if name := next((name for name in row if row[name] != before.get(name, row[name])), None):
            raise ScriptError(
                f"Game {game_id} of {store.folder} now goes differently: {name} was {before[name]} and is "
                f"{row[name]}. {_likely_cause(store, scripts)} The stored games can still be loaded. "
                f"To play them afresh: {store.plan.command_line()}"
            )


def check_games(store: "Store", plan: Plan, scripts: Mapping[str, Script], pace: Pace, games: range) -> None:
    """Refuse a store whose games these scripts and this engine do not play the same, in the arms of `plan`."""
    try:
        _compare_games(store, plan, scripts, pace, games)
    except ScriptError:
        # The release that stored it may have interpreted a script that now compiles, with other numbers from `random`.
        drawing = [plan.scripts[key] for key in scripts if scripts[key].uses_library_random and _is_older(store, key)]
        if not drawing:
            raise
        for source in drawing:
            source.is_interpreted = True
        _compare_games(store, plan, scripts, pace, games)


def check_ends(store: "Store", plan: Plan, scripts: Mapping[str, Script], pace: Pace) -> None:
    """Play the first and the last few stored games again."""
    played = store.progress.games
    affordable = int(CHECK_SECONDS * played / max(store.progress.seconds, 1e-9))
    count = min(max(affordable, 2), MOST_CHECKED, played)
    for start in {0, played - count} if played else ():
        check_games(store, plan, scripts, pace, range(start, start + count))


def check_rows(store: "Store", scripts: Mapping[str, Script], pace: Pace) -> None:
    """Before games are added to a store's. A corrected fault may show in one game of many, so then all are checked."""
    played = store.progress.games
    if not corrections_since(store, scripts):
        return check_ends(store, store.plan, scripts, pace)
    for start in range(0, played, CHECKED_AT_ONCE):
        check_games(store, store.plan, scripts, pace, range(start, min(start + CHECKED_AT_ONCE, played)))
