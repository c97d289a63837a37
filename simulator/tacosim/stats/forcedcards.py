"""A card's effect from a side arm in which it is dealt first. Studies stored before format 3 measure it so."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tacosim.runs.plans.rows import Rows
from tacosim.stats import estimates
from tacosim.stats.estimates import LEVEL, NORMAL, Estimate, Moments, Z, paired_contrast, widest
from tacosim.stats.metrics import CARD, STRONGEST_CARD, Metric


def _effects(cases: int) -> list[list[float]]:
    """The weights that take the last of some columns from each of the others."""
    return [[(column == case) - (column == cases) for column in range(cases + 1)] for case in range(cases)]


def largest_effect(moments: Moments, cases: int) -> Estimate:
    """The most by which one of the first columns' shares exceeds that of the column after them.

    The luckiest case tops the list, so the lower end is one that holds for all the cases at once.
    """
    gains = [moments.means[case] - moments.means[cases] for case in range(cases)]
    errors = [math.sqrt((moments.variance(each) + Z**2 / moments.games) / moments.games) for each in _effects(cases)]
    strict = NORMAL.inv_cdf(1 - LEVEL / 2 / cases)
    low = max(gain - strict * error for gain, error in zip(gains, errors))
    return Estimate(max(gains), max(low, -1.0), min(max(gain + Z * error for gain, error in zip(gains, errors)), 1.0))


def largest_effect_difference(moments: Moments) -> Estimate:
    half = moments.width // 2
    own, base = (max(means[:-1]) - means[-1] for means in (moments.means[:half], moments.means[half:]))
    contrasts = [paired_contrast(moments, a, b) for a in _effects(half - 1) for b in _effects(half - 1)]
    return widest(own - base, contrasts, -1.0)


def _wins_with(cards: Sequence[str], rows: Rows) -> list[np.ndarray]:
    """A card that the deck lacks changes nothing."""
    ordinary = rows.first_entrant_won()
    return [*(rows.columns.get(CARD + card, ordinary) for card in cards), ordinary]


def card_effect(card: str, title: str) -> Metric:
    change = partial(estimates.smooth_difference, statistic=estimates.gap_of)
    return Metric(
        CARD + card, f"Edge from {title}", partial(_wins_with, [card]), estimates.share_difference, change, True
    )


def strongest_card(cards: Sequence[str]) -> Metric:
    estimate = partial(largest_effect, cases=len(cards))
    title, change = "Edge from the best card", largest_effect_difference
    return Metric(STRONGEST_CARD, title, partial(_wins_with, cards), estimate, change, True)
