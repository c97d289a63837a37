"""A user's own number for each game, with the intervals that the built-in metrics get."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tacosim.runs.plans.plan import Arm
from tacosim.stats import estimates
from tacosim.stats.estimates import MISSING, NO_CHANGE, Estimate, Moments, holm


def _moments(block: np.ndarray) -> Moments:
    return Moments([block.shape[1], *block.sum(axis=1).tolist(), *(block @ block.T).ravel().tolist()])


def _by_training(columns: Sequence[np.ndarray], trainings: int, kept: np.ndarray) -> Moments:
    """The moments of the `kept` games. Game i is played by training i mod their count."""
    block, training_of = np.array(columns, float)[:, kept], (np.arange(len(kept)) % trainings)[kept]
    moments = _moments(block)
    if trainings > 1:
        moments.trainings = [_moments(block[:, training_of == each]) for each in np.unique(training_of)]
    return moments


def _estimates(own: np.ndarray, base: np.ndarray, is_share: bool, trainings: int) -> tuple[Estimate, Estimate]:
    """Games without a number are left out. The others are centred first, or large numbers would lose their spread."""
    known, base_known = ~np.isnan(own), ~np.isnan(base)
    if not known.any():
        return MISSING, MISSING
    centre = 0.0 if is_share else float(own[known].mean())
    columns = [np.where(known, own - centre, 0), known, np.where(base_known, base - centre, 0), base_known]
    paired, alone = _by_training(columns, trainings, np.ones_like(known)), _by_training(columns[:1], trainings, known)
    value = estimates.share(alone) if is_share else estimates.smooth(alone, estimates.mean_of, 1).scaled(1, centre)
    if is_share and known.all() and base_known.all():
        return value, estimates.share_difference(paired.only(0, 2))
    return value, estimates.smooth_difference(paired, estimates.ratio_of) if base_known.any() else MISSING


def measured(arms: Sequence[Arm], values: np.ndarray) -> list[dict[str, Any]]:
    """`values` has a row for each arm and a column for each game. Each is set beside its level's first arm."""
    is_share = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    levels = [arm.level for arm in arms]
    bases = list(map(levels.index, levels))
    trainings = [max(arm.training_count, arms[base].training_count) for arm, base in zip(arms, bases)]
    found = [_estimates(own, values[base], is_share, count) for own, base, count in zip(values, bases, trainings)]
    rows = [
        {"arm": arm.name, "games": int(np.count_nonzero(~np.isnan(own))), **value.columns("value")}
        for arm, own, (value, _) in zip(arms, values, found)
    ]
    tested = [number for number, base in enumerate(bases) if number != base]
    clear = dict(zip(tested, holm([found[number][1].p for number in tested])))
    for number, row in enumerate(rows if tested else ()):
        change = found[number][1] if number in clear else NO_CHANGE
        row |= change.columns("delta", "delta_") | {"significant": clear.get(number, False)}
    return rows
