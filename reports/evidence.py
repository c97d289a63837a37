"""A figure from two seeds, and whether they agree."""

from typing import Any, NamedTuple

import tacosim


class Figure(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def direction(self) -> int:
        """1 or -1 if its whole interval lies on that side of zero, and otherwise 0."""
        return int(self.low > 0) - int(self.high < 0)

    def minus(self, other: "Figure") -> "Figure":
        """The widest difference that the two intervals allow."""
        return Figure(self.value - other.value, self.low - other.high, self.high - other.low)


def exactly(value: float) -> Figure:
    return Figure(value, value, value)


def row(result: tacosim.Result, name: str = "", **where: Any) -> Any:
    rows = result.tables[name] if name else result.table
    for column, value in where.items():
        rows = rows[rows[column] == value]
    return rows.iloc[0]


def figure_of(result: tacosim.Result, column: str, name: str = "", **where: Any) -> Figure:
    found, prefix = row(result, name, **where), "delta_" if column == "delta" else ""
    return Figure(found[column], found[f"{prefix}low"], found[f"{prefix}high"])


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

    def minus(self, other: "Twice | Figure") -> "Twice":
        others = other if isinstance(other, Twice) else (other, other)
        return Twice(*map(Figure.minus, self, others))

    def is_confirmed_by(self, grandmasters: Figure) -> bool:
        """The test that a finding must pass to go into the README."""
        return self.direction * grandmasters.value > 0


class Results(NamedTuple):
    first: dict[str, tacosim.Result]
    second: dict[str, tacosim.Result]

    def twice(self, study: str, column: str, name: str = "", **where: Any) -> Twice:
        return Twice(*(figure_of(results[study], column, name, **where) for results in self))
