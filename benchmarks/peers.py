"""Random play in other simulators. None has our games, so only decisions per second compare."""

import subprocess
from pathlib import Path

import pyspiel
import rlcard
from rlcard.agents import RandomAgent

CRAZY_EIGHTS = pyspiel.load_game("crazy_eights(players=4)")
BOTS = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]


def build_limit(folder: Path) -> Path:
    source, program = Path(__file__).with_name("burrito_limit.c"), folder / "burrito_limit"
    subprocess.run(["gcc", "-O3", "-march=native", source, "-o", program], check=True)
    return program


def limit(program: Path, games: int) -> tuple[float, float]:
    """Games per second by the program's own clock, and decisions a game."""
    speed, _, decisions, _ = subprocess.check_output([program, str(games)]).split()
    return float(speed), float(decisions)


def open_spiel(games: int, count: bool = False) -> int:
    """The decisions made. Counting them is slow, so timed runs leave it out."""
    decisions = 0
    for seed in range(games):
        state = CRAZY_EIGHTS.new_initial_state()
        pyspiel.evaluate_bots(state, BOTS, seed)
        if count:
            decisions += sum(step.player >= 0 for step in state.full_history())
    return decisions


def uno(games: int) -> int:
    """The decisions made."""
    table = rlcard.make("uno", config={"seed": 1})
    table.set_agents([RandomAgent(table.num_actions)] * table.num_players)
    return sum(len(steps) // 2 for _ in range(games) for steps in table.run(is_training=True)[0])
