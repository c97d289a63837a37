"""What holds for every game under any valid rules."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

import tacosim
from games.any_rules import is_conserved, positions, public_bytes, tables
from support import shell
from tacosim.engine.records import MAX_MOVES, blank
from tacosim.games import GAMES, find_game


@pytest.mark.parametrize("name", GAMES)
@given(data=st.data())
@pytest.mark.slow
def test_a_sampled_world_gives_back_its_view_and_moves(name, data):
    engine = find_game(name).engine
    for step, game in enumerate(positions(name, most=120, **data.draw(tables(name)))):
        if step % 5:
            continue
        view, world, again = game._session.view_record(game.to_play), blank(engine.state), blank(engine.view)
        notes = blank(engine.notes)
        engine.take_notes(game._session.state, game.to_play, notes)
        engine.sample_world(view, notes, world, step)
        engine.observe(world, 0, again)
        moves = np.zeros(MAX_MOVES, np.int32)
        count = engine.list_moves(world, moves)
        assert is_conserved(name, world)
        assert public_bytes(again) == public_bytes(view)
        assert list(moves[:count]) == list(game._session.table["moves"][: len(game.moves())])


def test_each_block_plays_the_rotations_of_one_order_and_all_orders_occur():
    lineup = ["greedy", "random", "greedy:spite=1", "greedy:spite=2"]
    orders = tacosim.run("burrito", lineup, games=400, seed=1).games.filter(like="strategy_").to_numpy().tolist()
    for game_id, order in enumerate(orders):
        first = orders[game_id - game_id % 4]
        assert order == first[game_id % 4 :] + first[: game_id % 4]
    assert len(set(map(tuple, orders))) == 24


@pytest.mark.parametrize(
    ("name", "variant"), [("burrito", "classic"), ("burrito", "no-show+craftiest-crow"), ("tacocat", "must-defend")]
)
@pytest.mark.slow
def test_the_rules_play_the_same_without_the_compiler(name, variant):
    short = "deck.food1=1,deck.food2=1,deck.food3=1,deck.ache3=0,deck.no_bueno=2,deck.food_fight=1,hand_size=3"
    short = short if name == "burrito" else "board=[4,5,4]"
    command = [
        "run",
        name,
        "expert",
        "search:playouts=4",
        "--variant",
        variant,
        "--set",
        short,
        "--games",
        1,
        "--seed",
        1,
    ]
    assert shell(*command, "--out", "plain", env={"NUMBA_DISABLE_JIT": "1"}).returncode == 0
    compiled = tacosim.run(name, "expert", "search:playouts=4", variant=variant, rules=short, games=1, seed=1)
    assert tacosim.load("plain").games.equals(compiled.games)


@pytest.mark.parametrize("name", GAMES)
def test_the_deal_the_luck_and_each_seat_have_streams_of_their_own(name):
    streams = set()
    for game in positions(name, seed=1):
        table = game._session.table
        streams |= {("deal", table["state"]["shuffling"]["key"]), ("luck", table["state"]["luck"]["key"])}
        streams |= {(seat, table["views"][seat]["_stream"]["key"]) for seat in range(2)}
    assert len({key for _, key in streams}) == len(streams) >= 4


@pytest.mark.slow
def test_the_invariants_hold_with_bounds_checks_on():
    invariants = Path(__file__).with_name("bounds_checked.py")
    command = [sys.executable, "-m", "pytest", invariants, "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TACOSIM_BOUNDS_CHECKS": "1"})
    assert done.returncode == 0 and "7 passed" in done.stdout, done.stdout[-3000:]


def test_bounds_checks_catch_an_engine_that_oversteps():
    code = """
from tacosim.jit.build import EntryPoint, routine
from tacosim.engine.records import blank, record
ROW = record(cells=("i8", 2), after="i8")
read = routine(lambda row, place: row.cells[place])
EntryPoint(lambda row, place: read(row, place), (ROW, numba.int64), None).call(blank(ROW), 2)
"""
    checked = os.environ | {"TACOSIM_BOUNDS_CHECKS": "1"}
    done = subprocess.run([sys.executable, "-c", f"import numba{code}"], capture_output=True, text=True, env=checked)
    assert "IndexError" in done.stderr
