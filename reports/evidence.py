"""An answer at both levels of play, a figure from two seeds, and whether they agree."""

from dataclasses import replace
from typing import Any, NamedTuple

from matplotlib.figure import Figure as Picture

import tacosim
from tacosim.render import plots
from tacosim.studies.study import Study, levels_of, setting, study_of
from tacosim.studies.verdicts import MATTERS, TOO_SMALL


class AtLevels(tacosim.Summary):
    """One study's results with `casual` and with `master`, as one answer. Each level has a size of its own.

    `reading` is another study of the same games, such as that of one card among all.
    """

    def __init__(self, results: dict[str, tacosim.Result], reading: Study | None = None) -> None:
        self.results, levels = results, []
        for name, result in results.items():
            plan, progress = result._origin.plan, result._origin.progress
            (level,) = levels_of(plan, progress.sums, progress.games)
            arms = tuple(replace(arm, level=name) for arm in plan.arms)
            levels.append(replace(level, name=name, plan=replace(plan, arms=arms)))
        super().__init__((reading or study_of(plan)).findings(levels))
        sizes = " and ".join(f"{each.games * len(each.plan.arms):,} {each.heading.lower()}" for each in levels)
        self.footer = f"{setting(plan)}. Bars are 95% intervals. {sizes} games, seed {plan.seed}."
        self.command = "\n".join(each.command for each in results.values())

    def plot(self) -> Picture:
        return plots.draw(self._findings.chart, self.footer)


Answer = tacosim.Result | AtLevels


class Figure(NamedTuple):
    value: float
    low: float
    high: float
    finding: str = ""

    @property
    def direction(self) -> int:
        """1 or -1 if its whole interval lies on that side of zero, and otherwise 0."""
        return int(self.low > 0) - int(self.high < 0)

    def minus(self, other: "Figure") -> "Figure":
        """The widest difference that the two intervals allow."""
        return Figure(self.value - other.value, self.low - other.high, self.high - other.low)


def exactly(value: float) -> Figure:
    return Figure(value, value, value)


def row(result: Answer, name: str = "", **where: Any) -> Any:
    rows = result.tables[name] if name else result.table
    for column, value in where.items():
        rows = rows[rows[column] == value]
    return rows.iloc[0]


def figure_of(result: Answer, column: str, name: str = "", **where: Any) -> Figure:
    found = row(result, name, **where)
    prefix = f"{column}_" if f"{column}_low" in found else ""
    return Figure(found[column], found[f"{prefix}low"], found[f"{prefix}high"], found.get("finding") or "")


class Twice(NamedTuple):
    """Reports quote the first seed's figure."""

    first: Figure
    second: Figure

    @property
    def value(self) -> float:
        return self.first.value

    @property
    def agrees(self) -> bool:
        return self.first.low <= self.second.high and self.second.low <= self.first.high

    @property
    def direction(self) -> int:
        """0 unless both intervals lie on one side of zero, and overlap."""
        return self.first.direction if self.agrees and self.first.direction == self.second.direction else 0

    @property
    def matters(self) -> bool:
        return self.first.finding == MATTERS and bool(self.direction)

    @property
    def is_too_small(self) -> bool:
        return self.first.finding == TOO_SMALL and self.second.finding != MATTERS and self.agrees

    def minus(self, other: "Twice | Figure") -> "Twice":
        others = other if isinstance(other, Twice) else (other, other)
        return Twice(*map(Figure.minus, self, others))


class Results(NamedTuple):
    first: dict[str, Answer]
    second: dict[str, Answer]

    def twice(self, study: str, column: str, name: str = "", **where: Any) -> Twice:
        return Twice(*(figure_of(results[study], column, name, **where) for results in self))
