"""`load`: a stored result again."""

import os
from pathlib import Path

from tacosim.runs.plans.pace import Pace
from tacosim.runs.request import Running
from tacosim.studies.result import Origin, Result


def is_stored(folder: str | os.PathLike[str]) -> bool:
    """Check for a stored run without importing pyarrow."""
    return os.path.exists(os.path.join(folder, "run.json"))


def load(folder: str | os.PathLike[str]) -> Result:
    """A result stored with `out=`. This reads the folder, and runs none of its scripts."""
    from tacosim.runs.plans.store import blaming_manifest, read_store

    store = read_store(Path(folder).expanduser())
    with blaming_manifest(store.folder):  # only a study knows what its arms and sums must hold
        return Result(Origin(store.plan, store.progress, Pace({}, Running), None, store))
