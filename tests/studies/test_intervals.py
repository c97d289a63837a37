"""Every interval covers about 95% of the time."""

import numpy as np
import pytest
from scipy import stats

import tacosim
from support import share_error
from tacosim.runs.rows import merged, moments
from tacosim.stats import estimates
from tacosim.stats.estimates import ELO, Moments, Ratings

TRIALS = 1000


def coverage(estimate, truth, trials=TRIALS):
    chance = np.random.default_rng(1)
    return np.mean([each.low <= truth <= each.high for each in (estimate(chance) for _ in range(trials))])


def is_about_right(covered, trials=TRIALS):
    return abs(covered - 0.95) < 3.5 * share_error(0.95, trials)


def is_enough(covered, trials=TRIALS):
    return covered > 0.95 - 3.5 * share_error(0.95, trials)


@pytest.mark.parametrize(("hits", "games"), [(0, 1), (1, 1), (0, 50), (50, 50), (17, 40)])
def test_wilson_agrees_with_scipy_also_at_the_ends(hits, games):
    ours = estimates.wilson(hits, games)
    assert (ours.low, ours.high) == pytest.approx(stats.binomtest(hits, games).proportion_ci(method="wilson"))
    assert 0 <= ours.low <= ours.value <= ours.high <= 1 and ours.low < ours.high


def test_a_single_game_has_proper_intervals():
    table = tacosim.run("burrito", "greedy", "random", games=1, seed=1).table
    assert sorted(table.win_rate) == [0, 1] and ((table.high - table.low) > 0.7).all()


@pytest.mark.parametrize(("gained", "lost"), [(0.2, 0.15), (0.002, 0), (0.001, 0.001), (0, 0)])
def test_paired_shares(gained, lost):
    def estimate(chance):
        kind = chance.choice(4, 500, p=[gained, lost, 0.3, 0.7 - gained - lost])
        return estimates.share_difference(Moments(moments(kind % 2 == 0, (kind == 1) | (kind == 2))))

    assert (is_about_right if gained > 0.1 else is_enough)(coverage(estimate, gained - lost))


@pytest.mark.parametrize("differing", [1, 0.01, 0.001, 0])
def test_paired_means(differing):
    def estimate(chance):
        base = chance.poisson(40, 500)
        arm = np.where(chance.random(500) < differing, chance.poisson(44, 500), base)
        return estimates.smooth_difference(Moments(moments(arm, base)), estimates.mean_of)

    assert (is_about_right if differing == 1 else is_enough)(coverage(estimate, 4 * differing))


def test_spreads():
    def estimate(chance):
        turns = chance.poisson(36, 1000)
        return estimates.smooth(Moments(moments(turns, turns**2)), estimates.spread_of, 2)

    assert is_about_right(coverage(estimate, 6))


def test_shares_of_cases_that_come_in_clusters():
    def estimate(chance):
        cases = chance.integers(0, 9, 400)
        return estimates.clustered_share(Moments(moments(chance.binomial(cases, chance.beta(1, 3, 400)), cases)))

    assert is_about_right(coverage(estimate, 0.25))


@pytest.mark.parametrize("rates", [[0.25] * 4, [0.3, 0.25, 0.25, 0.2]])
def test_the_gap_between_the_best_seat_and_the_worst(rates):
    def estimate(chance):
        return estimates.seat_gap(Moments(moments(*chance.multinomial(1, rates, 1000).T)), 4)

    assert is_enough(coverage(estimate, max(rates) - min(rates)))


@pytest.mark.parametrize("games", [15, 3000])
@pytest.mark.slow
def test_ratings(games):
    truth, seats = np.array([0.5, 0, -0.5]), np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])
    chances = seats * np.exp(truth) / (seats @ np.exp(truth))[:, None]

    def estimate(chance):
        return Ratings(seats, chance.multinomial(games, chances)).rating(0)

    assert is_about_right(coverage(estimate, 0.5 * ELO, 300), 300)


def test_holm_steps_down_and_stops():
    assert estimates.holm([0.04, 0.012, 0.03, 0.016]) == [False, True, False, True]


def test_sums_are_exact_past_64_bits_and_do_not_show_batches():
    column = np.full(100, 2 * 10**9)
    assert moments(column) == [100, 2 * 10**11, 4 * 10**20]
    assert merged({"x": moments(column[:1])}, {"x": moments(column[1:])}) == {"x": moments(column)}


@pytest.mark.slow
def test_real_runs_cover_over_many_seeds():
    def greedy_row(games, seed):
        return tacosim.run("burrito", "greedy", "random", players=4, games=games, seed=seed).table.iloc[0]

    truth = greedy_row(500_000, 10**6).win_rate
    assert is_about_right(coverage(lambda chance: greedy_row(400, chance.integers(10**6)), truth, 300), 300)


@pytest.mark.parametrize("other", ["triple-sauce", "classic:deck.food_fight=0"])
@pytest.mark.slow
def test_real_comparisons_cover_over_many_seeds(other):
    def rows(games, seed):
        table = tacosim.compare(
            "burrito", "classic", other, strategy="random", skill=False, games=games, seed=seed
        ).table
        return table[table.variant == other].set_index("metric")

    truth = rows(400_000, 10**6).delta
    tables = [rows(500, seed) for seed in range(150)]
    covered = sum((table.delta_low <= truth) & (truth <= table.delta_high) for table in tables) / 150
    assert covered.map(lambda share: is_enough(share, 150)).all(), covered


@pytest.mark.slow
def test_stopping_at_a_precision_keeps_the_coverage():
    def row(chance):
        lineup = ["greedy:spite=0.5", "greedy"]
        return tacosim.run("burrito", lineup, precision="2.5%", seed=chance.integers(10**6)).table.iloc[0]

    assert is_about_right(coverage(row, 0.5, 200), 200)
