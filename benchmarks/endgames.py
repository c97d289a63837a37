"""A network's play of classic two-player endgames, judged by an exact solver. It needs g++."""

import ctypes
import functools
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import tacosim
from tacosim.games import burrito
from tacosim.strategies.common import grandmaster
from tacosim.toolkit import Move, View, master_chance, master_choice

PARAMS, PLAYOUT = grandmaster.PARAMS, grandmaster.PLAYOUT
ACTIONS = (burrito.PLAY, burrito.DISCARD, burrito.BLOCK, burrito.PASS, burrito.SALVAGE, burrito.LIFT)
KINDS, MEAL_KINDS = range(burrito.KINDS), range(burrito.MEAL_KINDS)
LOG = Path(tempfile.mkdtemp()) / "decisions.csv"
COLUMNS = ("is_solved", "matters", "master", "grandmaster", "feeds_itself", "feeds_opponent")


@functools.cache
def solver() -> ctypes.CDLL:
    source, built = Path(__file__).with_name("counters") / "solver.cpp", LOG.with_name("solver.so")
    subprocess.run(["g++", "-O3", "-shared", "-fPIC", "-o", built, source], check=True)
    return ctypes.CDLL(str(built))


def position(view: View) -> list[int]:
    """The fields of the solver's state, in order. With no pile, the unseen cards are the opponent's hand."""
    me, other = view.seats[0], view.seats[1]
    is_pending = view.phase != burrito.TURN
    return [
        *(view.hand[card] for card in KINDS),
        *(burrito.unseen(view, card) + other.hand[card] for card in KINDS),
        *(seat.meal[card] for seat in (me, other) for card in MEAL_KINDS),
        *(view.trash[card] for card in KINDS),
        me.panda_retakes,
        other.panda_retakes,
        view.current,
        view.pending_card if is_pending else -1,
        is_pending and view.pending_target == 1,
        view.blocks if is_pending else 0,
        0,
        is_pending and 0 in (me.hand_size, other.hand_size),
    ]


def exact_chances(view: View, moves: Sequence[Move]) -> list[float]:
    """The chance to win after each move, with perfect play. There are none if the solver gives up."""
    state, found = bytes(int(number) % 256 for number in position(view)), []
    for move in moves:
        value = solver().value_of_move(state, ACTIONS.index(move.action), move.card % len(KINDS), int(move.target == 1))
        if value < 0:
            return []
        found.append(value / 2)
    return found


def judged(view: View, moves: Sequence[Move]) -> tuple[float, ...]:
    exact = exact_chances(view, moves)
    if not exact:
        return (0,) * len(COLUMNS)
    best, chances = max(exact), [master_chance(view, move) for move in moves]
    lost = sum(chance * (best - each) for chance, each in zip(chances, exact))
    lost_after_search = best - exact[moves.index(grandmaster.choose(view, moves))]
    food = [
        (move, chance)
        for move, chance in zip(moves, chances)
        if move.action == burrito.PLAY and move.card < burrito.ACHE1
    ]
    fed = (sum(chance for move, chance in food if move.target == seat) for seat in (0, 1))
    return 1, int(best > min(exact)), lost, lost_after_search, *fed


def choose(view: View, moves: Sequence[Move]) -> Move:
    """Plays as master. A script's globals last for one game, so it writes its notes to a file."""
    if view.pile_size == 0 and view.phase != burrito.CLAIMING:
        with LOG.open("a") as log:
            print(*judged(view, moves), sep=",", file=log)
    return moves[master_choice(view)]


choose.is_interpreted = True  # type: ignore[attr-defined]


def endgame_decisions(network: Path, games: int, seed: int) -> pd.DataFrame:
    """A row for each decision without a pile, in a network's games against itself."""
    LOG.write_text("")
    with warnings.catch_warnings(action="ignore"):
        tacosim.run("burrito", (choose, {"network": network}), players=2, games=games, seed=seed, workers=1)
    return pd.read_csv(LOG, names=COLUMNS)
