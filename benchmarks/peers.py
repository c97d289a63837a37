"""Random play in other simulators. None has our games, so only decisions per second compare.

As in our own count, a decision has two or more legal moves.
"""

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


def crazy_eights(seed: int) -> pyspiel.State:
    state = CRAZY_EIGHTS.new_initial_state()
    pyspiel.evaluate_bots(state, BOTS, seed)
    return state


def open_spiel(games: int) -> None:
    for seed in range(games):
        crazy_eights(seed)


def open_spiel_decisions(games: int) -> float:
    decisions = 0
    for seed in range(games):
        state = CRAZY_EIGHTS.new_initial_state()
        for action in crazy_eights(seed).history():
            decisions += not state.is_chance_node() and len(state.legal_actions()) > 1
            state.apply_action(action)
    return decisions / games


def uno(games: int) -> float:
    """Decisions a game."""
    table = rlcard.make("uno", config={"seed": 1})
    table.set_agents([RandomAgent(table.num_actions)] * table.num_players)
    # A player's record is a state before each action, and then a last state.
    states = (state for _ in range(games) for steps in table.run(is_training=True)[0] for state in steps[:-1:2])
    return sum(len(state["legal_actions"]) > 1 for state in states) / games
