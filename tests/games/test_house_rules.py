"""Each house rule and each effect of a new card, from a set position."""

from collections import Counter

import pytest

import tacosim
from games.test_burrito_rules import BOSS, CROW, ENVY, FIGHT, INSPECTOR, NO, PANDA, SPARE, meal, table
from support import make, open_moves, share_error
from tacosim.games.burrito import BLOCKING, FOOD1, FOOD2, FOOD3, HEALTH_INSPECTOR, KINDS, NO_BUENO, TURN, UNKNOWN

NEW = KINDS


def card(**traits):
    return {"cards": {"new": {"copies": 4, **traits}}}


def action(*effects, **rules):
    return card(effects=list(effects)) | rules


def hand(game, seat):
    return [kind for kind, copies in enumerate(game.view(seat).hand) for _ in range(copies)]


def turns(game):
    return list(game.events.query("action == 'begin'").seat)


def test_a_blocker_draws_past_an_inspector_and_may_use_what_it_drew():
    game = table(
        [BOSS, NO], [NO, "food2"], rules={"block_draws": True}, pile=["food1", INSPECTOR, NO, "food3", "food1"]
    )
    make(game, "serve Hot Sauce Boss to seat 0", "play No Bueno", "play No Bueno")
    assert (game.to_play, game.view().phase) == (1, BLOCKING)
    assert (hand(game, 0), hand(game, 1), game.view().pile_size) == ([FOOD1, FOOD3], [FOOD2, NO_BUENO], 2)


def test_discarding_a_no_bueno_draws_nothing_and_a_last_block_stays_last():
    assert hand(make(table([NO], SPARE, rules={"block_draws": True}), "discard No Bueno"), 0) == [FOOD1]
    game = table([BOSS], [NO], rules={"block_draws": True, "empty_hand_ends": "at-once"})
    make(game, "serve Hot Sauce Boss to seat 0", "play No Bueno")
    assert game.over and hand(game, 1) == [FOOD1]


def test_a_reshuffle_puts_off_the_endgame():
    game = table(["food3"], SPARE, rules={"reshuffles": 1}, pile=["food3"], trash=["food2"])
    assert game.view().reshuffles_left == 1
    make(game, "serve Food +3 to seat 0")
    assert (game.view().reshuffles_left, sum(game.view().trash), hand(game, 1)) == (0, 0, [FOOD1, FOOD2, FOOD2])
    assert make(game, "discard Food +1", "serve Food +3 to seat 0").over


def test_an_empty_hand_ends_nothing_while_a_reshuffle_is_left():
    game = table([], ["food1"], rules={"reshuffles": 2}, pile=["food3"])
    make(game, "serve Food +3 to seat 0", "serve Food +1 to seat 1")
    assert game.over and turns(game) == [0, 1, 0]


def test_a_full_meal_takes_no_card_but_from_a_crow():
    game = table([CROW], SPARE, rules={"meal_limit": 2}, meals=[SPARE, ["food3"]])
    assert [move for move in open_moves(game) if "serve" in move] == ["serve Food +1 to seat 1"]
    assert meal(make(game, "play Crafty Crow on seat 1"), 0) == [FOOD1, FOOD2, FOOD3]


def test_several_plays_share_one_draw_and_each_card_is_trashed_in_between():
    game = table([CROW, PANDA, "food2"], SPARE, rules={"plays_per_turn": 3}, meals=[[], ["food3"]])
    make(game, "play Crafty Crow on seat 1", "play Trash Panda")
    assert (game.to_play, game.view().plays_left, game.view().pile_size) == (0, 1, 5)
    assert make(game, "discard Crafty Crow").to_play == 1


@pytest.mark.parametrize(
    ("mine", "moves"),
    [(SPARE, ["serve Food +2 to seat 0", "play No Bueno"]), ([], ["serve Food +1 to seat 0", "pass"])],
    ids=["blocked", "empty hand"],
)
def test_a_turn_of_several_plays_ends_early(mine, moves):
    assert turns(make(table(mine, [NO], rules={"plays_per_turn": 2}), *moves)) == [0, 1]


def test_a_drawn_inspector_ends_the_turn_and_a_taken_one_does_not():
    rules = {"plays_per_turn": 2}
    assert table(SPARE, SPARE, rules=rules, pile=[INSPECTOR, "food1"]).to_play == 1
    game = make(table([PANDA], SPARE, rules=rules, trash=[INSPECTOR]), "play Trash Panda")
    assert (game.to_play, game.view().phase) == (0, TURN)


