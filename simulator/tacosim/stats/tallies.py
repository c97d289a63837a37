"""A study's sums, kept apart for each training, so that intervals can cover the spread between trainings."""

import functools
from collections.abc import Callable, Mapping, Sequence

from tacosim.runs.backends.batches import Tally
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, merged
from tacosim.stats.estimates import Moments

PREFIX = "training "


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
