import math
import os
import subprocess
import sys
import time
from pathlib import Path

from tacosim.games import GAMES, find_game

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
FIESTA = ROOT / "examples" / "fiesta.toml"
PIG, LIARS_DICE, CRAZY_EIGHTS, HOLD_AT_20 = (
    str(ROOT / "examples" / "games" / f"{name}.py") for name in ("pig", "liars_dice", "crazy_eights", "hold_at_20")
)
KUHN_POKER, WHIST = (str(ROOT / "examples" / "games" / f"{name}.py") for name in ("kuhn_poker", "whist"))
GAMES_FOLDER = DATA / "games"
COURT, PATIENCE = (str(GAMES_FOLDER / f"{name}.py") for name in ("court", "patience"))
COMMAND = [sys.executable, "-m", "tacosim"]
VARIANTS = [(game, variant) for game in GAMES for variant in find_game(game).variants]


def shell(*arguments, env=None, **options):
    words = [*COMMAND, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=300, env=os.environ | (env or {}), **options)


def start(*arguments, env=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, env=os.environ | (env or {}), **pipes)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def open_moves(game):
    return [game.describe(move) for move in game.moves()]


def make(game, *moves):
    """Plays moves, each given in the words of the table's menu."""
    for words in moves:
        assert words in open_moves(game)
        game.apply(game.moves()[open_moves(game).index(words)])
    return game


def share_error(share, trials):
    return math.sqrt(share * (1 - share) / trials)


def standard_error(row, prefix=""):
    return (row[f"{prefix}high"] - row[f"{prefix}low"]) / 2 / 1.96
