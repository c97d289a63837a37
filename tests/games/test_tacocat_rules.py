"""Each rule of Tacocat Spelled Backwards, from a set position."""

import pytest

import tacosim
from support import make, open_moves
from tacosim.games.tacocat import ATTACKING, DUELLING, EXCHANGING, NO_TARGET


def table(first, second, rules=None, **parts):
    return tacosim.new_game("tacocat", rules=rules, position={"hands": [first, second], **parts}, seed=1)


def hand(game, seat):
    return [rank for rank, copies in enumerate(game.view(seat).hand) for _ in range(copies)]


def test_each_round_deals_the_number_on_the_pawns_space():
    board = [2, 3, 4, 5, 6]
    events = tacosim.events("tacocat", "random", rules={"board": board}, seed=1, game_ids=range(20))
    rounds = events.assign(deal=(events.action == "begin").cumsum()).query("action == 'deal'")
    sizes = rounds.groupby(["deal", "seat", "pawn"]).size()
    assert {(pawn, size) for (_, _, pawn), size in sizes.items()} == set(enumerate(board))


def test_on_the_centre_neither_sees_the_others_exchange_until_both_have_chosen():
    keen = make(table([3, 4, 5], [6, 7, 8], pile=[1, 2, 12]), "set aside 3", "set aside 4", "stop exchanging")
    view = keen.view()
    assert (view.opponent_hand_size, view.pile_size, sum(view.discards), view.exchange_left) == (3, 32, 0, 3)
    make(keen, "set aside 6", "stop exchanging")
    assert (hand(keen, 0), hand(keen, 1), sum(keen.view().discards)) == ([1, 2, 5], [7, 8, 12], 3)


def test_the_arrows_player_exchanges_first_and_sets_the_limit():
    game = table([3, 4, 5], [6, 7, 8], pawn=1)
    assert game.to_play == 1
    view = make(game, "set aside 6", "stop exchanging").view()
    assert (game.to_play, view.discards[6], view.exchange_left) == (0, 1, 1)
    assert make(game, "set aside 3").view().phase == DUELLING


def test_no_exchange_follows_an_arrows_player_who_stands():
    assert make(table([3, 4], [6, 7], pawn=5), "stop exchanging").view().phase == DUELLING


def test_the_exchange_ends_by_itself_with_the_hand():
    game = make(table([3, 4], [6, 7], pawn=5), "set aside 3", "set aside 4")
    assert (game.to_play, game.view().phase) == (1, EXCHANGING)


@pytest.mark.parametrize(
    ("arrows", "pointed"),
    [("away", [1, 1, 0, 0]), ("toward", [0, 0, 1, 1]), (["away", "toward", "away", "toward", "away"], [1, 0, 1, 0])],
)
def test_arrows(arrows, pointed):
    rules = {"arrows": arrows, "board": [4] * 5}
    found = [table([3, 4], [6, 7], rules, pawn=pawn).view(0).arrow for pawn in range(5)]
    assert found == [*pointed[:2], NO_TARGET, *pointed[2:]]


def test_the_duel_is_unseen_and_its_higher_card_attacks():
    game = make(table([3, 4, 9], [6, 7, 10], "no-exchange"), "duel with 9")
    assert (sum(game.view().discards), game.view().opponent_hand_size) == (0, 3)
    make(game, "duel with 10")
    assert (game.to_play, game.view().phase, hand(game, 0)) == (1, ATTACKING, [3, 4])


def test_a_tied_duel_is_fought_again_unless_one_card_is_left():
    game = make(table([1, 4, 9], [2, 4, 9], "no-exchange"), "duel with 9", "duel with 9")
    assert game.view().phase == DUELLING
    assert make(game, "duel with 4", "duel with 4").scores == [1, 0]


def test_attacks_are_singles_sets_and_runs():
    attacks = open_moves(table([3, 3, 3, 4, 5, 6], [1, 2, 7, 8, 9, 10], to_play=0))
    expected = ["3", "4", "5", "6", "3 3", "3 3 3", "3 4 5", "4 5 6", "3 4 5 6"]
    assert sorted(attacks) == sorted(f"attack with {cards}" for cards in expected)


def test_an_attack_leaves_a_card_in_hand():
    assert len(table([3, 4, 5], [1, 2, 7], to_play=0).moves()) == 3
    assert open_moves(table([3, 3, 3], [1, 2, 7], to_play=0)) == ["attack with 3", "attack with 3 3"]


