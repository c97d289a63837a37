"""Estimates with 95% intervals, from integer sums.

The game is the unit. Where several trainings shared the games, so is the training, and the wider interval holds.
"""

import functools
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

NORMAL = NormalDist()
Z = NORMAL.inv_cdf(0.975)
LEVEL = 0.05
BY_TRAINING = 2 / 3
PLAIN = 3  # a change of so many half-widths needs no allowance for the other rows of its table

Key = TypeVar("Key")


class Estimate(NamedTuple):
    """`p` tests a difference against zero. Where one game cannot give an interval, it has no ends."""

    value: float
    low: float = -math.inf
    high: float = math.inf
    p: float = 1.0
    training_share: float = 0.0  # of its width, beyond what the games alone would give
    trainings: int = 0  # that it was estimated from, if several
    in_points: bool = False  # it is in points a game, where a game without stakes would have a share

    @property
    def is_training_bound(self) -> bool:
        """True if more games would hardly narrow it."""
        return self.training_share > BY_TRAINING

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def scaled(self, factor: float, shift: float = 0) -> "Estimate":
        value, *ends = (end * factor + shift for end in self[:3])
        return self._replace(value=value, low=min(ends), high=max(ends))

    def columns(self, value: str, prefix: str = "") -> dict[str, float | None]:
        ends = [end if math.isfinite(end) else None for end in self[:3]]
        return dict(zip((value, f"{prefix}low", f"{prefix}high"), ends))


MISSING = Estimate(math.nan)
NO_CHANGE = Estimate(0.0, 0.0, 0.0)


class Moments:
    """Reads what `runs.rows.moments` wrote. `trainings` are the same for each training's games alone."""

    def __init__(self, sums: Sequence[int], trainings: Sequence["Moments"] = (), in_points: bool = False) -> None:
        self.trainings, self.in_points = trainings, in_points
        self.games = sums[0]
        self.width = math.isqrt(len(sums) - 1)
        self.totals = sums[1 : 1 + self.width]
        self._products = sums[1 + self.width :]
        self.means = [total / self.games for total in self.totals]

    def product(self, first: int, second: int) -> int:
        return self._products[first * self.width + second]

    def only(self, *columns: int) -> "Moments":
        products = [self.product(first, second) for first in columns for second in columns]
        totals = [self.totals[column] for column in columns]
        return Moments(
            [self.games, *totals, *products], [each.only(*columns) for each in self.trainings], self.in_points
        )

    def bounded(self, found: Estimate, lowest: float, highest: float) -> Estimate:
        """An estimate of payoffs, within the values that shares can take. Stakes have no such ends."""
        if self.in_points:
            return found._replace(in_points=True)
        return found._replace(low=max(found.low, lowest), high=min(found.high, highest))

    def variance(self, weights: Sequence[float]) -> float:
        """The variance of one game's weighted sum of the columns."""
        used = [(column, weight) for column, weight in enumerate(weights) if weight]
        scatter = sum(
            a * b * (self.games * self.product(i, j) - self.totals[i] * self.totals[j])
            for i, a in used
            for j, b in used
        )
        return max(scatter, 0) / (self.games * max(self.games - 1, 1))


Estimator: TypeAlias = Callable[..., Estimate]  # its first argument is a Moments
# A function of some columns' means: its value, and its slope along each.
Statistic: TypeAlias = Callable[[Sequence[float]], tuple[float, list[float]]]


def mean_of(means: Sequence[float]) -> tuple[float, list[float]]:
    return means[0], [1.0]


def ratio_of(means: Sequence[float]) -> tuple[float, list[float]]:
    top, bottom = means
    return (top / bottom, [1 / bottom, -top / bottom**2]) if bottom else (math.nan, [0.0, 0.0])


def spread_of(means: Sequence[float]) -> tuple[float, list[float]]:
    """The standard deviation, from a column and its square."""
    spread = math.sqrt(max(means[1] - means[0] ** 2, 0))
    return (spread, [-means[0] / spread, 0.5 / spread]) if spread else (0.0, [0.0, 0.0])


def gap_of(means: Sequence[float]) -> tuple[float, list[float]]:
    return means[0] - means[1], [1.0, -1.0]


def two_sided_p(value: float, error: float) -> float:
    return 2 * NORMAL.cdf(-abs(value) / error) if error else float(value == 0)


# SciPy is slow to import. Past this many games, Wallace's formula ties Student's t to the normal closely enough.
FEW_GAMES = 200


def _student_quantile(games: int) -> float:
    if games > FEW_GAMES:
        return math.sqrt((games - 1) * math.expm1(Z**2 / (games - 1.5)))
    from scipy.special import stdtrit

    return float(stdtrit(games - 1, 1 - LEVEL / 2))


