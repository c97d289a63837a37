"""`load` and `resume`: a stored result again, and finishing or extending it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from tacosim.errors import InputError
from tacosim.options import Resuming, Running
from tacosim.runs.execution import check_rows, trusted_scripts
from tacosim.runs.plan import Pace
from tacosim.runs.request import DEFAULT_CAP
from tacosim.studies import upgrade
from tacosim.studies.driver import Origin, Result, finish


def load(folder: str | os.PathLike[str]) -> Result:
    """A result stored with `out=`. This reads the folder, and runs none of its scripts."""
    from tacosim.runs.store import blaming_manifest, read_store

    store = read_store(Path(folder).expanduser(), upgrade.upgraded)
    with blaming_manifest(store.folder):  # only a study knows what its arms and sums must hold
        upgrade.add_findings(store)
        return Result(Origin(store.plan, store.progress, Pace({}, Running), None, store))


def resume(folder: str | os.PathLike[str], *, trust: bool = False, **options: Unpack[Resuming]) -> Result:
    """Finish a stored study, or extend it to `games` in all, or to a `precision`."""
    from tacosim.runs.store import claim, read_store

    pace, path = Pace(options, Resuming), Path(folder).expanduser()
    stored = load(path)  # which names any damage before the folder is touched
    with claim(path):
        store = read_store(path, upgrade.upgraded)
        if pace.games and pace.games < store.progress.games:
            raise InputError(f"{path} already holds {store.progress.games:,} games. --games is the new total.")
        plan = store.plan
        if pace.games or pace.precision:
            plan = replace(
                plan, games=pace.games or max(plan.games, DEFAULT_CAP), precision=pace.precision, may_stop=False
            )
        if plan == store.plan and store.progress.complete:
            return stored
        upgrade.check_resumable(store, plan)
        scripts = trusted_scripts(store, trust)
        check_rows(store, scripts, pace)
        store.progress = replace(store.progress, complete=False)
        store.drop_unlisted()
        return finish(plan, scripts, pace, store)
