"""Each rule of Taco vs. Burrito, from a set position."""

from collections import Counter

import pytest

import tacosim
from support import make, open_moves, share_error
from tacosim.games.burrito import (
    ACHE3,
    BLOCKING,
    FOOD1,
    FOOD2,
    FOOD3,
    HEALTH_INSPECTOR,
    HIDDEN,
    HOT_SAUCE_BOSS,
    NO_BUENO,
    ORDER_ENVY,
    PLAY,
    TRASH_PANDA,
    TURN,
    UNKNOWN,
    leader,
    meal_score,
    score_change,
    unseen,
)

BOSS, PANDA, CROW, ENVY = "hot_sauce_boss", "trash_panda", "crafty_crow", "order_envy"
FIGHT, NO, INSPECTOR = "food_fight", "no_bueno", "health_inspector"
SPARE = ["food1", "food2"]
ROOMY = {"deck.food1": 30, "deck.hot_sauce_boss": 5}


def table(*hands, rules=None, pile=("food1",) * 6, seed=1, **parts):
    position = {"hands": hands, "pile": pile, **parts}
    return tacosim.new_game("burrito", rules=[ROOMY, rules or {}], position=position, seed=seed)


def meal(game, seat):
    return [card for card, copies in enumerate(game.view(seat).seats[0].meal) for _ in range(copies)]


def test_the_deal_gives_no_inspector_and_leaves_the_rest_as_the_pile():
    events = tacosim.events("burrito", "random", players=3, seed=1, rules={"hand_size": 7}, game_ids=range(40))
    dealt = events[events.action == "deal"]
    assert set(dealt.groupby(["game_id", "seat"]).size()) == {7}
    assert INSPECTOR not in set(dealt.card)
    first_turns = events[(events.action == "begin") & (events.turn == 1)]
    assert set(zip(first_turns.seat, first_turns.pile_size)) == {(0, 56 - 21)}


def test_a_turn_lists_each_distinct_play_once():
    game = table(["food1", CROW, ENVY, PANDA, FIGHT, NO], SPARE, SPARE, meals=[["food2"], [], ["food3"]])
    assert sorted(open_moves(game)) == sorted(
        [f"serve Food +1 to seat {seat}" for seat in range(3)]
        + ["play Crafty Crow on seat 2", "play Order Envy on seat 1", "play Order Envy on seat 2", "play Food Fight"]
        + [f"discard {name}" for name in ("Food +1", "Crafty Crow", "Order Envy", "Trash Panda", "Food Fight")]
        + ["discard No Bueno"]
    )


def test_a_discard_cannot_be_blocked():
    game = make(table([BOSS], [NO]), "discard Hot Sauce Boss")
    assert (game.view().phase, game.view().trash[HOT_SAUCE_BOSS]) == (TURN, 1)


def test_blockers_are_asked_clockwise_and_afresh_after_each_block():
    game = make(table([BOSS, NO], [NO, NO], SPARE, [NO]), "serve Hot Sauce Boss to seat 0")
    asked = []
    for answer in ("pass", "play No Bueno", "pass", "play No Bueno", "pass"):
        asked.append(game.to_play)
        make(game, answer)
    assert asked == [1, 3, 0, 1, 0]
    assert meal(game, 0) == [HOT_SAUCE_BOSS]
    assert game.view().trash[NO_BUENO] == 2
    assert game.view(3).seats[0].hand_size == 0


def test_one_block_trashes_the_card_and_ends_the_turn():
    game = make(table([BOSS], [NO]), "serve Hot Sauce Boss to seat 0", "play No Bueno")
    assert (meal(game, 0), game.view().trash[HOT_SAUCE_BOSS], game.to_play) == ([], 1, 1)


@pytest.mark.parametrize(
    ("setting", "blockable"), [("any", [True, True, True]), ("non-food", [False, True, True]), ("actions", [0, 0, 1])]
)
def test_what_can_be_blocked(setting, blockable):
    plays = ("serve Food +1 to seat 0", "serve Tummy Ache -1 to seat 1", "play Food Fight")
    games = [make(table(["ache1", FIGHT], [NO], rules={"no_bueno_blocks": setting}), play) for play in plays]
    assert [game.view().phase == BLOCKING for game in games] == blockable


