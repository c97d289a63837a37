"""Each card of examples/fiesta.toml, from a set position."""

import itertools
import re
from collections import Counter

import pytest

import tacosim
from games.test_burrito_rules import BOSS, FIGHT, INSPECTOR, NO, PANDA, SPARE, table
from support import FIESTA, make, open_moves, share_error
from tacosim.games import find_game
from tacosim.games.burrito import BLOCKING, TURN
from tacosim.houserules.resolve import resolve_rules

RULES = resolve_rules(find_game("burrito"), [FIESTA, {"deck.nachos": 6, "deck.jalapeno": 4, "deck.food1": 30}])
KEYS = list(find_game("burrito").cards(RULES))


def fiesta(*hands, rules=None, **parts):
    is_hidden = "meals" in (rules or {})
    usable = {key: value for key, value in RULES.items() if not (is_hidden and re.search("tax|return_to", key))}
    return table(*hands, rules=usable | (rules or {}), **parts)


def named(counts):
    return sorted(KEYS[card] for card, copies in enumerate(counts) for _ in range(copies))


def hand(game, seat):
    return named(game.view(seat).hand)


def meal(game, seat):
    return named(game.view(seat).seats[0].meal)


def turns(game):
    return list(game.events.query("action == 'begin'").seat)


SCORES = [
    (["nachos"], 1),
    (["nachos"] * 2, 3),
    (["nachos"] * 3, 6),
    (["nachos"] * 5, 10),
    (["nachos", "nachos", BOSS], 6),
    (["guac", "guac", "food1"], 11),
    (["guac", "ache1"], -1),
    (["guac", "ghost_pepper", "antacid"], 0),
    (["tortilla", "tortilla", "food3", "chips", "nachos", "ache1"], 2 * 2 + 3 + 1 + 1 - 1),
    (["chips"], 1),
    (["salsa", "salsa"], 2),
    (["chips", "chips", "salsa", "salsa"], 8),
    (["antacid", "antacid", "ache3", "ache2", "food2"], 2),
    (["jalapeno"], 0),
    (["jalapeno", "jalapeno"], 6),
]


@pytest.mark.parametrize(("cards", "score"), SCORES, ids=["+".join(cards) for cards, _ in SCORES])
def test_a_meal_scores_the_same_in_a_view_and_at_the_end(cards, score):
    game = fiesta(["food2"], SPARE, SPARE, meals=[cards, ["jalapeno"], []], pile=[])
    assert game.view(2).seats[1].score == score
    assert make(game, "discard Food +2").over and game.scores[0] == score


def test_under_hidden_meals_a_view_scores_only_what_it_knows():
    game = fiesta(SPARE, SPARE, meals=[["jalapeno"], ["jalapeno", "guac"]], rules={"meals": "secret"})
    assert [seat.score for seat in game.view(0).seats[:2]] == [6, 0] and game.scores == [0, 5]


def test_a_ghost_pepper_in_a_hand_costs_four_after_the_multiplier():
    game = fiesta(["food1"], ["ghost_pepper"] * 2, meals=[[], ["food3", BOSS]], pile=[])
    assert game.scores == [0, 6]
    assert make(game, "serve Food +1 to seat 0").scores == [1, -2] and game.winner_seat == 0


def test_a_churro_gives_its_player_a_draw_unless_it_is_blocked():
    for answer, held in (("pass", ["food1", "food3"]), ("play No Bueno", ["food1"])):
        game = fiesta(["churro"], [NO], pile=["food1", "food3", "food2", "food2"])
        assert hand(make(game, "serve Churro (+2) to seat 1", answer), 0) == held


def test_each_refill_draws_before_the_turn_and_never_an_inspector():
    game = fiesta([], SPARE, meals=[["refill"] * 2, []], pile=["food2", "spill", "food3", "food1"])
    assert hand(game, 0) == ["food2", "food3", "spill"]
    game = fiesta([], SPARE, meals=[["refill"], []], pile=[INSPECTOR, "food2", "food1"])
    assert (hand(game, 0), meal(game, 0), game.to_play) == (["food2"], [], 1)


