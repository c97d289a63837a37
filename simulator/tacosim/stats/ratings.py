"""Ratings on one scale, from the wins at tables of any size."""

import math

import numpy as np

ELO = 400 / math.log(10)
PRIOR_PRECISION = 0.01  # keeps the rating of a strategy that never wins or loses finite


def fit_ratings(seats: np.ndarray, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Luce's model, in which a seat wins in proportion to exp(rating): the centred ratings and their covariance."""
    from scipy.optimize import minimize

    games, count = wins.sum(axis=1), seats.shape[1]

    def chances(ratings: np.ndarray) -> np.ndarray:
        strengths = seats * np.exp(ratings - ratings.max())
        return strengths / strengths.sum(axis=1, keepdims=True)

    def misfit(ratings: np.ndarray) -> tuple[float, np.ndarray]:
        chance = chances(ratings)
        value = PRIOR_PRECISION * ratings @ ratings / 2 - (wins * np.log(np.maximum(chance, 1e-300))).sum()
        return value, games @ chance - wins.sum(axis=0) + PRIOR_PRECISION * ratings

    def information(ratings: np.ndarray) -> np.ndarray:
        chance = chances(ratings)
        return np.diag(games @ chance + PRIOR_PRECISION) - (chance.T * games) @ chance

    ratings = minimize(misfit, np.zeros(count), jac=True, hess=information, method="trust-exact").x
    centring = np.eye(count) - 1 / count
    return centring @ ratings * ELO, centring @ np.linalg.inv(information(ratings)) @ centring * ELO**2
