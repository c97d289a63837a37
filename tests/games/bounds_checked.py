"""Invariants that test_invariants.py runs in a process of their own, with every engine index checked."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import tacosim
from games.any_rules import is_conserved, positions, tables
from tacosim.engine.records import MAX_MOVES
from tacosim.games import GAMES, find_game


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
    finished, sides = result.games.winner_seat.notna(), table["rules"].get("teams") or table["players"]
    assert (seats.groupby("game_id").won.sum() == finished * table["players"] // sides).all()
    can_loop = any(key.startswith("cards.") for key in table["rules"])
    assert finished.all() or can_loop or set(result.games.rounds[~finished]) == {1000}
    totals = seats.groupby(["game_id", seats.seat % sides]).score.transform("sum")
    assert (totals == totals.groupby(seats.game_id).transform("max"))[seats.won].all()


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
@settings(max_examples=15)
@given(data=st.data())
def test_every_built_in_plays_legally_under_any_rules(name, data):
    table = data.draw(tables(name))
    for strategy in [*find_game(name).roster, "casual", "master", "search:playouts=2"]:
        games = 1 if strategy.startswith("search") else 10
        rounds_end = table["rules"].get("tiles", True) and max(table["rules"].get("deck", [1])) < 9
        if games > 1 or rounds_end:
            assert tacosim.run(name, strategy, games=games, workers=1, **table).games_played == games
