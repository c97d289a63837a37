"""`load`: a stored result again."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from tacosim.runs.pace import Pace
from tacosim.studies.common.request import Running
from tacosim.studies.common.result import Origin, Result

if TYPE_CHECKING:
    pass


def load(folder: str | os.PathLike[str]) -> Result:
    """A result stored with `out=`. This reads the folder, and runs none of its scripts."""
    from tacosim.runs.store import read_store

    store = read_store(Path(folder).expanduser())
    return Result(Origin(store.plan, store.progress, Pace({}, Running), None, store))