def test_the_game_can_end_with_the_pile():
    game = table(SPARE, SPARE, rules={"game_ends": "pile"}, pile=["food3", "food1"])
    assert not make(game, "discard Food +1").over and make(game, "discard Food +1").over


def test_the_game_can_go_on_until_every_hand_is_empty():
    game = table(["food3"], [NO, "food1", "food2"], rules={"game_ends": "all-hands"}, pile=[])
    make(game, "serve Food +3 to seat 0", "play No Bueno", "discard Food +1")
    assert not game.over and make(game, "serve Food +2 to seat 1").over
    assert (turns(game), game.scores) == ([0, 1, 0, 1], [0, 2])


def test_a_card_that_may_not_be_last_can_only_be_discarded_then():
    rules = {"not_as_last_card": ["Order Envy"]}
    assert "play Order Envy on seat 1" in open_moves(table([ENVY, "food1"], SPARE, rules=rules, pile=[]))
    game = table([ENVY], SPARE, rules=rules, pile=[], meals=[[], ["food3"]])
    assert game.over and game.scores == [0, 3]
    assert not table([ENVY], SPARE, rules=rules | {"game_ends": "all-hands"}, pile=[]).over


def test_extra_cards_are_dealt_by_seat():
    events = tacosim.events("burrito", "random", players=3, seed=1, rules={"extra_cards": [0, 10]}, game_ids=range(20))
    dealt = events[events.action == "deal"]
    assert list(dealt.groupby("seat").size() / 20) == [5, 15, 5] and INSPECTOR not in set(dealt.card)


def test_a_new_food_scores_and_wins_fights():
    game = make(table(["new"], SPARE, rules=card(points=5), meals=[[BOSS], []]), "serve New (+5) to seat 0")
    assert game.scores == [10, 0]
    game = make(table([FIGHT], SPARE, rules=card(points=5), pile=["food1", "food3", "new"]), "play Food Fight")
    assert game.to_play == 1 and "take New (+5)" in open_moves(game)


@pytest.mark.parametrize(
    ("points", "blocks", "asked"), [(1, "non-food", False), (0, "non-food", True), (-1, "actions", False)]
)
def test_a_new_meal_card_is_blocked_like_its_kind(points, blocks, asked):
    game = table(["new"], [NO], rules=card(points=points) | {"no_bueno_blocks": blocks})
    game.apply(next(move for move in game.moves() if move.card == NEW))
    assert (game.view().phase == BLOCKING) == asked


def test_a_new_meal_card_goes_face_down():
    game = make(table(["new"], [NO], rules=card(points=5) | {"meals": "secret"}), "serve New (+5) to seat 0")
    assert game.view().pending_card == UNKNOWN


@pytest.mark.parametrize(("threat", "title"), [(CROW, "Crafty Crow"), (ENVY, "Order Envy")])
def test_a_protected_meal_cannot_be_named(threat, title):
    game = table([CROW, ENVY], SPARE, SPARE, rules=card(protects=[threat]), meals=[[], ["new"], ["food1"]])
    aimed = {move for move in open_moves(game) if " on " in move}
    assert len(aimed) == 3 and f"play {title} on seat 1" not in aimed


def test_an_inspector_takes_only_the_cards_that_protect_from_it():
    game = table(
        SPARE,
        SPARE,
        rules=card(protects=[INSPECTOR], points=1),
        meals=[["new", "food3", "new"], []],
        pile=[INSPECTOR, "food1"],
    )
    assert (meal(game, 0), game.view().trash[NEW], game.scores) == ([FOOD3], 2, [3, 0])


def test_draw_and_burden_stop_when_only_inspectors_are_left():
    game = table(["new"], SPARE, SPARE, rules=action("draw 1", "burden 9"), pile=["food1", "food2", INSPECTOR, "food3"])
    make(game, "play New on seat 2")
    assert (hand(game, 0), hand(game, 2)) == ([FOOD1, FOOD2], [FOOD1, FOOD2, FOOD3])
    assert game.view().trash[HEALTH_INSPECTOR] == game.view().trash[NEW] == 1


