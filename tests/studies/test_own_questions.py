"""Events, rows and a user's own measure."""

import numpy as np
import pandas as pd
import pytest

import tacosim
from tacosim.live import replay as events


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_recorded_events_are_those_of_a_replay_whole_or_in_parts(game, monkeypatch):
    result = tacosim.run(game, "greedy", "random", games=300, seed=1)
    whole = tacosim.events(result)
    for game_id in (0, 128, 299):
        assert (
            whole.query("game_id == @game_id")
            .reset_index(drop=True)
            .equals(tacosim.replay(result, game_id=game_id).events)
        )
    assert list(tacosim.events(result, game_ids=[7, 3, 4]).game_id.unique()) == [7, 3, 4]
    monkeypatch.setattr(events, "USUAL_HAPPENINGS", 1)
    parts = list(tacosim.events(result, part_games=200))
    assert len(parts) == 2 and pd.concat(parts, ignore_index=True).equals(whole)
    assert whole.memory_usage(deep=True).sum() < 40 * len(whole)


@pytest.mark.slow
def test_the_last_cards_event_names_its_card_to_those_who_see_it():
    rows = tacosim.events("burrito", "expert", seed=1, game_ids=range(50))
    is_last = rows.action == "last_card"
    assert is_last.sum() >= 50 and list(rows.card[is_last]) == list(rows.card.shift()[is_last])
    for variant, expected in (("secret", {"unknown"}), ("no-show", set())):
        seen = pd.concat(
            tacosim.replay("burrito", "random", variant=variant, seed=1, game_id=n, seat=0).events for n in range(9)
        )
        others = seen.query("action == 'last_card' and seat != 0")
        assert set(others.card) & {"unknown"} == expected and bool(len(others)) == bool(expected)


def test_measure_gives_a_built_in_metrics_figures():
    result = tacosim.compare("burrito", "classic", "secret", strategy="greedy", skill=False, games=500, seed=1)
    figures = ["value", "low", "high", "delta", "delta_low", "delta_high"]
    for metric, values in (("turns", "turns"), ("tied", result.games.tied), ("turns", lambda games: games.turns[::-1])):
        expected = result.table[result.table.metric == metric][figures].to_numpy()
        assert result.measure(values)[figures].to_numpy() == pytest.approx(expected)
    shifted = result.measure(result.games.turns + 1e9)
    assert list(shifted.high - shifted.low) == pytest.approx(list(expected[:, 2] - expected[:, 1]), rel=1e-4)
    long = result.games.turns.where(result.games.turns > 45)
    assert list(result.measure(long).value) == pytest.approx(list(long.groupby(result.games.arm, observed=True).mean()))
    for wrong in ([1, 2], ["a"] * 1000, np.full(1000, np.inf)):
        with pytest.raises(tacosim.InputError, match="measure needs"):
            result.measure(wrong)


def test_measure_plays_nothing_again_once_the_games_are_read(monkeypatch):
    result = tacosim.run("burrito", "greedy", games=200, seed=1)
    turns = result.games.turns.mean()
    monkeypatch.setattr(type(result), "read", lambda *columns: pytest.fail("the games were played again"))
    assert result.measure("turns").value[0] == pytest.approx(turns)


def test_seats_of_tables_of_several_sizes_line_up_with_games():
    result = tacosim.sweep("burrito", "players=2..4", strategy="random", games=50, seed=1, out="kept")
    for seats in (tacosim.load("kept").seats, result.games is not None and result.seats):
        assert len(seats) == 50 * 9 and seats.won.sum() == 150 and not seats.isna().any().any()
        last = seats.query("seat == 3")
        assert list(last.score) == list(result.games.score_3.dropna()) and set(last.arm) == {"players=4"}