def test_a_drawn_inspector_trashes_the_meal_and_ends_the_turn():
    game = table(SPARE, [NO], meals=[["food3", BOSS], ["food2"]], pile=[INSPECTOR, "food1", "food1"])
    view = game.view()
    assert (game.to_play, view.turn, meal(game, 0), meal(game, 1)) == (1, 2, [], [FOOD2])
    assert [view.trash[card] for card in (FOOD3, HOT_SAUCE_BOSS, HEALTH_INSPECTOR)] == [1, 1, 1]


def test_a_targeted_inspector_hits_any_meal():
    game = table(SPARE, [NO], meals=[["food3"], ["food2"]], pile=[INSPECTOR, "food1"], rules="targeted-inspector")
    assert open_moves(game) == ["trash seat 0's meal", "trash seat 1's meal"]
    make(game, "trash seat 1's meal")
    assert (meal(game, 0), meal(game, 1), game.view().phase) == ([FOOD3], [], TURN)


def test_a_panda_takes_a_card_that_all_then_know_of():
    game = make(table([PANDA], SPARE, trash=[BOSS, "food2"]), "play Trash Panda")
    assert open_moves(game) == ["take Food +2", "take Hot Sauce Boss"]
    view = make(game, "take Hot Sauce Boss").view(1)
    assert (view.seats[1].hand[HOT_SAUCE_BOSS], view.trash[HOT_SAUCE_BOSS], view.trash[TRASH_PANDA]) == (1, 0, 1)


def test_an_inspector_taken_with_a_panda_fires():
    game = make(table([PANDA], SPARE, trash=[INSPECTOR], meals=[["food3"], []]), "play Trash Panda")
    assert (meal(game, 0), game.view(0).hand[HEALTH_INSPECTOR], game.view().trash[HEALTH_INSPECTOR]) == ([], 0, 1)


@pytest.mark.parametrize("retakes", [0, 1, 2])
def test_a_panda_takes_a_panda_only_so_often(retakes):
    game = table([PANDA], SPARE, trash=[PANDA], rules={"panda_retakes": retakes}, pile=["food1"] * 12)
    for _ in range(retakes):
        assert "play Trash Panda" in open_moves(game)
        make(game, "play Trash Panda", "serve Food +1 to seat 1")
    assert "play Trash Panda" not in open_moves(game)


def test_a_crow_steals_after_the_blocking():
    game = make(table([CROW], [NO], meals=[[], ["food3", BOSS]]), "play Crafty Crow on seat 1", "pass")
    make(game, "take Hot Sauce Boss from seat 1")
    assert (meal(game, 0), meal(game, 1)) == ([HOT_SAUCE_BOSS], [FOOD3])


@pytest.mark.parametrize(
    ("back", "meals"),
    [("send Food +3 back", [[FOOD1, FOOD3], [ACHE3]]), ("send nothing back", [[FOOD1], [FOOD3, ACHE3]])],
)
def test_the_swapping_crow(back, meals):
    game = table([CROW], SPARE, SPARE, meals=[["ache3", "food1"], [], ["food3"]], rules="craftiest-crow")
    make(game, "play Crafty Crow on seat 0", "take Tummy Ache -3 from seat 0")
    assert open_moves(game) == ["give it to seat 1", "give it to seat 2"]
    make(game, "give it to seat 2")
    assert open_moves(game) == ["send Food +3 back", "send nothing back"]
    make(game, back)
    assert [meal(game, 0), meal(game, 2)] == meals


@pytest.mark.parametrize(("setting", "bosses"), [("meal-and-hand", 1), ("meal", 0)])
def test_order_envy(setting, bosses):
    rules = {"order_envy": setting, "head_start": [10]}
    game = make(
        table([ENVY], [BOSS], SPARE, meals=[["ache3"], ["food3"], []], rules=rules), "play Order Envy on seat 1"
    )
    assert game.scores == [13, -3, 0]
    assert (game.view(0).hand[HOT_SAUCE_BOSS], game.view(0).trash[ORDER_ENVY]) == (bosses, 1)
    assert game.view(1).seats[2].hand[HOT_SAUCE_BOSS] == game.view(0).seats[1].hand[FOOD1] == bosses
    assert not any(game.view(2).seats[1].hand)


