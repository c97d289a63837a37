"""The table of games."""

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tacosim.errors import InputError, unknown

if TYPE_CHECKING:
    from tacosim.engine.game import Game

GAMES = ("burrito", "tacocat")


def find_game(name: str, definition: Mapping[str, Any] | None = None) -> "Game":
    """One of our games, or a user's from its stored definition."""
    if definition is not None:
        return importlib.import_module("tacosim.games.homemade.game").homemade_game(definition)
    key = str(name).strip().lower()
    if key not in GAMES:
        raise InputError(f"{unknown('game', name, GAMES)} Or give the path of your own game, ending in .py.")
    return importlib.import_module(f"tacosim.games.{key}.game").GAME
