"""A world could be true for all that its seat has seen, and tells that seat nothing more."""

import random

import numpy as np
import pytest

import tacosim
from support import COURT, CRAZY_EIGHTS, GAMES_FOLDER, LIARS_DICE, WHIST, share_error
from tacosim.engine import loop
from tacosim.engine.plainview import plain
from tacosim.jit.intrinsics import as_argument
from tacosim.kit.game import declaration_of
from tacosim.kit.objects import classes_of


def table_of(game, state):
    return classes_of(declaration_of(game._session.game), True).table(plain(state), 0)


def world(game, key):
    """The table of a sampled world, with nothing hidden, or None if none was found."""
    job = game._session.job
    loop.allow_playouts(game._session.game, job)
    job["playout_table"]["state"]["consult"] = job["playout_count"] = 0
    is_found = loop.explore(game._session.game).call(as_argument(job), key, loop.SET_TABLE, 0) != loop.NO_WORLD
    return table_of(game, job["playout_table"]["state"]) if is_found else None


def chances(game, strategy="random"):
    return dict(zip(map(game.describe, game.moves()), game.advice(0.03, strategy).win_rate))


@pytest.mark.parametrize("players", [3, 5])
def test_a_move_that_wins_outright_is_sure_after_many_secret_picks(players, capsys):
    game = tacosim.new_game(GAMES_FOLDER / "reveal.py", players=players, seed=1)
    while "win" not in game.moves():
        game.apply(game.moves()[-1 - game.to_play])
    assert chances(game) == chances(game, "casual") == {"win": 1, "lose": 0}
    assert "Teaching" not in capsys.readouterr().err


def test_a_seat_that_could_not_follow_suit_never_holds_it():
    games = (tacosim.new_game(GAMES_FOLDER / "void.py", seed=seed) for seed in range(20))
    game = next(each for each in games if list(each.view().trick) == ["club"])
    assert chances(game) == {"has it": 0, "lacks it": 1}


def test_a_secret_answer_is_drawn_from_that_seats_strategy():
    game = tacosim.new_game(GAMES_FOLDER / "sealed.py", seed=1)
    first = chances(game, "casual")
    game.apply("feather")
    for found in (first, chances(game, "casual")):
        assert (found["net"], found["feather"]) == (1, 0) and found["hammer"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
def test_a_hidden_number_whose_changes_are_all_public_is_known():
    game, luck = tacosim.new_game(GAMES_FOLDER / "lowest.py", seed=1), random.Random(1)
    for _ in range(25):
        game.apply(luck.choice(game.moves()))
    truth = [seat.chips for seat in table_of(game, game._session.state).seats]
    assert all([seat.chips for seat in world(game, key).seats] == truth for key in range(20)) and len(set(truth)) > 1


def test_without_a_world_there_is_no_number(write):
    needle = """
        from tacosim.kit import Number, ask, roll, win
        PLAYERS = 2
        class Table:
            mixed = Number(0, 1_000_000)
        def turn(table, seat):
            table.mixed = (roll(seat.next, 9973) * 9973 + roll(seat.next, 9973)) * 7919 % 999_983
            win(table, seat if ask(seat, [True, False]) else seat.next)
        """
    with pytest.warns(tacosim.TacosimWarning, match="no deal that fits"):
        assert tacosim.new_game(write("needle.py", needle), seed=1).advice(0.01, "random").win_rate.isna().all()


@pytest.mark.slow
def test_worlds_of_whist_keep_every_void_and_owe_nothing_to_the_true_hands():
    """The voids are worked out here, from the cards that were played."""
    luck, voids_met, hits, expected = random.Random(1), 0, 0, 0.0
    for seed in range(12):
        game, voids, led = tacosim.new_game(WHIST, seed=seed), set(), None
        while not game.over:
            plays = game.events.query("action == 'hand to trick'")
            for number, (seat, card) in enumerate(zip(plays.seat, plays.card.astype(str))):
                suit = card.rpartition("_")[2]
                led = led if number % 4 else suit
                voids |= {(seat, led)} if suit != led else set()
            rival = (game.to_play + 1) % 4
            truth, samples = set(table_of(game, game._session.state).seats[rival].hand), []
            for key in range(12):
                hands = [list(seat.hand) for seat in world(game, key).seats]
                assert not any(card.endswith(suit) for seat, suit in voids for card in hands[seat])
                assert sorted(hands[game.to_play]) == sorted(game.view().seats[0].hand)
                samples.append(set(hands[rival]))
            voids_met += len(voids)
            hits += np.mean([len(each & truth) for each in samples])
            expected += np.mean([len(a & b) for a, b in zip(samples, samples[1:])])
            game.apply(luck.choice(game.moves()))
    assert voids_met > 100 and hits == pytest.approx(expected, rel=0.08)


@pytest.mark.slow
@pytest.mark.parametrize("path", [COURT, CRAZY_EIGHTS, GAMES_FOLDER / "intrigue.py", GAMES_FOLDER / "together.py"])
def test_worlds_of_random_games_agree_with_the_view(path):
    luck, tried, found = random.Random(0), 0, 0
    for seed in range(8):
        game = tacosim.new_game(path, players=3, seed=seed)
        while not game.over:
            sampled, tried = world(game, tried), tried + 1
            found += sampled is not None
            for place, seen in enumerate(game.view().seats if sampled else ()):
                hand = list(sampled.seats[(game.to_play + place) % 3].hand)
                assert len(hand) == len(seen.hand)
                assert all(hand.count(card) >= seen.hand.count(card) for card in seen.hand if card != "?")
            game.apply(luck.choice(game.moves()))
    assert found > 0.99 * tried


@pytest.mark.slow
def test_games_that_look_the_same_to_a_seat_have_the_same_worlds():
    by_sight, twins = {}, 0
    for seed in range(400):
        game = tacosim.new_game(GAMES_FOLDER / "intrigue.py", players=3, seed=seed)
        for _ in range(2):
            game.apply(game.moves()[0]) if not game.over else None
        if not game.over:
            happenings = game._session.happenings(0, game.to_play)
            worlds = [[list(seat.hand) for seat in world(game, key).seats] for key in range(5)]
            sight = (game.to_play, tuple(each[:6] for each in happenings))
            twins += sight in by_sight
            assert by_sight.setdefault(sight, worlds) == worlds
    assert twins > 50


@pytest.mark.slow
def test_a_replay_shows_no_sign_of_whether_a_rival_had_a_choice():
    text = tacosim.replay(GAMES_FOLDER / "intrigue.py", "random", players=4, seed=7, seat=0).text
    turns = text.split("\nTurn ")[1:-1]
    assert turns and not any("  |" in turn for turn in turns if "(0)." not in turn.splitlines()[0])


def test_a_world_does_not_depend_on_the_other_die():
    def guesses(game):
        return [world(game, key).seats[1].dice[0] for key in range(300)]

    games = [tacosim.new_game(LIARS_DICE, seed=1, game_id=game_id) for game_id in range(30)]
    alike = [game for game in games if game.view(0).seats[0].dice[0] == games[0].view(0).seats[0].dice[0]]
    other = next(game for game in alike if game.view(1).seats[0].dice[0] != alike[0].view(1).seats[0].dice[0])
    assert guesses(alike[0]) == guesses(other)
    assert np.abs(np.bincount(guesses(other))[1:] / 300 - 1 / 6).max() < 4 * share_error(1 / 6, 300)
