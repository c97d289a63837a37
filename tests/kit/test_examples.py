"""The example games, against exact figures and against OpenSpiel."""

import random

import numpy as np
import pytest

import tacosim
from support import COURT, CRAZY_EIGHTS, HOLD_AT_20, LIARS_DICE, PIG, share_error


@pytest.mark.parametrize(("strategy", "exact"), [("random", 0.53063), (HOLD_AT_20, 0.5347)])
def test_the_first_player_of_pig_wins_as_often_as_is_known(strategy, exact):
    won = tacosim.run(PIG, strategy, games=400_000, seed=1).games.winner_seat == 0
    assert abs(won.mean() - exact) < 3.5 * share_error(exact, len(won))


def test_the_value_of_a_card_is_that_of_being_dealt_it(write):
    """Each of two is dealt one of four cards, and the higher wins. So they win 0, 1/3, 2/3 and all of their games."""
    high = """
        from tacosim.kit import Pile, move, shuffle, win
        PLAYERS = 2
        RANK = {"a": 0, "b": 1, "c": 2, "d": 3}
        class Table:
            deck = Pile(list(RANK), seen_by="nobody")
        class Seat:
            hand = Pile(seen_by="owner")
        def setup(table):
            shuffle(table.deck)
            for seat in table.seats:
                move(table.deck, seat.hand)
        def turn(table, seat):
            win(table, max(table.seats, key=lambda each: RANK[each.hand[0]]))
        """
    result = tacosim.value(write("high.py", high), "random", games=5000, seed=1)
    effects = result.table.set_index("card").effect
    assert np.allclose(effects[list("abcd")], np.arange(4) / 3 - 0.5, atol=4 * share_error(0.5, 5000))
    forced = result.seats.query("arm == 'd'").groupby("game_id").won.sum()
    assert (forced == 1).all() and tacosim.replay("high.py", "random", card="d", seed=2).text.count(": d.") == 1


def test_a_tie_is_marked_and_goes_by_lot():
    games = tacosim.run(COURT, "random", players=2, games=20_000, seed=1).games
    tied = games[games.tied]
    assert (games.tied == (games.score_0 == games.score_1)).all() and len(tied) > 2000
    assert abs((tied.winner_seat == 0).mean() - 0.5) < 4 * share_error(0.5, len(tied))


def peer_games(name, count, figures):
    import pyspiel

    game, chance, rows = pyspiel.load_game(name), random.Random(1), []
    for _ in range(count):
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, odds = zip(*state.chance_outcomes())
                state.apply_action(chance.choices(outcomes, odds)[0])
            else:
                decisions += len(state.legal_actions()) > 1
                state.apply_action(chance.choice(state.legal_actions()))
        rows.append([decisions, *figures(state)])
    return np.array(rows, float)


def assert_alike(ours, theirs):
    error = np.sqrt(ours.var(axis=0) / len(ours) + theirs.var(axis=0) / len(theirs))
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 4 * error).all(), (ours.mean(axis=0), theirs.mean(axis=0))


def our_games(path, players, **options):
    return tacosim.sweep(path, f"players={players}", strategy="random", games=100_000, seed=1, **options).games


@pytest.mark.slow
@pytest.mark.parametrize("dice", [1, 3])
def test_random_liars_dice_agrees_with_open_spiel(dice):
    games = our_games(LIARS_DICE, 2, rules={"dice": dice})
    ours = np.array([games.decisions_0 + games.decisions_1, games.winner_seat == 0], float).T
    assert_alike(ours, peer_games(f"liars_dice(numdice={dice})", 40_000, lambda state: [state.returns()[0] > 0]))


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 5])
def test_random_crazy_eights_agrees_with_open_spiel(players):
    def figures(state):
        first = (state.history()[0] - 52 + 1) % players  # the dealer is drawn, and the next seat starts
        return [state.returns()[first], sum(state.returns()), max(state.returns()) == 0]

    games = our_games(CRAZY_EIGHTS, players)
    scores = games.filter(regex="^score_").to_numpy()
    ours = np.array(
        [games.filter(regex="^decisions_").sum(axis=1), scores[:, 0], scores.sum(1), scores.max(1) == 0], float
    )
    assert_alike(ours.T, peer_games(f"crazy_eights(players={players})", 10_000, figures))