def test_under_hidden_meals_a_card_that_acts_from_a_meal_lies_face_up():
    game = fiesta(["refill", "guac"], SPARE, SPARE, rules={"meals": "super-secret", "plays_per_turn": 2})
    make(game, "serve Refill to seat 0", "serve Guac (+5) to seat 0")
    seen = game.view(2).seats[1]
    assert (named(seen.meal), seen.hidden) == (["refill"], 1)


@pytest.mark.parametrize(("first", "receiver"), [("discard Reverse", 1), ("play Reverse", 2)])
def test_a_lazy_susan_passes_every_hand_in_the_direction_of_play(first, receiver):
    hands = [["reverse", "lazy_susan", "food3"], ["ache1", "ache1"], ["ache2", "ache2"]]
    game = make(fiesta(*hands, pile=[], rules={"plays_per_turn": 2}), first, "play Lazy Susan")
    assert hand(game, receiver) == ["food3"] and hand(game, 0) == hands[3 - receiver]
    assert named(game.view(0).seats[receiver].hand) == ["food3"]
    assert named(game.view(0).seats[3 - receiver].hand) == []


def test_reverse_turns_round_the_turns_the_blocks_and_the_flips():
    pile = ["food1", "food1", "food1", "food3", "food2", "food1", "food1", "food1"]
    game = make(fiesta(["reverse"], [NO], [NO], [FIGHT], pile=pile), "play Reverse", "pass", "pass")
    assert turns(game) == [0, 3] and game.view().is_reversed
    assert make(game, "play Food Fight").to_play == 2 and make(game, "pass").to_play == 1
    assert list(make(game, "pass").events.query("action == 'flip'").seat) == [3, 2, 1, 0]


def test_food_poisoning_lets_each_opponent_choose_and_skips_an_empty_meal():
    game = fiesta(["food_poisoning"], SPARE, SPARE, SPARE, meals=[["food3"], [], ["food3", "ache1"], [BOSS, "guac"]])
    assert make(game, "play Food Poisoning").to_play == 2
    make(game, "spoil Tummy Ache -1 in seat 2's meal", "spoil Guac (+5) in seat 3's meal")
    assert [meal(game, seat) for seat in range(4)] == [["food3"], [], ["food3"], [BOSS]]


def test_taco_tuesday_draws_for_everyone_from_its_player_on():
    game = fiesta([NO], ["taco_tuesday"], [], to_play=1, pile=["food1", "food2", "food3", "ache1", "ache2", "ache3"])
    make(game, "play Taco Tuesday", "pass")
    assert [hand(game, seat) for seat in range(3)] == [["ache1", NO], ["food1", "food2"], ["ache2", "food3"]]


def test_a_trade_gives_a_chosen_card_and_takes_any_of_the_victims():
    taken, games = Counter(), 200
    for seed in range(games):
        game = fiesta(["trade", "ache1"], ["food3"], pile=["food2", "food1", "food1"], seed=seed)
        taken.update(hand(make(game, "play Trade on seat 1", "pick Tummy Ache -1"), 0))
    assert taken["ache1"] + taken["food3"] == taken["food2"] == games
    assert abs(taken["ache1"] / games - 0.5) < 4 * share_error(0.5, games)


def test_a_trade_with_nothing_to_give_still_takes():
    assert hand(make(fiesta(["trade"], ["food3"], pile=[]), "play Trade on seat 1"), 0) == ["food3"]


@pytest.mark.parametrize(
    ("meals", "taken"),
    [
        ([["food3", "food1"], ["food2", "food1", BOSS]], ["food2"]),
        ([["food3"], ["food2", "food1"]], ["food3"]),
        ([["ache1"], []], []),
        ([["ache3"], ["ache1", BOSS]], [BOSS]),
        ([["ache3"], ["ache1"]], ["ache1"]),
    ],
)
def test_a_tax_takes_the_best_card_of_the_best_other_meal(meals, taken):
    game = make(fiesta(["tax"], SPARE, SPARE, meals=[["guac", "guac"], *meals]), "play Tax")
    assert meal(game, 0) == sorted(["guac", "guac", *taken])


