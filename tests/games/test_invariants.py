"""What holds for every game under any valid rules."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import tacosim
from support import shell
from tacosim.engine.records import MAX_MOVES, NO_CARD, blank
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import check_table, resolve_rules
from tacosim.houserules.settings import ListOf, OneOrList, Switch, Text, Whole, Word


def values(kind, most):
    match kind:
        case Whole(lowest, highest):
            return st.integers(lowest, min(highest, max(most, lowest)))
        case Switch():
            return st.booleans()
        case Word(choices):
            return st.sampled_from(choices)
        case ListOf(item, shortest, longest):
            return st.lists(values(item, most), min_size=shortest, max_size=longest)
        case OneOrList(items):
            return values(items.item, most)
        case Text():
            return st.sampled_from(["order_envy", "food1", "crafty_crow"])


EFFECTS = st.sampled_from(["again", "skip", "peek", "spoil"]) | st.builds(
    "{} {}".format, st.sampled_from(["draw", "steal", "drop", "burden"]), st.integers(1, 9)
)
THREATS = st.lists(st.sampled_from(["crafty_crow", "order_envy", "health_inspector"]), max_size=3)


def new_cards(meals):
    copies, protects = st.integers(0, 8), {"protects": THREATS} if meals == "open" else {}
    meal_card = st.fixed_dictionaries({"copies": copies}, optional={"points": st.integers(-100, 100), **protects})
    action_card = st.fixed_dictionaries({"copies": copies, "effects": st.lists(EFFECTS, min_size=1, max_size=4)})
    return st.lists(meal_card | action_card, max_size=8).map(
        lambda cards: {f"new{n}": card for n, card in enumerate(cards)}
    )


@st.composite
def tables(draw, name):
    game = find_game(name)
    players = draw(st.sampled_from(game.seats))
    optional = {
        each.key: values(each.kind, 12 if each.key.startswith(("deck", "hand", "meal_limit")) else 1000)
        for each in game.settings
    }
    rules = resolve_rules(game, draw(st.fixed_dictionaries({}, optional=optional)))
    rules |= {each.key: rules[each.key][:players] for each in game.settings if each.by_seat}
    if game.new_cards:
        rules = resolve_rules(game, {"cards": draw(new_cards(rules["meals"]))}, rules)
    try:
        check_table(game, rules, players)
    except tacosim.InputError:
        assume(False)
    return {"players": players, "rules": rules, "seed": draw(st.integers(0, 2**63 - 1))}


def burrito_cards(state):
    counts = state["trash"] + state["flipped"] + state["seats"]["hand"].sum(0) + state["seats"]["meal"].sum(0)
    in_the_air = [card for card in (state["pending_card"], state["lifted"]["card"]) if card != NO_CARD]
    return counts + np.bincount([*state["pile"][: state["pile_size"]], *in_the_air], minlength=len(counts))


def tacocat_cards(state):
    counts = state["discards"] + state["seats"]["hand"].sum(0) + state["seats"]["set_aside"].sum(0)
    return counts + np.bincount(state["pile"][: state["pile_size"]], minlength=13)


def is_conserved(name, state):
    hands = state["seats"]["hand"]
    counted = {"burrito": burrito_cards, "tacocat": tacocat_cards}[name](state)
    sizes_agree = (hands.sum(1) == state["seats"]["hand_size"]).all()
    return (counted == state["rules"]["deck"]).all() and hands.min() >= 0 and sizes_agree


def positions(name, most=300, **table):
    game, chance = tacosim.new_game(name, **table), random.Random(table["seed"])
    for _ in range(most):
        if game.over:
            return
        yield game
        game.apply(chance.choice(game.moves()))


@pytest.mark.parametrize("name", GAMES)
@given(data=st.data())
def test_cards_are_conserved_and_moves_are_distinct_and_legal(name, data):
    """An illegal move would take a card that is not there, and so leave a count below zero."""
    for game in positions(name, **data.draw(tables(name))):
        moves, state = game.moves(), game._session.state
        assert 1 < len(set(moves)) == len(moves) <= MAX_MOVES - 8  # listing writes up to eight past the end
        assert is_conserved(name, state)
        assert (
            min(
                min(game.view().hand), *(state[field].min() for field in {"trash", "discards"} & set(state.dtype.names))
            )
            >= 0
        )


@pytest.mark.parametrize("name", GAMES)
@given(data=st.data())
def test_games_end_and_the_winner_has_the_highest_score(name, data):
    table = data.draw(tables(name))
    result = tacosim.run(name, "expert", "random", games=40, fixed_seats=True, **table)
    seats = result.seats
    finished = result.games.winner_seat.notna()
    assert (seats.groupby("game_id").won.sum() == finished).all()
    assert finished.all() or set(result.games.rounds[~finished]) == {1000}
    assert (seats.score == seats.groupby("game_id").score.transform("max"))[seats.won].all()


def public_bytes(view):
    return {name: view[name].tobytes() for name in view.dtype.names if not name.startswith("_")}


@pytest.mark.parametrize("name", GAMES)
@given(data=st.data())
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


def test_nothing_overflows_at_the_largest_deck_and_multiplier():
    rules = {setting.key: 0 for setting in find_game("burrito").settings if setting.key.startswith("deck.")}
    rules |= {"deck.food3": 190, "deck.hot_sauce_boss": 10, "points.food3": 100}
    rules |= {"hot_sauce_multipliers": [1000], "head_start": [1000, -1000]}
    for meals in ("open", "super-secret"):
        result = tacosim.run("burrito", "greedy", "random", games=2000, seed=1, rules=rules | {"meals": meals})
        seats = result.seats.astype({"food3": "int64"})
        expected = seats.food3 * 100 * np.where(seats.hot_sauce_boss > 0, 1000, 1) + np.where(seats.seat, -1000, 1000)
        assert (seats.score == expected).all() and seats.score.max() > 10**7
        summary = result.tables["summary"].set_index("metric").loc["mean_score"]
        assert summary.value == pytest.approx(expected.mean())
        assert summary.high - summary.value == pytest.approx(1.96 * expected.groupby(seats.game_id).mean().sem(), 0.01)


@pytest.mark.parametrize("name", GAMES)
def test_rows_depend_on_the_seed_alone(name):
    def rows(games, workers, seed=7):
        return tacosim.run(name, "expert", "random", games=games, workers=workers, seed=seed)

    one = rows(3000, 1)
    for workers in (2, 5):
        other = rows(3000, workers)
        assert other.games.equals(one.games) and other.table.equals(one.table)
    assert rows(1000, 2).games.equals(one.games[:1000])
    assert not rows(1000, 2, seed=8).games.equals(one.games[:1000])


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


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=15)
@given(data=st.data())
def test_every_built_in_plays_legally_under_any_rules(name, data):
    table = data.draw(tables(name))
    for strategy in [*find_game(name).roster, "master", "search:playouts=2"]:
        games = 1 if strategy.startswith("search") else 10
        rounds_end = table["rules"].get("tiles", True) and max(table["rules"].get("deck", [1])) < 9
        if games > 1 or rounds_end:
            assert tacosim.run(name, strategy, games=games, workers=1, **table).games_played == games


@pytest.mark.skipif("TACOSIM_BOUNDS_CHECKS" in os.environ, reason="This is that run.")
def test_the_invariants_hold_with_bounds_checks_on():
    chosen = "conserved or games_end or plays_legally or overflows"
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-k", chosen, "-p", "no:cacheprovider"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TACOSIM_BOUNDS_CHECKS": "1"})
    assert done.returncode == 0 and "7 passed" in done.stdout, done.stdout[-3000:]


def test_bounds_checks_catch_an_engine_that_oversteps():
    code = """
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.engine.records import blank, record
ROW = record(cells=("i8", 2), after="i8")
read = routine(lambda row, place: row.cells[place])
EntryPoint(lambda row, place: read(row, place), (ROW, numba.int64), None).call(blank(ROW), 2)
"""
    checked = os.environ | {"TACOSIM_BOUNDS_CHECKS": "1"}
    done = subprocess.run([sys.executable, "-c", f"import numba{code}"], capture_output=True, text=True, env=checked)
    assert "IndexError" in done.stderr
