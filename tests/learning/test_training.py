"""`train` and --adapt."""

import signal
import time
from pathlib import Path

import pytest

import tacosim
from tacosim.games import find_game
from tacosim.learn.players import read_player
from tacosim.training.loop import Optimiser
from tacosim.waiting import POLL_SECONDS

ONE_SPACE = {"exchange": False, "jumbo_attacks": False}
# Hands of two, and one duel: the card that is kept decides the game, so the best play keeps the lower.
KEEP_THE_LOWER = ONE_SPACE | {"board": [2], "deck": [2] * 6 + [0] * 6}


def train(save="ours.npz", **options):
    return tacosim.train(
        "tacocat", **{"start": "scratch", "games": 3000, "seed": 1, "test_games": 400, "save": save} | options
    )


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


def stop_after(monkeypatch, count):
    """Press Ctrl-C after so many rounds of training. The list that is returned grows with each round."""
    learn, rounds = Optimiser.step, []

    def learn_then_stop(*arguments):
        learn(*arguments)
        rounds.append(1)
        if len(rounds) == count:
            signal.raise_signal(signal.SIGINT)
            time.sleep(5 * POLL_SECONDS)  # for the main thread to notice

    monkeypatch.setattr(Optimiser, "step", learn_then_stop)
    return rounds


@pytest.mark.slow
@pytest.mark.parametrize(("study", "axes"), [(tacosim.compare, ("classic", "no-jumbo")), (tacosim.design, ())])
def test_a_study_that_is_stopped_while_it_adapts_goes_on_from_there(study, axes, monkeypatch):
    def play(folder, **options):
        Path(folder).mkdir(exist_ok=True)
        monkeypatch.setattr("tacosim.training.jobs._path", lambda name: Path(folder, name).absolute())
        return study("tacocat", *axes, games=60, adapt=320, trainings=1, workers=1, **options)

    rounds = stop_after(monkeypatch, 30)  # within the second training
    with pytest.raises(tacosim.Interrupted, match=r"Stopped after \d+ games .* The same command goes on"):
        play("stopped")
    resumed, rounds_in_all = play("stopped", seed=1), len(rounds)
    assert play("whole", seed=1).table.equals(resumed.table) and len(rounds) == 2 * rounds_in_all
    assert not list(Path("stopped").glob("*.checkpoint"))


@pytest.mark.slow
def test_an_interrupted_training_goes_on_to_the_same_player_on_any_workers(monkeypatch):
    train("whole.npz", workers=1)
    rounds = stop_after(monkeypatch, 50)
    with pytest.raises(tacosim.Interrupted, match="The same command goes on"):
        train(workers=2)
    train(workers=3)
    assert len(rounds) == 97 and not Path("ours.npz.checkpoint").exists()
    assert read_player(None, Path("ours.npz")).key == read_player(None, Path("whole.npz")).key
    with pytest.raises(tacosim.InputError, match="never overwritten"):
        train(games=99)


@pytest.mark.slow
def test_adapting_trains_each_set_of_rules_once_and_keeps_the_weights(monkeypatch):
    options = {"adapt": 300, "trainings": 1, "seed": 1, "levels": True}
    result = tacosim.compare("tacocat", "classic", "no-jumbo", games=40, out="kept", **options)
    players = [keys for arm in result._origin.plan.arms for keys in arm.trainings.values()]
    assert players[0] == players[1] != players[2] == players[3] and "master" in set(result.games.strategy_0)
    assert "without the luck of training" in repr(result)
    longer = tacosim.compare("tacocat", "classic", "no-jumbo", games=60, **options)
    monkeypatch.delattr("tacosim.training.jobs.set_up")
    assert tacosim.resume("kept", games=60).games.equals(longer.games)
    assert tacosim.replay("kept", game_id=3).winner_seat == longer.games.winner_seat[3]
    with pytest.raises(tacosim.InputError, match="the line-up has none"):
        tacosim.run("tacocat", "greedy", adapt=100)
