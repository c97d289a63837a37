"""`new` and `invent`: a script, or a game, to start from."""

import os
from pathlib import Path

import tacosim.strategies
from tacosim.errors import InputError
from tacosim.scripting.gamefile import GameName, open_game

STRATEGIES = Path(tacosim.strategies.__file__).parent


def _copied(starter: Path, file: str | os.PathLike[str], what: str) -> Path:
    path = Path(file).expanduser()
    if path.suffix != ".py":
        raise InputError(f"A {what}'s name ends in .py. Try {path}.py.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            copy.write(starter.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None
    return path


def new(game: GameName, file: str | os.PathLike[str]) -> Path:
    """Write a commented script to start from. An existing file is never overwritten."""
    return _copied(STRATEGIES / open_game(game).engine.name / "_starter.py", file, "script")


def invent(file: str | os.PathLike[str]) -> Path:
    """Write a small, working game to start from. An existing file is never overwritten."""
    return _copied(STRATEGIES / "homemade" / "_game.py", file, "game")