@pytest.mark.parametrize(("winner_plays", "next_seat"), [(True, 2), (False, 1)])
def test_a_food_fight_goes_on_among_those_tied(winner_plays, next_seat):
    flips = ["food3", BOSS, "food3", "ache3", "food2"]
    rules = {"fight_winner_plays_next": winner_plays}
    game = make(table([FIGHT], SPARE, SPARE, pile=["food1", *flips, "food1"], rules=rules), "play Food Fight")
    assert (game.to_play, len(game.moves())) == (2, 4)
    make(game, "take Hot Sauce Boss")
    assert (game.to_play, game.view(0).seats[2].hand[HOT_SAUCE_BOSS], game.view().pile_size) == (next_seat, 1, 4)


def test_a_food_fight_uses_the_house_points_and_counts_aches_as_nothing():
    game = table([FIGHT], SPARE, pile=["food1", "ache3", BOSS, "food3", "food1"], rules={"points.food1": 9})
    assert make(game, "play Food Fight").to_play == 1


def test_a_fights_winner_who_takes_an_inspector_still_plays_next():
    pile = ["food1", "food3", INSPECTOR, "food1"]
    game = make(table([FIGHT], SPARE, pile=pile, meals=[["food2"], []]), "play Food Fight", "take Health Inspector")
    assert (game.to_play, meal(game, 0)) == (0, [])


def test_a_food_fight_is_off_when_the_pile_runs_out():
    game = make(table([FIGHT], SPARE, pile=["food1", "food3", "food3", "food3"]), "play Food Fight")
    assert (game.to_play, game.view().phase, game.view().pile_size) == (1, TURN, 2)


def test_the_last_card_cannot_be_blocked():
    game = make(table(["food3"], [NO, NO], pile=[]), "serve Food +3 to seat 0")
    assert (game.over, game.scores, game.winner_seat) == (True, [3, 0], 0)


def test_a_blockable_last_card_still_ends_the_game():
    game = table(["food3"], [NO, NO], pile=[], rules={"last_card_blockable": True})
    make(game, "serve Food +3 to seat 0", "play No Bueno")
    assert (game.over, game.scores) == (True, [0, 0])


def test_a_no_bueno_can_be_the_last_card():
    odd = make(table(["food3", NO, NO], [NO], pile=[]), "serve Food +3 to seat 0", "play No Bueno")
    even = make(table(["food3", NO], [NO, NO], pile=[]), "serve Food +3 to seat 0", "play No Bueno", "play No Bueno")
    assert (odd.over, odd.scores, even.over, even.scores) == (True, [0, 0], True, [3, 0])


def test_the_game_ends_even_if_the_last_card_refills_the_hand():
    assert make(table([PANDA], SPARE, pile=[], trash=[BOSS]), "play Trash Panda").over


def test_a_hand_emptied_early_ends_the_game_once_the_pile_is_gone():
    game = make(table(SPARE, SPARE, [NO], pile=["food1"] * 2), "serve Food +1 to seat 0", "play No Bueno")
    assert not game.over
    assert make(game, "discard Food +1").over


def test_an_empty_hand_can_end_the_game_at_once():
    assert make(table([], SPARE), "discard Food +1").over is False
    game = table(SPARE, [NO], rules={"empty_hand_ends": "at-once"})
    assert make(game, "serve Food +1 to seat 0", "play No Bueno").over


@pytest.mark.parametrize(
    ("cards", "rules", "score"),
    [
        (["food3", "food2", "ache1"], {}, 4),
        (["food3", BOSS], {}, 6),
        (["food3", BOSS, BOSS], {}, 12),
        (["food3", BOSS, BOSS], "triple-sauce", 9),
        (["food3", BOSS, BOSS, BOSS], {}, 12),
        (["food1", "ache3", BOSS], {}, -4),
        (["food3", BOSS], {"head_start": [5]}, 11),
        (["food3", "ache1"], {"points.food3": 50, "points.ache1": -7}, 43),
    ],
)
def test_scoring(cards, rules, score):
    game = make(table(["food1"], SPARE, meals=[cards, []], pile=[], rules=rules), "discard Food +1")
    assert game.scores == [score, 0]


