"""Ratings on one scale, from the wins at tables of any size.

In Luce's model a seat wins in proportion to exp(rating). Tests and intervals are score tests, like Wilson's,
so they hold up when one entrant wins every game.
"""

import math

import numpy as np

from tacosim.stats.estimates import Estimate, Z, two_sided_p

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
