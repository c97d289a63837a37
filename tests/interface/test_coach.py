"""The coach: one natural move, what it is worth, a measured reason, and the level of the others."""

import dataclasses
import re
import statistics

import pytest

import tacosim
from support import DATA, share_error
from tacosim.games.burrito import DISCARD
from tacosim.live import coach
from tacosim.live.advise import coach_for, if_they_are_new

CHILD = DATA / "faults" / "child.toml"


def opponent(meal, hand_size, hand=()):
    return [{"name": "Ana", "meal": meal, "hand_size": hand_size, "hand": list(hand)}]


def test_it_does_not_tell_a_parent_to_feed_the_child():
    for seed in range(3):
        best = tacosim.advise("burrito", CHILD, seed=seed, games=1500).findings[0]
        assert not re.match(r'Best: "(serve (Food|Hot).* to Mia|discard Hot)', best), best


def test_among_equal_moves_it_names_the_natural_one_and_says_what_it_does():
    won = {"hand": ["food1"], "meal": ["food3"] * 4, "pile_size": 0, "opponents": opponent([], 2)}
    best, reason, verdict = tacosim.advise("burrito", won, games=50).findings
    assert best == 'Best: "serve Food +1 to me".' and "13 ahead" in reason and "won whatever you do" in verdict


def test_a_measured_tip_is_the_reason_where_one_applies():
    parts = {
        "hand": ["order_envy", "food1", "food1", "food2", "food2", "ache1"],
        "meal": ["food1"],
        "opponents": opponent(["food3"] * 3, 5),
        "pile_size": 30,
    }
    best, reason, _ = tacosim.advise("burrito", parts, opponents="casual").findings
    assert "Order Envy" not in best and re.match(
        r"Keep .*Order Envy.*: that habit wins .* \d+ more games in 100", reason
    )


@pytest.mark.parametrize("name", ["burrito", "tacocat"])
def test_every_hint_of_a_game_has_a_plain_reason_and_the_same_one_each_time(name, monkeypatch):
    monkeypatch.setattr(coach, "SURVEY_EFFORT", 20_000)
    monkeypatch.setattr(coach, "FINAL_EFFORT", 20_000)
    game = tacosim.new_game(name, players=2, seed=3)
    first, second = (coach_for(game._request, game._teller, "master", "casual") for _ in range(2))
    while not game.over:
        sentences = first.counsel(game._teller.decision()).sentences
        assert sentences == second.counsel(game._teller.decision()).sentences
        assert len(sentences[1].split()) > 4 and "%" not in sentences[1]
        assert not re.search("playout|Natural|cannot count|No move is shown", " ".join(sentences))
        game.apply(game.ask("casual"))


@pytest.mark.parametrize("opponents", ["random", "casual"])
def test_its_chances_are_those_of_real_games_between_the_two_levels(opponents):
    """At the first decision, the chance after the player's own move is its win rate from the first seat."""
    real = tacosim.run("burrito", "greedy", opponents, fixed_seats=True, games=20_000, seed=1).table.win_rate[0]
    chances = []
    for seed in range(40):
        game = tacosim.new_game("burrito", players=2, seed=seed)
        if game.to_play == 0:
            trainer = coach_for(game._request, game._teller, "greedy", opponents)
            played = trainer.counsel(game._teller.decision(), range(60)).survey
            chances.append(played.chance(game.moves().index(game.ask("greedy"))).value)
    error = statistics.stdev(chances) / len(chances) ** 0.5 + share_error(real, 20_000)
    assert abs(statistics.mean(chances) - real) < 4 * error


def test_it_says_when_newcomers_call_for_another_move():
    trap = {"hand": ["order_envy", "food3"], "pile_size": 0, "opponents": opponent(["food3"] * 3, 1, ["no_bueno"])}
    assert not any(each.startswith("Against") for each in tacosim.advise("burrito", trap, seed=1, games=90).findings)
    game = tacosim.new_game(
        "burrito", position={"hands": [["order_envy"], ["food1"] * 2], "meals": [[], ["food3"]], "pile": []}
    )
    decision = game._teller.decision()
    right = coach_for(game._request, game._teller, "master", "casual").counsel(decision, range(40))
    wrong = dataclasses.replace(right, choice=1 - right.choice)
    assert if_they_are_new(decision, right, right) == []
    assert if_they_are_new(decision, wrong, right)[0].startswith(
        'Against newcomers, "play Order Envy on seat 1" wins 100'
    )