def _student_p(value: float, error: float, games: int) -> float:
    if error == 0:
        return float(value == 0)
    if games > FEW_GAMES:
        return two_sided_p(math.sqrt((games - 1.5) * math.log1p((value / error) ** 2 / (games - 1))), 1)
    from scipy.special import stdtr

    return float(2 * stdtr(games - 1, -abs(value) / error))


def _around(value: float, variance: float, games: int) -> Estimate:
    if games < 2:
        return Estimate(value)
    error = math.sqrt(variance / games)
    half_width = _student_quantile(games) * error
    return Estimate(value, value - half_width, value + half_width, _student_p(value, error, games))


def with_spread(pooled: Estimate, by_training: Sequence[float], level: float = LEVEL) -> Estimate:
    """Widen an estimate to Student's interval on its value in each training, where that is the wider."""
    values = [value for value in by_training if not math.isnan(value)]
    if len(values) < 2 or math.isnan(pooled.value):
        return pooled
    from scipy.special import stdtrit

    error = statistics.stdev(values) / math.sqrt(len(values))
    half_width = float(stdtrit(len(values) - 1, 1 - level / 2)) * error
    return Estimate(
        pooled.value,
        min(pooled.low, pooled.value - half_width),
        max(pooled.high, pooled.value + half_width),
        max(pooled.p, _student_p(pooled.value, error, len(values))),
        1 - pooled.half_width / half_width if half_width > pooled.half_width else 0.0,
        len(values),
    )


def covering_trainings(estimator: Estimator) -> Estimator:
    """Make an estimator's interval cover the spread between trainings."""

    @functools.wraps(estimator)
    def estimate(moments: Moments, *more: Any, **named: Any) -> Estimate:
        values = [estimator(each, *more, **named).value for each in moments.trainings]
        return with_spread(estimator(moments, *more, **named), values)

    return estimate


def wilson(hits: float, games: float) -> Estimate:
    if games == 0:
        return MISSING
    centre = (hits + Z**2 / 2) / (games + Z**2)
    half_width = Z * math.sqrt(hits * (games - hits) / games + Z**2 / 4) / (games + Z**2)
    return Estimate(hits / games, centre - half_width if hits else 0.0, centre + half_width if hits < games else 1.0)


@covering_trainings
def _share(moments: Moments) -> Estimate:
    return wilson(moments.totals[0], moments.games)


def share(moments: Moments, column: int = 0) -> Estimate:
    own = moments.only(column)
    return own.bounded(smooth(own, mean_of, 1) if own.in_points else _share(own), 0, 1)


@covering_trainings
def smooth(moments: Moments, statistic: Statistic, width: int) -> Estimate:
    """A statistic of the first `width` columns, by the delta method."""
    value, slopes = statistic(moments.means[:width])
    return _around(value, moments.variance(slopes), moments.games)


def clustered_share(moments: Moments) -> Estimate:
    """Hits over chances, where a game has several."""
    return moments.bounded(smooth(moments, ratio_of, 2) if moments.in_points else _clustered_share(moments), 0, 1)


@covering_trainings
def _clustered_share(moments: Moments) -> Estimate:
    """Wilson's interval at the effective sample size."""
    rate, slopes = ratio_of(moments.means[:2])
    if math.isnan(rate):
        return MISSING
    variance = moments.variance(slopes) / moments.games
    size = rate * (1 - rate) / variance if variance > 1e-18 else min(moments.games, moments.totals[1])
    return wilson(rate * size, size)


def paired_variance(moments: Moments, slopes: Sequence[float], base_slopes: Sequence[float]) -> float:
    """The variance of one game's difference between two arms, whose columns lie side by side.

    Arms that rarely differ may not have differed yet, so a few differences as large as those
    between unrelated games are counted in. Without them the interval covers far too seldom.
    """
    apart = moments.variance(slopes) + moments.variance([0.0] * len(slopes) + list(base_slopes))
    return moments.variance([*slopes, *(-slope for slope in base_slopes)]) + Z**2 * apart / moments.games


@covering_trainings
def smooth_difference(moments: Moments, statistic: Statistic) -> Estimate:
    half = moments.width // 2
    (value, slopes), (base, base_slopes) = statistic(moments.means[:half]), statistic(moments.means[half:])
    return _around(value - base, paired_variance(moments, slopes, base_slopes), moments.games)


def share_difference(moments: Moments) -> Estimate:
    """The first column's share minus the second's, on the same games."""
    found = smooth_difference(moments.only(0, 1), mean_of) if moments.in_points else _tango_interval(moments)
    return moments.bounded(found, -1, 1)


