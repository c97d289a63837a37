"""The table of games. A user's game is in `kit`, which is slow to import, and is reached only from here."""

import importlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from tacosim.errors import InputError, unknown

if TYPE_CHECKING:
    from tacosim.engine.game import Game

GAMES = ("burrito", "tacocat")
GameName: TypeAlias = str | os.PathLike[str]


def find_game(name: str, definition: Mapping[str, Any] | None = None) -> "Game":
    """One of our games, or a user's from its stored definition."""
    if definition is not None:
        return importlib.import_module("tacosim.kit.game").kit_game(definition)
    key = str(name).strip().lower()
    if key not in GAMES:
        raise InputError(f"{unknown('game', name, GAMES)} Or give the path of your own game, ending in .py.")
    return importlib.import_module(f"tacosim.games.{key}.game").GAME


def is_game_file(name: Any) -> bool:
    return isinstance(name, str | os.PathLike) and str(name).strip().lower().endswith(".py") and not os.path.isdir(name)


def is_game(name: Any) -> bool:
    return is_game_file(name) or (isinstance(name, str) and name.strip().lower() in GAMES)


def open_game(name: "GameName | Game") -> "Game":
    if is_game_file(name):
        return importlib.import_module("tacosim.kit.load").open_file(str(name))
    return name if hasattr(name, "engine") else find_game(str(name))  # type: ignore[return-value]


def module_of(game: "Game") -> Any:
    """That of a user's game."""
    return importlib.import_module("tacosim.kit.load").module_of(game)


def code_of_game(game: "Game") -> Any:
    """The `GameCode` of a user's game, or None for one of ours."""
    return game.definition and importlib.import_module("tacosim.kit.load").code_of(game)
