"""On a first run, a second process compiles the other parts into the cache while this one compiles the loop."""

import os
import subprocess
import sys
from collections.abc import Collection
from typing import Any

from tacosim.compiler import cache
from tacosim.compiler.routines import JIT_DISABLED
from tacosim.engine import loop
from tacosim.engine.game import Game
from tacosim.games import find_game
from tacosim.learning.network import think
from tacosim.runs.plans.pace import usable_cores
from tacosim.scripting.player import Player
from tacosim.scripting.script import Script, load_built_in


def compile_engine(game: Game, scripts: Collection[Script]) -> None:
    """The second process runs no code of the user's. Whatever it fails to do is done here."""
    if game.definition or JIT_DISABLED or loop.is_compiled(game) or usable_cores() == 1 or not cache.is_writable():
        return
    names = [script.name for script in scripts if script.is_ours]
    silent: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, game.name, *names], env=environment, **silent
    ) as helper:
        try:
            loop.play_on(game)
            if any(script.asks_master for script in scripts):
                think(game)  # it shares routines with the loop
            helper.wait()
        finally:
            helper.terminate()


def _compile_the_rest(game_name: str, *names: str) -> None:
    game = find_game(game_name)
    loop.rare_rules(game)
    loop.play_games(game)
    for name in names:
        Player(load_built_in(game, name), game.engine.view)


if __name__ == "__main__":
    _compile_the_rest(*sys.argv[1:])