def test_the_chances_follow_the_others_level_and_rest_on_every_training():
    usual = tacosim.advise("burrito", CHILD, games=2000)
    gentle = tacosim.advise("burrito", CHILD, games=300, opponents="casual")
    assert gentle.table.win_rate.min() > usual.table.win_rate.max()
    game = tacosim.new_game("burrito", players=2, seed=1)
    played = coach_for(game._request, game._teller, "master").counsel(game._teller.decision(), range(60)).survey
    assert set(played.trainings) == set(range(5))


@pytest.mark.slow
def test_the_search_wins_endings_that_master_alone_would_lose():
    gain = 0.0
    for seed in range(25):
        game = tacosim.new_game("burrito", players=2, seed=seed)
        while not game.over and game.view().pile_size:
            game.apply(game.ask("casual"))
        if not game.over:
            searching = coach_for(game._request, game._teller, "master:training=1").rehearser
            decision = game._teller.decision()
            opinion = searching.opinion(decision.table)
            with_tree = searching.play(decision.table, opinion, [opinion.choice], range(200))
            opinion.tree["node_count"] = 0
            alone = searching.play(decision.table, opinion, [opinion.choice], range(200))
            gain += with_tree.chance(opinion.choice).value - alone.chance(opinion.choice).value
    assert gain > 0.3


def test_the_review_names_a_thrown_game(monkeypatch):
    monkeypatch.setattr(coach, "REVIEW_EFFORT", 50_000)
    position = {"hands": [["order_envy"], ["food1"] * 2], "meals": [[], ["food3"]], "pile": []}
    game = tacosim.new_game("burrito", position=position, seed=1)
    decision = game._teller.decision()
    thrown = decision.names.index("discard Order Envy")
    review = coach_for(game._request, game._teller, "master").review([(decision, thrown), (decision, 1 - thrown)])
    (mistake,) = review.mistakes
    assert [each.value for each in review.chances] == [0, 1] and (mistake.number, mistake.cost.value) == (0, 1)
    assert '"play Order Envy on seat 1" wins 100 more games in 100' in mistake.sentences[0]


def test_keeping_a_card_costs_only_the_delay_even_if_the_assumed_player_would_waste_it(monkeypatch):
    for name in ("SURVEY_EFFORT", "FINAL_EFFORT", "REVIEW_EFFORT"):
        monkeypatch.setattr(coach, name, 20_000)

    def wasteful(view, moves):
        return next((move for move in moves if move.action == DISCARD), moves[0])

    hands = [["order_envy", "food1", "food1"], ["food1"] * 4]
    game = tacosim.new_game("burrito", position={"hands": hands, "meals": [[], ["food3"] * 2], "pile": []}, seed=1)
    decision = game._teller.decision()
    kept, thrown = (decision.names.index(f"discard {card}") for card in ("Food +1", "Order Envy"))
    review = coach_for(game._request, game._teller, wasteful).review([(decision, kept), (decision, thrown)])
    assert [chance.value for chance in review.chances] == [0, 0]
    assert [mistake.number for mistake in review.mistakes] == [1]


def test_a_review_is_the_same_each_time_and_names_the_habit_that_cost_most(monkeypatch):
    for name in ("SURVEY_EFFORT", "FINAL_EFFORT", "REVIEW_EFFORT"):
        monkeypatch.setattr(coach, name, 100_000)
    decisions = []
    for seed in (1, 2):
        position = {"hands": [["order_envy", "food1"], ["food1"] * 2], "meals": [[], ["food1"]]}
        game = tacosim.new_game("burrito", position=position, seed=seed)
        decision = game._teller.decision()
        decisions.append((decision, decision.names.index("play Order Envy on seat 1")))
    first, second = (coach_for(game._request, game._teller, "master", "casual").review(decisions) for _ in range(2))
    assert repr(first) == repr(second) and re.match("Keep .*Order Envy.* You went against it 2 times", first.habit)