@covering_trainings
def _tango_interval(moments: Moments) -> Estimate:
    from scipy.optimize import brentq

    games, both = moments.games, moments.product(0, 1)
    gained, lost = moments.totals[0] - both, moments.totals[1] - both
    observed = (gained - lost) / games

    def excess(delta: float, side: int) -> float:
        b = -gained - lost + (2 * games - gained + lost) * delta
        loss_rate = (math.sqrt(max(b * b + 8 * games * lost * delta * (1 - delta), 0)) - b) / (4 * games)
        error = math.sqrt(max(games * (2 * loss_rate + delta * (1 - delta)), 0))
        return side * games * (delta - observed) - Z * error

    def end(side: int) -> float:
        if observed == side:
            return observed
        return float(brentq(excess, observed + side * 1e-3 / games, side, args=(side,), xtol=1e-14))

    return Estimate(observed, end(-1), end(1), two_sided_p(gained - lost, math.sqrt(gained + lost)))


def _pairs(seats: int) -> list[list[float]]:
    return [[(seat == a) - (seat == b) for seat in range(seats)] for a in range(seats) for b in range(a)]


def at_level(value: float, error: float, by_training: Sequence[float], level: float) -> Estimate:
    """A normal interval that misses with chance `level`, widened to cover the trainings."""
    half_width = NORMAL.inv_cdf(1 - level / 2) * error
    return with_spread(
        Estimate(value, value - half_width, value + half_width, two_sided_p(value, error)), by_training, level
    )


def widest(value: float, contrasts: Sequence[tuple[float, Sequence[float]]]) -> Estimate:
    """An interval that holds whichever of some contrasts `value` is. Each has its error, and its trainings' values."""
    found = [at_level(value, error, by_training, LEVEL / len(contrasts)) for error, by_training in contrasts]
    p = min(1.0, len(contrasts) * max(each.p for each in found))
    return max(found, key=lambda each: each.half_width)._replace(p=p)


def _contrast(moments: Moments, variance: float, weights: Sequence[float]) -> tuple[float, list[float]]:
    by_training = [sum(weight * mean for weight, mean in zip(weights, each.means)) for each in moments.trainings]
    return math.sqrt(variance / moments.games), by_training


def paired_contrast(moments: Moments, own: Sequence[float], base: Sequence[float]) -> tuple[float, list[float]]:
    variance = paired_variance(moments, own, base) or Z**2 / moments.games  # a few games may show no spread at all
    return _contrast(moments, variance, [*own, *(-weight for weight in base)])


def seat_gap(moments: Moments, seats: int) -> Estimate:
    """The best seat's win rate minus the worst's.

    Noise alone makes this positive, so the interval is one that holds for all pairs of seats at once.
    It reaches down to zero unless some seat really is better.
    """
    if seats == 1:
        return Estimate(0.0, 0.0, 0.0)
    rates = moments.means[:seats]
    contrasts = [_contrast(moments, moments.variance(pair) + Z**2 / moments.games, pair) for pair in _pairs(seats)]
    found = moments.bounded(widest(max(rates) - min(rates), contrasts), 0, 1)
    return found._replace(low=max(found.low, 0.0))


def seat_gap_difference(moments: Moments) -> Estimate:
    seats = moments.width // 2
    if seats == 1:
        return Estimate(0.0, 0.0, 0.0)
    rates, base = moments.means[:seats], moments.means[seats:]
    contrasts = [paired_contrast(moments, pair, pair) for pair in _pairs(seats)]
    return moments.bounded(widest(max(rates) - min(rates) - (max(base) - min(base)), contrasts), -1, 1)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which tests are significant, with a 5% chance of any false alarm among them all."""
    significant = [False] * len(p_values)
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if not p_values[index] <= LEVEL / (len(p_values) - passed):
            break
        significant[index] = True
    return significant


def stand_out(changes: Sequence[Estimate]) -> list[bool]:
    """Which changes are real: those that are plain, and those that pass Benjamini and Hochberg's test at 5%."""
    ordered = sorted(change.p for change in changes)
    bar = max((p for rank, p in enumerate(ordered, 1) if p <= LEVEL * rank / len(ordered)), default=-1.0)
    return [
        (change.p <= bar or abs(change.value) >= PLAIN * change.half_width) and not change.low <= 0 <= change.high
        for change in changes
    ]


def extremes(found: Mapping[Key, Estimate]) -> tuple[list[Key], list[Key]]:
    """The keys that are tied for the lowest value, and those tied for the highest."""
    values = [each.value for each in found.values()]
    least, most = min(values), max(values)
    return [key for key in found if found[key].value == least], [key for key in found if found[key].value == most]