def test_without_jumbo_attacks_only_singles_attack():
    assert len(table([3, 3, 4, 5], [1, 2, 7, 8], "no-jumbo", to_play=0).moves()) == 3


@pytest.mark.parametrize(("variant", "more"), [("classic", ["sacrifice 2"]), ("must-defend", [])])
def test_answers(variant, more):
    game = make(table([1, 3, 4, 6], [2, 5, 6, 9], variant, to_play=0), "attack with 6")
    assert open_moves(game) == ["defend with 6", "defend with 9", *more]


def test_the_lowest_card_defends_if_it_is_high_enough():
    game = make(table([1, 3, 4], [3, 5, 6], to_play=0), "attack with 3")
    assert open_moves(game) == ["defend with 3", "defend with 5", "defend with 6"]


@pytest.mark.parametrize(("last", "attacker"), [("defend with 7", 1), ("sacrifice 2", 0)])
def test_a_jumbo_is_answered_highest_first_and_only_a_full_defence_takes_the_attack(last, attacker):
    game = make(table([1, 4, 5, 6, 11], [2, 7, 8, 9, 10], to_play=0), "attack with 4 5 6")
    answered = []
    for answer in ("defend with 9", "defend with 8", last):
        answered.append(game.view().attack_card)
        make(game, answer)
    assert (answered, game.to_play) == ([6, 5, 4], attacker)


@pytest.mark.parametrize(("last", "pawn", "scores", "after"), [(1, 3, [1, 0], 2), (5, 3, [0, 1], 4), (3, 3, [0, 0], 3)])
def test_the_lower_last_card_wins_and_a_tie_on_the_centre_moves_nothing(last, pawn, scores, after):
    game = make(table([last, 12], [2, 3], pawn=pawn, to_play=0), "attack with 12")
    view = game.view(0)
    assert (game.scores, view.pawn, view.round_number) == (scores, after, 2)
    assert view.board.covered[3] == (after != 3)


def test_a_tie_goes_to_the_arrows_player():
    assert make(table([3, 12], [2, 3], pawn=1, to_play=0), "attack with 12").scores == [0, 1]


def test_reaching_the_goal_wins():
    assert make(table([1, 12], [2, 3], pawn=0, to_play=0), "attack with 12").winner_seat == 0


@pytest.mark.parametrize(("variant", "revisits"), [("classic", False), ("no-tiles", True)])
def test_the_pawn_skips_covered_spaces(variant, revisits):
    events = tacosim.events("tacocat", "random", variant=variant, seed=1, game_ids=range(20))
    assert events[events.action == "round_won"].duplicated(["game_id", "pawn"]).any() == revisits


def test_with_tiles_the_winner_always_has_four_rounds():
    seats = tacosim.run("tacocat", "greedy", "random", games=20_000, seed=1).seats
    assert set(seats.score[seats.won]) == {4}
    assert set(seats.score[~seats.won]) == {0, 1, 2, 3}


ONE_RANK = {"deck": [40] + [0] * 11}


def test_a_game_that_cannot_end_is_unfinished():
    result = tacosim.run("tacocat", "greedy", "random", games=6, seed=1, rules=ONE_RANK)
    assert result.games.winner_seat.isna().all() and set(result.games.rounds) == {1000}
    assert list(result.table.wins) == [0, 0] and list(result.table.unfinished) == [6, 6]
    assert not result.seats.won.any()
    assert "unfinished" in result.findings[0]


@pytest.mark.parametrize(
    ("study", "arguments"),
    [
        ("run", ["random"]),
        ("value", ["random"]),
        ("compare", ["classic", "no-jumbo"]),
        ("tournament", ["random", "greedy"]),
    ],
)
def test_unfinished_games_put_no_nan_in_a_table(study, arguments):
    result = getattr(tacosim, study)("tacocat", arguments, games=3, seed=1, rules=ONE_RANK)
    assert not any(
        table.select_dtypes("number").drop(columns="pile", errors="ignore").isna().any().any()
        for table in result.tables.values()
    )
    assert "nan" not in repr(result).lower().split()
    assert result.plot().axes


def test_results_say_what_is_assumed_until_the_owner_types_it_in():
    assert "assumed: deck, board, arrows" in repr(tacosim.run("tacocat", "random", games=10))
    own = {"deck": [3] * 12, "board": [5, 7, 5], "arrows": "toward"}
    assert "assumed" not in repr(tacosim.run("tacocat", "random", games=10, rules=own))
