"""What an analysis hands to the renderers: tables, sentences and a chart, all as plain data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from tacosim.stats.estimates import Estimate
from tacosim.text import listed

INTERVAL = "95% interval"
NEGLIGIBLE_POINTS, NEGLIGIBLE_SHARE = 0.02, 0.05  # for a rate, and for any other figure


@dataclass
class Table:
    """`rows` are the data, and `cells` the same for people to read."""

    name: str
    title: str
    headers: Sequence[str]
    text_columns: int = 1
    rows: list[dict[str, Any]] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)
    is_detail: bool = False  # only a report shows it
    columns: Sequence[str] | None = None  # of the data, for a table that may have no rows

    def add(self, row: Mapping[str, Any], *cells: object) -> None:
        self.rows.append(dict(row))
        self.cells.append([str(cell) for cell in cells])


@dataclass(frozen=True)
class Dots:
    """Estimates with their intervals, a row for each label."""

    title: str
    axis: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Estimate]]
    percent: bool = True
    reference: float | None = None


@dataclass(frozen=True)
class Lines:
    title: str
    x_axis: str
    y_axis: str
    x: Sequence[Any]
    series: Mapping[str, Sequence[Estimate]]
    percent: bool = True
    reference: float | None = None


@dataclass(frozen=True)
class Heat:
    title: str
    x_axis: str
    y_axis: str
    x: Sequence[str]
    y: Sequence[str]
    cells: Sequence[Sequence[Estimate]]
    scale: str
    percent: bool = True
    centre: float | None = None


Panel: TypeAlias = Dots | Lines | Heat


@dataclass(frozen=True)
class Chart:
    title: str  # one short line
    panels: Sequence[Panel]
    columns: int = 1
    shares_labels: bool = False  # only the first panel of each row names the rows


@dataclass(frozen=True)
class Claim:
    """A difference that a study measured, which may or may not hold at another level of play."""

    table: str
    row: Mapping[str, Any]  # the columns that pick its row there
    label: str
    change: Estimate
    is_clear: bool  # after adjusting for the study's other claims
    percent: bool = True
    value: Estimate | None = None  # what it is a change in
    is_shown: bool = True
    is_trusted: bool = True  # false where a network has not learnt the rules; it is then never clear
    level: str = ""

    @property
    def negligible(self) -> float:
        """A change smaller than this makes no difference to a game."""
        base = self.value.value - self.change.value if self.value else 0
        return NEGLIGIBLE_POINTS if self.percent else NEGLIGIBLE_SHARE * abs(base)

    @property
    def is_negligible(self) -> bool:
        return -self.negligible <= self.change.low and self.change.high <= self.negligible


@dataclass(frozen=True)
class Flag:
    """A problem with some rules, at one level of play."""

    variant: str
    flag: str
    level: str
    subject: str | int  # a card's key, or a seat
    problem: str  # "Golden Taco dominates"
    evidence: str  # it goes on with the size: "being dealt it raises the chance to win by"
    size: str  # "52 points"


@dataclass(frozen=True)
class Detail:
    """One more part of a study's findings."""

    table: Table
    panel: Panel
    sentences: Sequence[str] = ()
    claims: Sequence[Claim] = ()


@dataclass(frozen=True)
class Findings:
    """The first table is the main one. `headline` holds the intervals that --precision narrows."""

    title: str
    tables: Sequence[Table]
    sentences: Sequence[str]
    chart: Chart | None = None
    headline: Sequence[Estimate] = ()
    notes: Sequence[str] = ()
    claims: Sequence[Claim] = ()
    leads_with_verdict: bool = False  # the first sentence stands above the tables
    flags: Sequence[Flag] | None = None  # None for a study that looks for none
    caution: str = ""  # why some figures give no verdict; every output says it

    def shown_tables(self, with_detail: bool = False) -> list[Table]:
        return [table for table in self.tables if table.cells and (with_detail or not table.is_detail)]


def decimals(estimate: Estimate, percent: bool) -> int:
    """Enough to show the interval's width, and no more."""
    half_width = estimate.half_width * (100 if percent else 1)
    return min(max(1, math.ceil(-math.log10(half_width))), 4) if 0 < half_width < math.inf else 1


def _number(value: float, places: int, percent: bool, signed: bool) -> str:
    return f"{value * (100 if percent else 1):{'+' if signed else ''}z,.{places}f}"


def shown(estimate: Estimate, percent: bool = True, signed: bool = False) -> tuple[str, str]:
    """A value and its interval as text. A change in a rate is in percentage points."""
    if math.isnan(estimate.value):
        return "unknown", ""
    value, low, high = (_number(end, decimals(estimate, percent), percent, signed) for end in estimate[:3])
    unit = "" if not percent else " pp" if signed else "%"
    return value + unit, f"{low} to {high}" if math.isfinite(estimate.half_width) else ""


def in_words(estimate: Estimate, percent: bool = True, signed: bool = False) -> str:
    value, interval = shown(estimate, percent, signed)
    value = value.replace(" pp", " percentage points")
    return f"{value} ({interval})" if interval else value


def star(is_marked: bool) -> str:
    return "*" if is_marked else ""


def listed_briefly(names: Sequence[object], most: int = 3) -> str:
    words = [str(name) for name in names]
    return listed(words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"])


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