def apart(first: Estimate, second: Estimate) -> Estimate:
    """The difference between two estimates, as if they came from unrelated games."""
    value, half_width = first.value - second.value, math.hypot(first.half_width, second.half_width)
    if not math.isfinite(half_width):
        return Estimate(value)
    trainings = min(filter(None, (first.trainings, second.trainings)), default=0)
    cases = trainings or 10**9  # the half-widths are Student's, so the test must be too
    p = _student_p(value, half_width / _student_quantile(cases), cases)
    share = max(first.training_share, second.training_share)
    return Estimate(value, value - half_width, value + half_width, p, share, trainings, first.in_points)


# Ratings on one scale, from the wins at tables of any size.
#
# In Luce's model a seat wins in proportion to exp(rating). Tests and intervals are score tests, like Wilson's,
# so they hold up when one entrant wins every game.

ELO = 400 / math.log(10)
PRIOR_PRECISION = 0.01  # keeps the rating of a strategy that never wins or loses finite
NEARLY_NORMAL = 0.05  # below this standard error, the score test and the quicker Wald test agree
LOOSELY_MEASURED = 25  # times the variance of the best measured difference


class Ratings:
    """`seats` and `wins` have a row for each kind of table, and a column for each entrant."""

    def __init__(self, seats: np.ndarray, wins: np.ndarray) -> None:
        self._seats, self._wins, self._games = seats, wins, wins.sum(axis=1)
        self._unit = np.eye(seats.shape[1])
        self._best = self._fit(np.zeros(len(self._unit)), self._unit)
        self._covariance = np.linalg.inv(self._information(self._best))
        self.anchors = self._well_measured()

    def _chances(self, ratings: np.ndarray) -> np.ndarray:
        strengths = self._seats * np.exp(ratings - ratings.max())
        return strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-300)

    def _misfit(self, ratings: np.ndarray) -> float:
        log_chances = np.log(np.maximum(self._chances(ratings), 1e-300))
        return PRIOR_PRECISION * ratings @ ratings / 2 - (self._wins * log_chances).sum()

    def _slope(self, ratings: np.ndarray) -> np.ndarray:
        return self._games @ self._chances(ratings) - self._wins.sum(axis=0) + PRIOR_PRECISION * ratings

    def _information(self, ratings: np.ndarray) -> np.ndarray:
        chances = self._chances(ratings)
        return np.diag(self._games @ chances + PRIOR_PRECISION) - (chances.T * self._games) @ chances

    def _fit(self, start: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The best ratings that can be reached from `start` along the columns of `directions`."""
        from scipy.optimize import minimize

        steps = minimize(
            lambda steps: self._misfit(start + directions @ steps),
            np.zeros(directions.shape[1]),
            jac=lambda steps: directions.T @ self._slope(start + directions @ steps),
            hess=lambda steps: directions.T @ self._information(start + directions @ steps) @ directions,
            method="trust-exact",
        ).x
        return start + directions @ steps

    def _well_measured(self) -> np.ndarray:
        """The entrants whose mean is the scale's zero. One that hardly wins would blur it for everyone."""
        own = np.diag(self._covariance)
        apart = own[:, None] + own - 2 * self._covariance
        is_near = apart <= LOOSELY_MEASURED * apart[self._unit == 0].min()
        return is_near[is_near.sum(axis=1).argmax()]

    def _error(self, weights: np.ndarray) -> float:
        return math.sqrt(weights @ self._covariance @ weights)

    def _errors_away(self, weights: np.ndarray, value: float) -> float:
        """How many standard errors the games lie from a weighted sum of the ratings being `value`."""
        from scipy.linalg import null_space

        error, shift = self._error(weights), value - weights @ self._best
        if error < NEARLY_NORMAL:
            return abs(shift) / error
        held = self._fit(self._best + self._covariance @ weights * shift / error**2, null_space(weights[None]))
        slope = self._slope(held)
        return math.sqrt(max(slope @ np.linalg.solve(self._information(held), slope), 0))

    def rating(self, entrant: int) -> Estimate:
        from scipy.optimize import brentq

        weights = self._unit[entrant] - self.anchors / self.anchors.sum()
        value = float(weights @ self._best)

        def end(step: float) -> float:
            while self._errors_away(weights, value + step) < Z:
                step *= 2
            return brentq(lambda tried: self._errors_away(weights, tried) - Z, value, value + step, xtol=1e-7)

        return Estimate(value, end(-self._error(weights)), end(self._error(weights))).scaled(ELO)

    def p_of_equal(self, first: int, second: int) -> float:
        return two_sided_p(self._errors_away(self._unit[first] - self._unit[second], 0), 1)
