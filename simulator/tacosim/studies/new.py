"""`new`: a script to start from."""

import os
from pathlib import Path

from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.scripting.script import built_in_files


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
