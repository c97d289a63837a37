"""The table of games."""

import importlib
from typing import TYPE_CHECKING

from tacosim.errors import unknown

if TYPE_CHECKING:
    from tacosim.engine.game import Game

GAMES = ("burrito", "tacocat")


def find_game(name: str) -> "Game":
    key = str(name).strip().lower()
    if key not in GAMES:
        raise unknown("game", name, GAMES)
    return importlib.import_module(f"tacosim.games.{key}.game").GAME
