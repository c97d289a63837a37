"""Sampled worlds against exact enumeration, and what the players in them remember."""

import itertools
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import tacosim
from support import make
from tacosim.engine.loop import CARDS_HELD, explore
from tacosim.games.burrito import ACHE1, FOOD1, FOOD2, FOOD3, HOT_SAUCE_BOSS, NO_BUENO, ORDER_ENVY
from tacosim.strategies.common import search

WORLDS = 1500
FIGHT, ENVY, BOSS = "food_fight", "order_envy", "hot_sauce_boss"


def worlds(game, count=WORLDS):
    """States, with the decider in seat 0. Each is overwritten by the next."""
    job = game._session.job
    for world in range(count):
        explore(game._session.game).call(job, world, CARDS_HELD, 0)
        yield job["playout_table"]["state"]


def cards_in(counts):
    return tuple(np.repeat(range(len(counts)), counts).tolist())


def hands(state):
    return tuple(cards_in(seat["hand"]) for seat in state["seats"][1 : state["players"]])


def assert_agrees(sampled, enumerated):
    sampled, enumerated = Counter(sampled), Counter(enumerated)
    assert sampled.keys() == enumerated.keys()
    expected = np.array(list(enumerated.values())) * sampled.total() / enumerated.total()
    assert len(expected) == 1 or stats.chisquare([sampled[key] for key in enumerated], expected).pvalue > 1e-4


def burrito(*hands, pile, rules=None, **parts):
    return tacosim.new_game("burrito", position={"hands": hands, "pile": pile, **parts}, rules=rules, seed=1)


@pytest.mark.slow
def test_unseen_cards_fall_as_they_would_in_any_arrangement():
    position = {
        "pile": ["ache2", "food3", "health_inspector"],
        "meals": [[], ["ache1"], []],
        "rules": {"meals": "secret"},
    }
    game = burrito(["ache2"], ["food1", "no_bueno"], ["food1"], **position)
    # The face-down card, two hands and the pile. The Inspector can only be in the pile.
    arrangements = itertools.permutations([ACHE1, FOOD1, NO_BUENO, FOOD1, FOOD3])
    enumerated = [((meal,), (tuple(sorted((a, b))), (c,))) for meal, a, b, c, _ in arrangements if meal != NO_BUENO]
    assert_agrees([(cards_in(each["seats"][1]["meal"]), hands(each)) for each in worlds(game)], enumerated)


def cancelled_fight():
    """Four players flip the pile's last three cards, and seat 1 then draws one."""
    game = burrito([FIGHT, "ache1"], ["ache1"], ["food1"], ["food2"], pile=["ache2", ENVY, BOSS, "food3"])
    return make(game, "play Food Fight")


def test_after_a_cancelled_fight_the_shown_cards_stay_in_the_pile():
    game = cancelled_fight()
    left = {ORDER_ENVY, HOT_SAUCE_BOSS, FOOD3} - set(cards_in(game.view().hand))
    assert {frozenset(each["pile"][: each["pile_size"]].tolist()) for each in worlds(game, 200)} == {frozenset(left)}


def test_shown_cards_go_only_to_those_who_have_drawn_since():
    game = make(cancelled_fight(), "discard Tummy Ache -1")
    shown = {ORDER_ENVY, HOT_SAUCE_BOSS, FOOD3} - set(cards_in(game.view().hand))
    ache2 = ACHE1 + 1
    enumerated = [
        ((a,), tuple(sorted((b, c))), (drawn,))
        for a, b, c in itertools.permutations([FOOD2, ACHE1, ache2])
        for drawn in shown
    ]
    sampled = [hands(each) for each in worlds(game)]
    # The card that seat 1 discarded might have been a drawn one, but it was none of those shown.
    assert_agrees(sampled, enumerated)


def test_opponents_remember_what_they_saw():
    game = burrito(
        ["trash_panda", ENVY, "food1"], ["food2", "food3"], ["food1", "food2"], pile=[], trash=[BOSS, "ache1"]
    )
    make(game, "play Trash Panda", "take Hot Sauce Boss", "discard Food +2", "discard Food +1")
    for state in worlds(game, 20):
        assert [cards_in(state["known"][0, viewer]) for viewer in (1, 2)] == [(HOT_SAUCE_BOSS,)] * 2


def test_two_opponents_who_exchanged_hands_know_them_whatever_they_are():
    game = burrito([ENVY, "food1", "food2"], ["food3", "ache1", "ache2"], ["food1", "food2"], pile=[])
    make(game, "play Order Envy on seat 1", "discard Food +1")
    assert game.to_play == 2
    for state in worlds(game, 20):
        assert (state["known"][1, 2] == state["seats"][1]["hand"]).all() and not state["known"][1, 0].any()


def test_tacocat_worlds_respect_a_sacrifice_and_remember_mine():
    rules = {"deck": [1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0], "board": [2]}
    game = tacosim.new_game("tacocat", rules=rules, position={"hands": [[1, 7, 8], [3, 4, 5]], "to_play": 0}, seed=1)
    make(game, "attack with 8")
    assert_agrees([hands(each) for each in worlds(game)], [(pair,) for pair in itertools.combinations([4, 5, 6], 2)])
    game = tacosim.new_game("tacocat", position={"hands": [[1, 2, 7, 12], [3, 4, 8, 9]], "to_play": 0}, seed=1)
    make(game, "attack with 12", "attack with 7")
    assert {int(each["seats"][0]["floor"]) for each in worlds(game, 5)} == {3}


@pytest.mark.parametrize("move_count", [2, 9, 30])
def test_search_tries_every_move_and_tests_its_pick_on_fresh_worlds(monkeypatch, move_count):
    tried, numbers = [], itertools.count()
    monkeypatch.setattr(search, "playout_choice", lambda view: 0)
    monkeypatch.setattr(search, "sample_world", lambda view: next(numbers))
    monkeypatch.setattr(search, "random_below", lambda view, bound: bound // 2)
    monkeypatch.setattr(
        search, "playout_round", lambda view, world, move: tried.append((world, move)) or move == move_count - 1
    )
    view = SimpleNamespace(params=SimpleNamespace(playouts=100, evidence=0.5))
    assert search.choose(view, range(move_count)) == move_count - 1
    test_worlds = {world for world, move in tried if move == 0}
    assert {move for _, move in tried} == set(range(move_count)) and len(tried) <= 100 and len(test_worlds) >= 12
    assert {move for world, move in tried if world in test_worlds} == {0, move_count - 1}
