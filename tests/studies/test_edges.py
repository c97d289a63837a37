"""Statistics where the games are few, one-sided or exactly tied."""

import numpy as np
import pytest
from scipy import stats

import tacosim
from tacosim.games import find_game
from tacosim.runs.rows import moments
from tacosim.stats import estimates
from tacosim.stats.estimates import ELO, Ratings

ONLY_NO_BUENO = {"deck": dict.fromkeys(find_game("burrito").cards({}), 0) | {"no_bueno": 30}}


def test_a_clean_sweep_tells_two_entrants_apart():
    result = tacosim.tournament("burrito", "greedy", "random", players=2, games=30, seed=1)
    assert list(result.table.wins) == [30, 0] and result.findings[1] == "Every rank can be told from the next."
    assert result.table.low[0] > 0 > result.table.high[1]


@pytest.mark.parametrize(("won", "lost"), [(30, 0), (12, 8), (3, 1)])
def test_for_two_entrants_the_rating_interval_is_wilsons(won, lost):
    low = estimates.wilson(won, won + lost).low
    rating = Ratings(np.array([[1, 1]]), np.array([[won, lost]])).rating(0)
    assert 2 * rating.low == pytest.approx(ELO * np.log(low / (1 - low)), abs=3)


@pytest.mark.parametrize("its_wins", [0, 1])
def test_an_entrant_that_hardly_wins_does_not_blur_the_others(its_wins):
    pairs = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]])
    wins = pairs * [600, 500, 400, 0]
    wins[3, 3] = its_wins
    with_it, without = Ratings(pairs, wins), Ratings(pairs[:3, :3], wins[:3, :3])
    assert list(with_it.anchors) == [True, True, True, False]
    assert with_it.rating(0)[:3] == pytest.approx(without.rating(0)[:3], abs=0.5)
    assert with_it.rating(3).high < with_it.rating(2).low - 500


@pytest.mark.parametrize("games", [3, 12, 201, 5000])
def test_a_p_value_and_its_interval_are_both_students(games):
    column = np.random.default_rng(1).poisson(5, games) - 5
    ours, theirs = (
        estimates.smooth(estimates.Moments(moments(column)), estimates.mean_of, 1),
        stats.ttest_1samp(column, 0),
    )
    assert (ours.low, ours.high, ours.p) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue), rel=1e-4)


def test_a_baseline_gets_no_figure_beside_itself():
    result = tacosim.value("burrito", "casual", card="all", games=500, seed=1)
    assert "Food +2" not in [line.partition("  ")[0] for line in str(result).splitlines()]
    assert list(result.table.set_index("card").loc["food2", ["worth", "worth_low", "worth_high"]]) == [0, 0, 0]


def test_a_note_names_untrained_rules_without_their_level():
    result = tacosim.sweep("burrito", "hand_size=4..5", adapt=0, players=3, games=6, seed=1)
    assert "has not learnt the rules of hand_size=4 (" in " ".join(str(result).split())


def test_sentences_do_not_rank_exact_ties():
    options = {"games": 50, "seed": 1}
    sweep = tacosim.sweep("burrito", "points.food1=1..3", strategy="random", rules=ONLY_NO_BUENO, **options)
    assert "highest" not in sweep.findings[0] and "matters" not in set(sweep.table.finding)
    foregone = {"rules": {"head_start": [1000]}, "fixed_seats": True, **options}
    assert "best" not in tacosim.value("burrito", "random", card="all", **foregone).findings[0]
    ranks = (tacosim.tournament("tacocat", "greedy", "greedy:high=8", games=2, seed=seed) for seed in range(20))
    level = next(each for each in ranks if list(each.table.wins) == [1, 1])
    assert level.findings[0] == "greedy and greedy:high=8 are tied for first place."
    boss = tacosim.value("burrito", "greedy", detail="timing", **foregone)
    assert "best" not in " ".join(boss.findings) and not boss.tables["when"].delta.any()


@pytest.mark.parametrize("seed", range(4))
def test_one_game_gives_no_worth_in_points(seed):
    result = tacosim.value("burrito", "greedy", detail="points", games=1, seed=seed)
    assert result.tables["points"].points.isna().all() and "too few" in result.findings[-1]


def test_one_game_gives_no_verdict():
    result = tacosim.compare("burrito", "classic", "secret", strategy="random", games=1, seed=1)
    assert set(result.table.finding.dropna()) == {"not settled"} and result.tables["flags"].empty
