"""Draws the README's three pictures. The table's needs Chromium on the PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import tacosim

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"
TURNS = 6


def draw_plots() -> None:
    cards = tacosim.value(
        "burrito", "casual", card="all", rules=EXAMPLES / "expansion.toml", players=3, games=20_000, seed=1
    )
    cards.plot().savefig(HERE / "own-cards.png", dpi=80)
    pig = EXAMPLES / "games" / "pig.py"
    holder = pig.with_name("hold_at_20.py")
    goals = tacosim.sweep(pig, "goal=20..100:20", strategy=holder, players=2, metric="seat_0_win_rate", seed=1)
    goals.plot().savefig(HERE / "own-game.png", dpi=80)


def draw_table(saves: str) -> None:
    command = [sys.executable, "-m", "tacosim", "serve", "burrito", "--players", "3", "--seed", "2", "--no-browser"]
    with subprocess.Popen([*command, "--port", "0", "--saves", saves], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(server.stdout.readline().strip())
                steps = [
                    ("button", "Deal"),
                    *TURNS * [("link", "Hint"), ("button", "Make that move")],
                    ("link", "Hint"),
                ]
                for role, name in steps:
                    page.wait_for_timeout(400)  # or it might count as a double tap
                    page.get_by_role(role, name=name).first.click()
                    page.locator("body:not([aria-busy])").wait_for(timeout=120_000)
                page.screenshot(path=HERE / "table.png", full_page=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    draw_plots()
    with tempfile.TemporaryDirectory() as folder:
        draw_table(folder)
