"""A study's sums, kept apart for each training, so that intervals can cover the spread between trainings."""

import bisect
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tacosim.runs.backends.batches import Tally
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, merged
from tacosim.stats.estimates import (
    MISSING,
    NO_CHANGE,
    Estimate,
    Moments,
    mean_of,
    ratio_of,
    share,
    share_difference,
    smooth,
    smooth_difference,
    stand_out,
)

PREFIX = "training "
EXACT = 999


def by_training(tally: Tally, plan: Plan, batch: list[Rows]) -> Sums:
    """Training k of one arm plays the same games as training k of the others, so they are summed together."""
    count = max(rows.arm.training_count for rows in batch)
    if count == 1:
        return tally(plan, batch)
    parts = {training: [rows.of_training(training, count) for rows in batch] for training in range(count)}
    return {
        f"{PREFIX}{training}: {key}": sums
        for training, part in parts.items()
        if len(part[0])
        for key, sums in tally(plan, part).items()
    }


class Tallies(dict[str, list[int]]):
    """The sums of all games together."""

    def __init__(self, sums: Mapping[str, list[int]]) -> None:
        parts: dict[str, Sums] = {}
        for key, each in sums.items():
            training, _, name = key.partition(": ") if key.startswith(PREFIX) else ("", "", key)
            parts.setdefault(training, {})[name] = each
        self.trainings = [parts[training] for training in sorted(parts) if training]
        super().__init__(functools.reduce(merged, parts.values(), Sums()))

    def moments(self, key: str, has_trainings: bool = True) -> Moments:
        """`has_trainings` is false for an arm that played no network, among arms that did."""
        trainings = [Moments(each[key]) for each in self.trainings if has_trainings and key in each]
        return Moments(self[key], trainings)

    def derived(self, make: Callable[[Sums], Sequence[int]]) -> Moments:
        """Moments that are worked out from other sums."""
        return Moments(make(self), [Moments(make(each)) for each in self.trainings])


def histogram(key: str, values: np.ndarray) -> Sums:
    """Count each value. So that memory stays flat, those past EXACT either way are rounded to three digits."""
    least = int(values.min(initial=0))
    if max(int(values.max(initial=0)), -least) > EXACT:
        steps = 10 ** np.log10(np.maximum(np.abs(values), 100)).astype(np.int64) // 100
        found, counts = np.unique((values + steps // 2) // steps * steps, return_counts=True)
    else:
        every_count = np.bincount(values - least)
        found, counts = np.flatnonzero(every_count) + least, every_count[every_count > 0]
    return {f"{key} = {value}": [count] for value, count in zip(found.tolist(), counts.tolist())}


def counted(sums: Sums, key: str) -> dict[int, int]:
    """What `histogram` counted, in the order of the values."""
    parts = (name.rpartition(" = ") for name in sums)
    return dict(sorted((int(value), sums[f"{key} = {value}"][0]) for name, _, value in parts if name == key))


def percentiles(counts: Mapping[int, int], *percents: int) -> list[int]:
    """For each, the least value that so many percent of the cases do not pass."""
    values, reached = list(counts), list(itertools.accumulate(counts.values()))
    return [values[bisect.bisect_left(reached, reached[-1] * percent / 100)] for percent in percents]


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
    value = share(alone) if is_share else smooth(alone, mean_of, 1).scaled(1, centre)
    if is_share and known.all() and base_known.all():
        return value, share_difference(paired.only(0, 2))
    return value, smooth_difference(paired, ratio_of) if base_known.any() else MISSING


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
    clear = dict(zip(tested, stand_out([found[number][1] for number in tested])))
    for number, row in enumerate(rows if tested else ()):
        change = found[number][1] if number in clear else NO_CHANGE
        row |= change.columns("delta", "delta_") | {"significant": clear.get(number, False)}
    return rows
