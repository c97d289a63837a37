"""`resume`: finishing or extending a stored study."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from tacosim.errors import InputError
from tacosim.runs.plans.pace import Pace
from tacosim.runs.request import DEFAULT_CAP, Running
from tacosim.runs.verifying import check_rows, trusted_scripts
from tacosim.studies.load import load
from tacosim.studies.playing import finish
from tacosim.studies.result import Result


class Resuming(Running, total=False):
    timeout: float | None


def resume(folder: str | os.PathLike[str], *, trust: bool = False, **options: Unpack[Resuming]) -> Result:
    """Finish a stored study, or extend it to `games` in all, or to a `precision`."""
    from tacosim.runs.plans.store import claim, read_store

    pace, path = Pace(options, Resuming), Path(folder).expanduser()
    stored = load(path)  # which names any damage before the folder is touched
    with claim(path):
        store = read_store(path)
        if pace.games and pace.games < store.progress.games:
            raise InputError(f"{path} already holds {store.progress.games:,} games. --games is the new total.")
        plan = store.plan
        if pace.games or pace.precision:
            plan = replace(plan, games=pace.games or max(plan.games, DEFAULT_CAP), precision=pace.precision)
        if plan == store.plan and store.progress.complete:
            return stored
        scripts = trusted_scripts(store, trust)
        check_rows(store, scripts, pace)
        store.plan, store.progress = plan, replace(store.progress, complete=False)
        store.drop_unlisted()
        return finish(plan, scripts, pace, store)
