"""`train` and --adapt."""

import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import tacosim
from tacosim.games import find_game
from tacosim.learning.players import read_player
from tacosim.training import ppo

ONE_SPACE = {"exchange": False, "jumbo_attacks": False}
# Hands of two, and one duel: the card that is kept decides the game, so the best play keeps the lower.
KEEP_THE_LOWER = ONE_SPACE | {"board": [2], "deck": [2] * 6 + [0] * 6}


def train(save="ours.npz", **options):
    return tacosim.train(
        "tacocat", **{"start": "scratch", "games": 3000, "seed": 1, "test_games": 400, "save": save} | options
    )


def test_advantages_run_back_along_each_episode_alone():
    found = ppo.advantages(np.array([0.5, 0.25, 0.5]), np.array([0, 1.0, 0]), np.array([False, True, True]))
    assert found == pytest.approx([-0.25 + ppo.LAMBDA * 0.75, 0.75, -0.5])


@pytest.mark.slow
def test_self_play_finds_the_best_play_of_a_tiny_deck():
    result = train(rules=KEEP_THE_LOWER, games=20_000)
    assert result.plot().axes and result.tables["curve"].games.max() == 20_000
    for low in range(1, 6):
        table = {"hands": [[low, 6], [2, 3] if low == 1 else [1, 1]]}
        game = tacosim.new_game("tacocat", rules=KEEP_THE_LOWER, position=table, seed=1)
        assert game.describe(game.ask("ours.npz")) == "duel with 6"


@pytest.mark.slow
def test_self_play_finds_a_known_mixed_strategy():
    """Seat 0 serves +5 or -2 face down, and seat 1, two points ahead, then plays or discards its last card, an Envy.

    If the card went to seat 0, the +5 wins unless it is swapped, and the -2 ties if it is. Swapping two times
    in three makes those equal. If it went to seat 1, one time in three does.
    """
    deck = {f"deck.{key}": 0 for key in find_game("burrito").cards({})}
    deck |= {"deck.food3": 1, "deck.ache2": 1, "deck.order_envy": 1, "points.food3": 5}
    table = {"rules": deck | {"meals": "super-secret", "hand_size": 1, "head_start": [0, 2]}, "players": 2, "seed": 1}
    tacosim.train("burrito", start="scratch", games=120_000, test_games=1, save="ours.npz", **table)
    rows = tacosim.events("burrito", "ours.npz", game_ids=range(12_000), **table)
    moves = rows[rows.action.isin(["play", "discard"])]
    first, last = (moves[moves.seat == seat].set_index("game_id") for seat in (0, 1))
    swaps = (last.action == "play")[last.card == "order_envy"]
    assert first.action[swaps.index].eq("play").mean() > 0.95
    assert list(swaps.groupby(first.target).mean()) == pytest.approx([2 / 3, 1 / 3], abs=0.08)


@pytest.mark.slow
def test_a_counter_exploits_a_script_and_calls_its_edge_a_lower_bound(write):
    write("bot.py", "def rate(view, move):\n    return -move.card")
    result = train(rules=KEEP_THE_LOWER, against="bot.py", games=10_000)
    assert result.table.edge_low[0] > 0.15 and "a lower bound on how exploitable" in result.findings[0]


@pytest.mark.slow
def test_an_interrupted_training_goes_on_to_the_same_player_on_any_workers(monkeypatch):
    train("whole.npz", workers=1)
    learn, rounds = ppo.Learner.learn, []

    def learn_then_stop(*arguments):
        learn(*arguments)
        rounds.append(1)
        if len(rounds) == 50:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(ppo.Learner, "learn", learn_then_stop)
    with pytest.raises(tacosim.Interrupted, match="The same command goes on"):
        train(workers=2)
    train(workers=3)
    assert len(rounds) == 188 and not Path("ours.npz.checkpoint").exists()
    assert read_player(None, Path("ours.npz")).key == read_player(None, Path("whole.npz")).key
    with pytest.raises(tacosim.InputError, match="never overwritten"):
        train(games=99)


def test_without_the_extra_master_plays_and_training_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "optax", None)
    assert tacosim.run("tacocat", "master", games=2).games_played == 2
    for study in (train, lambda: tacosim.run("tacocat", adapt=77, games=1)):
        with pytest.raises(tacosim.InputError, match="-m pip install .*optax"):
            study()


@pytest.mark.slow
def test_adapting_trains_each_set_of_rules_once_and_keeps_the_weights(monkeypatch):
    options = {"adapt": 300, "trainings": 1, "seed": 1, "levels": True}
    result = tacosim.compare("tacocat", "classic", "no-jumbo", games=40, out="kept", **options)
    players = [keys for arm in result._origin.plan.arms for keys in arm.trainings.values()]
    assert players[0] == players[1] != players[2] == players[3] and "master" in set(result.games.strategy_0)
    assert "do not cover the luck of training" in repr(result)
    longer = tacosim.compare("tacocat", "classic", "no-jumbo", games=60, **options)
    monkeypatch.setitem(sys.modules, "optax", None)
    assert tacosim.resume("kept", games=60).games.equals(longer.games)
    assert tacosim.replay("kept", game_id=3).winner_seat == longer.games.winner_seat[3]
    with pytest.raises(tacosim.InputError, match="the line-up has none"):
        tacosim.run("tacocat", "greedy", adapt=100)