def test_a_chefs_choice_shows_three_cards_to_its_player_alone():
    game = fiesta(
        ["chefs_choice"], SPARE, pile=["food1", BOSS, INSPECTOR, NO, "food3", "ache1"], rules={"plays_per_turn": 2}
    )
    make(game, "play Chef's Choice")
    assert sorted(open_moves(game)) == ["take Food +3", "take Hot Sauce Boss", "take No Bueno"]
    assert not any(game.view(1).flipped)
    make(game, "take No Bueno")
    state = game._session.state
    assert hand(game, 0) == ["food1", NO] and named(game.view(1).seats[1].hand) == []
    assert {KEYS[card] for card in state.pile[: state.pile_size]} == {BOSS, INSPECTOR, "food3", "ache1"}


def test_a_combo_offers_both_after_the_blocking_even_with_no_pile():
    game = make(fiesta(["combo", *SPARE], [NO, NO], pile=[]), "play Combo")
    assert game.view().phase == BLOCKING
    assert open_moves(make(game, "pass")) == ["draw 2 cards", "take the next turn"]
    assert turns(make(game, "take the next turn")) == [0, 0]
    assert len(hand(make(fiesta(["combo"], SPARE), "play Combo", "draw 2 cards"), 0)) == 3


def test_return_to_sender_moves_the_ache_and_cannot_be_blocked():
    game = make(fiesta(["ache3", NO], ["return_to_sender"]), "serve Tummy Ache -3 to seat 1")
    assert open_moves(game) == ["do not react", "react with Return to Sender"]
    make(game, "react with Return to Sender")
    assert (meal(game, 0), meal(game, 1), game.view().phase, game.to_play) == (["ache3"], [], TURN, 1)


def test_return_to_sender_can_be_a_last_card_but_cannot_answer_one():
    game = fiesta(["ache3", "food1"], ["return_to_sender"], pile=[])
    assert make(game, "serve Tummy Ache -3 to seat 1", "react with Return to Sender").over and game.scores == [-3, 0]
    game = make(fiesta(["ache3"], ["return_to_sender"], pile=[]), "serve Tummy Ache -3 to seat 1")
    assert game.over and game.scores == [0, -3]


def test_nobody_learns_who_was_asked_to_react_and_ones_own_ache_asks_nobody():
    stories = []
    for held, other in itertools.permutations(["return_to_sender", "food2"]):
        game = make(fiesta(["ache3"], [held, "food3"], [other]), "serve Tummy Ache -3 to seat 1")
        make(game, *(["do not react"] if held != "food2" else []))
        stories.append((game._session.happenings(0, 0), game._session.view_record(0).tobytes()))
    assert stories[0] == stories[1]
    assert make(fiesta(["ache3", "return_to_sender"], SPARE), "serve Tummy Ache -3 to seat 0").to_play == 1


def test_one_bribe_spares_a_meal_however_the_inspector_comes():
    game = fiesta(["bribe", "bribe"], SPARE, meals=[["food3"], []], pile=[INSPECTOR, "food1", "food1"])
    assert (meal(game, 0), hand(game, 0), game.to_play) == (["food3"], ["bribe"], 1)
    game = fiesta([PANDA, "bribe"], SPARE, trash=[INSPECTOR, "food2"])
    assert hand(make(game, "play Trash Panda", "take Health Inspector"), 0) == ["food1"]
    game = fiesta(SPARE, ["bribe"], meals=[[], ["food3"]], pile=[INSPECTOR, "food1"], rules={"inspector": "targeted"})
    assert meal(make(game, "trash seat 1's meal"), 1) == ["food3"]


def test_a_spill_acts_only_as_an_ordinary_draw():
    game = fiesta(["food3", "food3"], SPARE, pile=["spill", "food1"])
    assert (hand(game, 0), named(game.view().trash), game.to_play) == (["food3"], ["food3", "spill"], 0)
    assert fiesta(["food3"], SPARE, pile=["spill", "food1", "food1"]).to_play == 1
    assert [each for each in open_moves(fiesta(["spill", "bribe"], SPARE)) if "Food" not in each] == [
        "discard Bribe",
        "discard Spill",
    ]


def test_the_file_has_two_of_each_card_and_nothing_else():
    rules, classic = (resolve_rules(find_game("burrito"), each) for each in (FIESTA, None))
    assert {key: rules[key] for key in classic} == classic
    assert [rules[f"deck.{key}"] for key in KEYS[13:]] == [2] * 21
    assert tacosim.run("burrito", "random", rules=FIESTA, games=500, seed=1).games.winner_seat.notna().all()
