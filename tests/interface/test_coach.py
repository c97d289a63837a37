"""The coach: one natural move, what it is worth, a measured reason, and the level of the others."""

import re
import statistics

import pytest

import tacosim
from support import DATA, share_error
from tacosim.live import coach
from tacosim.live.advise import coach_for

CHILD = DATA / "faults" / "child.toml"


def opponent(meal, hand_size, hand=()):
    return [{"name": "Ana", "meal": meal, "hand_size": hand_size, "hand": list(hand)}]


def test_it_does_not_tell_a_parent_to_feed_the_child():
    for seed in range(3):
        findings = tacosim.advise("burrito", CHILD, seed=seed, games=1500).findings
        for sentence in (each for each in findings if each.startswith(("Best", "Natural", "Against"))):
            assert not re.match(r'[^"]*"(serve (Food|Hot).* to Mia|discard Hot)', sentence), sentence
        assert len(findings) <= 4


def test_among_equal_moves_it_names_the_natural_one():
    won = {"hand": ["food1"], "meal": ["food3"] * 4, "pile_size": 0, "opponents": opponent([], 2)}
    findings = tacosim.advise("burrito", won, games=50, seed=1).findings
    assert findings[0].startswith("Every move wins") and findings[1].endswith('"serve Food +1 to me".')


def test_the_reason_is_set_against_a_newcomers_move_and_was_measured():
    parts = {
        "hand": ["no_bueno", "food1", "food1"],
        "meal": ["food3"] * 4,
        "pile_size": 0,
        "pending": {"card": "ache3", "by": "Ana", "target": "me"},
        "opponents": opponent([], 3, ["order_envy", "food1", "food1"]),
        "last_card_blockable": True,
    }
    found = tacosim.advise("burrito", parts, games=400, seed=1, opponents="casual:slips=0")
    best, stakes, why = found.findings
    assert best.startswith('Best: "pass"') and stakes.startswith(
        'It matters a lot: a newcomer\'s move, "play No Bueno"'
    )
    assert why.startswith("Why: Keep the No Bueno: Ana may have an Order Envy for later.")
    reason, *shares = re.search(r"With this move, (.*) in (\d+)% of games, against (\d+)%", why).groups()
    measured = found.tables["reasons"].query("reason == @reason").set_index("move").share
    assert [round(100 * measured[move]) for move in ("pass", "play No Bueno")] == list(map(int, shares))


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
    usual = tacosim.advise("burrito", CHILD, seed=1, games=9000)
    gentle = tacosim.advise("burrito", CHILD, seed=1, games=300, opponents="casual")
    assert gentle.table.win_rate.min() > usual.table.win_rate.max()
    assert not any(each.startswith("Against") for each in gentle.findings)
    trap = {"hand": ["order_envy", "food3"], "pile_size": 0, "opponents": opponent(["food3"] * 3, 1, ["no_bueno"])}
    assert not any(each.startswith("Against") for each in tacosim.advise("burrito", trap, seed=1, games=90).findings)
    assert usual.findings[-1].startswith("Against newcomers, ")


@pytest.mark.slow
def test_the_search_wins_endings_that_master_alone_would_lose():
    gain = 0.0
    for seed in range(25):
        game = tacosim.new_game("burrito", players=2, seed=seed)
        while not game.over and game.view().pile_size:
            game.apply(game.ask("casual"))
        if not game.over:
            searching = coach_for(game._request, game._teller, "master").rehearser
            decision = game._teller.decision()
            opinion = searching.opinion(decision.table)
            with_tree = searching.play(decision.table, opinion, [opinion.choice], range(200), 60)
            opinion.tree["node_count"] = 0
            alone = searching.play(decision.table, opinion, [opinion.choice], range(200), 60)
            gain += with_tree.chance(opinion.choice).value - alone.chance(opinion.choice).value
    assert gain > 0.3


def test_the_review_names_a_thrown_game(monkeypatch):
    monkeypatch.setattr(coach, "REVIEW_SECONDS", 0.1)
    position = {"hands": [["order_envy"], ["food1"] * 2], "meals": [[], ["food3"]], "pile": []}
    game = tacosim.new_game("burrito", position=position, seed=1)
    decision = game._teller.decision()
    thrown = decision.names.index("discard Order Envy")
    review = coach_for(game._request, game._teller, "master").review([(decision, thrown), (decision, 1 - thrown)])
    (mistake,) = review.mistakes
    assert [each.value for each in review.chances] == [0, 1] and (mistake.number, mistake.cost.value) == (0, 1)
    assert 'Better was "play Order Envy on seat 1"' in mistake.sentences[0]