def test_a_card_with_no_victim_has_no_target_and_can_be_blocked():
    assert turns(make(table(["new"], [NO], rules=action("again")), "play New", "pass")) == [0, 0]
    assert turns(make(table(["new"], [NO], rules=action("again")), "play New", "play No Bueno")) == [0, 1]


@pytest.mark.parametrize(
    ("moves", "pile", "next_seat"),
    [
        (["play New", "play Food Fight", "take Food +1"], ["food1", "food1", "food3", "food2"], 1),
        (["play Food Fight", "take Food +1", "play New"], ["food1", "food1", "food3", "food2"], 0),
        (["play New", "play Food Fight"], ["food1", "food1"], 0),
    ],
)
def test_the_latest_fight_or_again_decides_who_is_next(moves, pile, next_seat):
    assert turns(make(table(["new", FIGHT], SPARE, rules=action("again", plays_per_turn=2), pile=pile), *moves)) == [
        0,
        next_seat,
    ]


def test_skips_add_up_are_public_and_stay_through_an_order_envy():
    game = make(table(["new", ENVY], SPARE, rules=action("skip", "skip")), "play New on seat 1")
    assert (game.to_play, game.view().seats[1].skips) == (0, 1)
    make(game, "play Order Envy on seat 1", "discard Food +1")
    assert turns(game) == [0, 0, 0, 1] and game.view().turn == 4


def test_a_fights_winner_is_skipped_too():
    rules = action("skip", plays_per_turn=2)
    game = table(["new", FIGHT], SPARE, SPARE, rules=rules, pile=["food1", "food1", "food1", "food3"])
    assert turns(make(game, "play New on seat 2", "play Food Fight", "take Food +1")) == [0, 0]


@pytest.mark.slow
def test_a_steal_is_random_and_seen_by_two():
    games = [
        make(
            table(["new"], SPARE, ["food2", "food3", "food3"], rules=action("steal 1"), seed=seed), "play New on seat 2"
        )
        for seed in range(150)
    ]
    stolen = Counter(hand(game, 0)[-1] for game in games)
    assert abs(stolen[FOOD3] / 150 - 2 / 3) < 4 * share_error(2 / 3, 150)
    game = games[0]
    assert sum(game.view(2).seats[1].hand) == 1 and sum(game.view(1).seats[2].hand) == 0
    assert game.view(1).events[0].card == UNKNOWN


def test_a_steal_lowers_all_that_the_others_knew():
    game = table([PANDA, "food2", "food3"], ["new"], SPARE, rules=action("steal 1"), trash=[CROW])
    make(game, "play Trash Panda")
    assert sum(game.view(2).seats[1].hand) == 1
    assert sum(make(game, "play New on seat 0").view(2).seats[1].hand) == 0


def test_a_drop_stops_at_an_empty_hand_which_ends_the_endgame():
    game = make(table(["new", "food1"], SPARE, rules=action("drop 9"), pile=[]), "play New on seat 1")
    assert game.over and sum(game.view(0).trash) == 3


def test_a_peek_shows_the_hand_to_its_player_alone():
    game = make(table(["new"], SPARE, ["food3", BOSS], rules=action("peek")), "play New on seat 2")
    assert list(game.view(0).seats[2].hand) == list(game.view(2).hand) and sum(game.view(1).seats[1].hand) == 0


def test_spoil_picks_past_any_protection_and_the_next_effects_follow():
    lid = {"cards.lid": {"copies": 1, "protects": [CROW, ENVY, INSPECTOR]}}
    game = make(
        table(["new"], SPARE, rules=action("spoil", "spoil", "again") | lid, meals=[[], ["lid", "food3", "food1"]]),
        "play New on seat 1",
    )
    make(game, "spoil Lid in seat 1's meal", "spoil Food +3 in seat 1's meal")
    assert (meal(game, 1), turns(game)) == ([FOOD1], [0, 0])


def test_spoil_takes_a_random_card_of_a_hidden_meal_and_nothing_of_an_empty_one():
    def left(seed, cards):
        game = table(["new"], SPARE, rules=action("spoil", meals="secret"), meals=[[], cards], seed=seed)
        return tuple(meal(make(game, "play New on seat 1"), 1))

    assert {left(seed, ["food1", "food3"]) for seed in range(20)} == {(FOOD1,), (FOOD3,)} and left(1, []) == ()
