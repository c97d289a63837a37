"""Players that are trained unasked, and kept in the cache. A training that was stopped goes on from its checkpoint."""

import contextlib
import operator
from pathlib import Path

from tacosim.compiler import cache
from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.files import write_whole
from tacosim.learning.players import SUFFIX, SavedPlayer, read_player
from tacosim.runs.request import Request
from tacosim.training.courses import Course, trained


def _path(name: str) -> Path:
    return cache.cache_folder() / f"{name}{SUFFIX}"


def kept_player(game: Game, name: str) -> SavedPlayer | None:
    with contextlib.suppress(InputError):
        return read_player(game, _path(name))
    return None


def trained_and_kept(request: Request, course: Course, name: str) -> SavedPlayer:
    """Without a cache that can be written, the next process trains the player again."""
    checkpoint = _path(name).with_suffix(".checkpoint")
    player = trained(request, course, (), checkpoint if cache.is_writable() else None)
    with contextlib.suppress(OSError):
        write_whole(_path(name), operator.methodcaller("write", player.content))
        checkpoint.unlink(missing_ok=True)
    return player
