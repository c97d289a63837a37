"""Fills the tests' compile cache with both engines, side by side."""

import os
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).parent.parent / "build" / "test-cache"
LINEUPS = {"burrito": ["random"], "tacocat": ["master", "casual", "search:playouts=2"]}

if __name__ == "__main__":
    command, env = [sys.executable, "-m", "tacosim", "tournament"], os.environ | {"TACOSIM_CACHE": str(CACHE)}
    runs = [
        subprocess.Popen([*command, game, *lineup, "greedy", "--games", "1"], env=env, stdout=subprocess.DEVNULL)
        for game, lineup in LINEUPS.items()
    ]
    sys.exit(max(run.wait() for run in runs))
