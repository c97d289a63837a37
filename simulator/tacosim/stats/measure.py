"""A user's own number for each game, with the intervals that the built-in metrics get."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tacosim.stats import estimates
from tacosim.stats.estimates import MISSING, NO_CHANGE, Estimate, Moments, holm


def _moments(*columns: np.ndarray) -> Moments:
    block = np.array(columns, float)
    return Moments([block.shape[1], *block.sum(axis=1).tolist(), *(block @ block.T).ravel().tolist()])


def _estimates(own: np.ndarray, base: np.ndarray, is_share: bool) -> tuple[Estimate, Estimate]:
    """Games without a number are left out. The others are centred first, or large numbers would lose their spread."""
    known, base_known = ~np.isnan(own), ~np.isnan(base)
    if not known.any():
        return MISSING, MISSING
    centre = 0.0 if is_share else float(own[known].mean())
    paired = _moments(np.where(known, own - centre, 0), known, np.where(base_known, base - centre, 0), base_known)
    if is_share and known.all() and base_known.all():
        return estimates.share(paired), estimates.share_difference(paired.only(0, 2))
    if is_share:
        value = estimates.wilson(paired.totals[0], paired.totals[1])
    else:
        value = estimates.smooth(_moments(own[known] - centre), estimates.mean_of, 1).scaled(1, centre)
    return value, estimates.smooth_difference(paired, estimates.ratio_of) if base_known.any() else MISSING


def measured(arms: Sequence[str], bases: Sequence[int], values: np.ndarray) -> list[dict[str, Any]]:
    """`values` has a row for each arm and a column for each game. `bases` says which arm each is compared with."""
    is_share = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    found = [_estimates(own, values[base], is_share) for own, base in zip(values, bases)]
    rows = [
        {"arm": arm, "games": int(np.count_nonzero(~np.isnan(own))), **value.columns("value")}
        for arm, own, (value, _) in zip(arms, values, found)
    ]
    tested = [number for number, base in enumerate(bases) if number != base]
    clear = dict(zip(tested, holm([found[number][1].p for number in tested])))
    for number, row in enumerate(rows if tested else ()):
        change = found[number][1] if number in clear else NO_CHANGE
        row |= change.columns("delta", "delta_") | {"significant": clear.get(number, False)}
    return rows