@pytest.mark.slow
def test_a_tie_gives_each_tied_player_the_same_chance():
    meals = [["food2"], ["food1"], ["food2"]]
    games = (table(["food1"], SPARE, SPARE, meals=meals, pile=[], seed=seed) for seed in range(200))
    winners = Counter(make(game, "discard Food +1").winner_seat for game in games)
    assert set(winners) == {0, 2}
    assert abs(winners[0] / 200 - 0.5) < 4 * share_error(0.5, 200)


@pytest.mark.parametrize(("variant", "seen_by"), [("secret", [1, 1, 0]), ("super-secret", [1, 0, 0])])
def test_who_sees_a_face_down_card(variant, seen_by):
    game = make(table(["ache3"], [NO], SPARE, rules=variant), "serve Tummy Ache -3 to seat 1")
    view = game.view()
    assert (view.pending_card, view.pending_target) == (UNKNOWN, 0)
    assert (view.events[0].action, view.events[0].card, view.events[0].seat) == (PLAY, UNKNOWN, 2)
    make(game, "pass")
    assert [game.view(seat).seats[(1 - seat) % 3].meal[ACHE3] for seat in range(3)] == seen_by
    assert list(game.view(2).seats[2].hidden_by[:3]) == [0, 1, 0]


@pytest.mark.parametrize(("variant", "score"), [("secret", 3), ("super-secret", 0)])
def test_a_meal_taken_by_order_envy_is_seen_only_if_its_owner_may_look(variant, score):
    game = make(table([ENVY], SPARE, meals=[["food2"], ["food3"]], rules=variant), "play Order Envy on seat 1")
    assert [meal_score(game.view(0), seat) for seat in range(2)] == [score, 2]


def test_a_face_down_play_lowers_every_known_meal_card():
    game = table([PANDA, PANDA], SPARE, trash=[BOSS, NO], rules="secret", pile=["food1"] * 9)
    make(game, "play Trash Panda", "take Hot Sauce Boss", "serve Food +1 to seat 1")
    make(game, "play Trash Panda", "take No Bueno", "discard Food +1")
    assert game.view(1).seats[1].hand[HOT_SAUCE_BOSS] == 1
    known = make(game, "serve Food +1 to seat 0").view(1).seats[1].hand
    assert (known[HOT_SAUCE_BOSS], known[NO_BUENO]) == (0, 1)


@pytest.mark.slow
def test_a_crow_takes_at_random_from_a_hidden_meal():
    meals = [[], ["food3", "food1", "food1"]]
    games = (table([CROW], SPARE, meals=meals, rules="secret", seed=seed) for seed in range(200))
    taken = Counter(meal(make(game, "play Crafty Crow on seat 1"), 0)[0] for game in games)
    assert abs(taken[FOOD3] / 200 - 1 / 3) < 4 * share_error(1 / 3, 200)


def test_a_blind_swap_sends_back_one_or_none_and_never_the_card_just_brought():
    for seed in range(10):
        game = table([CROW], SPARE, meals=[["ache3"], ["food3"]], rules="secret+craftiest-crow", seed=seed)
        assert open_moves(make(game, "play Crafty Crow on seat 0")) == ["send a hidden card back", "send nothing back"]
        assert meal(make(game, "send a hidden card back"), 0) == [FOOD3]


def test_the_copy_placed_first_moves_and_keeps_who_has_seen_it():
    game = table(["food3"], [CROW], SPARE, meals=[[], ["food3"], []], rules="secret+craftiest-crow")
    make(game, "serve Food +3 to seat 1", "play Crafty Crow on seat 1", "give it to seat 2")
    kept, moved = game.view(0).seats[1:3]
    assert (kept.meal[FOOD3], moved.meal[FOOD3], moved.hidden_by[1]) == (1, 0, 1)


def test_no_show_hides_other_hand_sizes():
    view = table(SPARE, SPARE, rules="no-show").view()
    assert [view.seats[seat].hand_size for seat in range(2)] == [3, HIDDEN]


def test_helpers():
    view = table([NO], [NO], [NO], meals=[["food2"], ["food1"], ["food3", BOSS]], pile=["food2", BOSS]).view()
    assert (leader(view), meal_score(view, 2), unseen(view, NO_BUENO), unseen(view, HOT_SAUCE_BOSS)) == (2, 6, 2, 1)
    assert (score_change(view, 2, ACHE3, 1), score_change(view, 2, HOT_SAUCE_BOSS, -1)) == (-6, -3)
