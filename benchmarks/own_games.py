"""The example games: their speed beside OpenSpiel's, and how well `master` learns them. Name a table to run only it."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyspiel
from measuring import print_table
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

import tacosim
from tacosim.engine.records import blank
from tacosim.jit.intrinsics import copy
from tacosim.live.session import Session, contestants_of
from tacosim.training.jobs import TeachingRequest

GAMES = Path(__file__).parent.parent / "examples" / "games"
# Our file, the peer's game, the table size, and our games for one timing.
PEERS = [
    ("pig.py", "pig", 2, 300_000),
    ("liars_dice.py", "liars_dice", 2, 1_000_000),
    ("crazy_eights.py", "crazy_eights(players=4)", 4, 50_000),
]
ROUNDS, PEER_SHARE, SEED = 15, 20, 1
PIG, HOLDER, COUNTER_GAMES = GAMES / "pig.py", GAMES / "hold_at_20.py", 1_500_000


def peer_speed(name: str, games: int) -> float:
    """Decisions a second, with OpenSpiel's own bots and loop, all in C++. A decision has two or more legal moves."""
    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    states = [game.new_initial_state() for _ in range(games)]
    began = time.process_time()
    for seed, state in enumerate(states):
        pyspiel.evaluate_bots(state, bots, seed)
    seconds, decisions, sample = time.process_time() - began, 0, states[:1000]
    for played in sample:
        state = game.new_initial_state()
        for action in played.history():
            decisions += not state.is_chance_node() and len(state.legal_actions()) > 1
            state.apply_action(action)
    return decisions / len(sample) * games / seconds


def our_speed(path: Path, players: int, games: int) -> float:
    counted = tacosim.sweep(path, f"players={players}", strategy="random", games=5000, seed=SEED).games
    began = time.process_time()
    tacosim.run(path, "random", players=players, games=games, seed=SEED, workers=1)
    return counted.filter(regex="^decisions_").sum(axis=1).mean() * games / (time.process_time() - began)


def first_run_seconds(path: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        began, command = time.perf_counter(), [sys.executable, "-m", "tacosim", "run", path, "random", "--games", "1"]
        subprocess.run(command, env=os.environ | {"TACOSIM_CACHE": cache}, capture_output=True, check=True)
        return time.perf_counter() - began


def speed() -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for file, peer, players, games in PEERS:
            pairs = [
                (our_speed(GAMES / file, players, games), peer_speed(peer, games // PEER_SHARE)) for _ in range(ROUNDS)
            ]
            ours, theirs = (statistics.median(each) / 1e6 for each in zip(*pairs))
            ratio = statistics.median(own / other for own, other in pairs)
            yield (
                f"`{file}`",
                f"{ours:.1f}",
                f"{theirs:.2f}",
                f"{ratio:.1f}x",
                f"{first_run_seconds(GAMES / file):.0f} s",
            )

    print_table(("Random play", "Million decisions a second", "OpenSpiel's", "Ratio", "First run ever"), rows())


def against_holding(make_player: Callable[[], Any]) -> tuple[str, str]:
    """A `master` that is in the cache already takes no time."""
    began = time.process_time()
    player = make_player()
    tacosim.run(PIG, player, games=1)
    seconds = time.process_time() - began
    rate = tacosim.run(PIG, player, HOLDER, games=400_000, seed=SEED).table.iloc[0]
    return f"{rate.win_rate:.1%} ({rate.low:.1%} to {rate.high:.1%})", f"{seconds:.0f}"


def pig() -> None:
    def counter(folder: str) -> Path:
        path = Path(folder) / "counter.npz"
        tacosim.train(PIG, against=HOLDER, start="scratch", games=COUNTER_GAMES, test_games=1, seed=SEED, save=path)
        return path

    tacosim.run(PIG, "random", games=1)
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            ("`master`", *against_holding(lambda: "master")),
            (f"Trained against it for {COUNTER_GAMES:,} games", *against_holding(lambda: counter(folder))),
        ]
    print_table(("Pig", "Wins against holding at 20", "Processor seconds to train"), rows)


def liars_policy(strategy: str) -> policy.TabularPolicy:
    """A player's chances at every decision of Liar's Dice with one die each."""
    request = TeachingRequest(GAMES / "liars_dice.py", {"seed": SEED})
    arm = request.arm("run", request.strategies(strategy), 2)
    contestants, peer = contestants_of(request, arm), pyspiel.load_game("liars_dice")
    table = policy.TabularPolicy(peer)

    def fill(session: Session, state: pyspiel.State) -> None:
        if state.is_terminal() or len(state.legal_actions()) == 1:
            return
        session.consult()
        table.policy_for_key(state.information_state_string())[state.legal_actions()] = session.chances()
        before = blank(session.job.dtype)
        copy(before, session.job)
        for choice, action in enumerate(state.legal_actions()):  # both list the bids in order, and then the call
            session.apply(choice)
            fill(session, state.child(action))
            copy(session.job, before)

    for face in range(1, 7):
        for game_id in range(10**6):
            session = Session(contestants, arm, game_id, None)
            if all(request.game.dialect.view(session.view(seat)).seats[0].dice[0] == face for seat in range(2)):
                break
        fill(session, peer.new_initial_state().child(face - 1).child(face - 1))
    return table


def liars_dice() -> None:
    def gain(strategy: str) -> str:
        found = liars_policy(strategy)
        return f"{50 * exploitability.exploitability(found.game, found):.1f}"  # a win counts 1 there, and a loss -1

    players = [each for each in sys.argv if each.endswith(".npz")] or ["master", "master:training=2"]
    print_table(("Liar's Dice", "Points that a best response gains"), ((f"`{each}`", gain(each)) for each in players))


if __name__ == "__main__":
    for table in (speed, pig, liars_dice):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()
