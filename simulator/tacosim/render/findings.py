"""What an analysis hands to the renderers: tables, sentences and a chart, all as plain data."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import msgspec

from tacosim.stats.estimates import Estimate
from tacosim.text import listed


@dataclass(frozen=True)
class Table:
    """`rows` are the data, and `cells` the same for people to read. A row of cells with only its first is a heading."""

    name: str
    title: str
    headers: Sequence[str]
    cells: Sequence[Sequence[str]]
    text_columns: int = 1
    columns: Sequence[str] = ()
    rows: Sequence[Mapping[str, Any]] = ()


class Column(NamedTuple):
    key: str
    header: str = ""  # without one, only the data have it
    prefix: str | None = None  # of the `low` and `high` of an estimate, by default its key
    percent: bool = True
    signed: bool = False
    is_optional: bool = False  # it is left out if every row leaves it empty


class Cell(NamedTuple):
    """A value that people read in other words than the data have it."""

    value: Any
    text: str


class Dots(msgspec.Struct, frozen=True, tag=True):
    """Estimates with their intervals, a row for each label."""

    title: str
    axis: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Estimate]]
    percent: bool = True
    reference: float | None = None


class Lines(msgspec.Struct, frozen=True, tag=True):
    title: str
    x_axis: str
    y_axis: str
    x: Sequence[Any]
    series: Mapping[str, Sequence[Estimate]]
    percent: bool = True
    reference: float | None = None
    y_range: tuple[float, float] | None = None  # for panels that are read against each other


class Heat(msgspec.Struct, frozen=True, tag=True):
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
    title: str  # its finding
    panels: Sequence[Panel]
    columns: int = 1
    shares_labels: bool = False  # only the first panel of each row names the rows


@dataclass(frozen=True)
class Findings:
    """An answer is its sentences, the table behind them and its method. The rest is shown on request."""

    title: str
    sentences: Sequence[str]
    tables: Sequence[Table]  # the first is the main one
    chart: Chart | None = None
    brief: Sequence[Table] = ()  # those that the answer shows, if not the main one
    method: str = ""
    remarks: Sequence[str] = ()  # further findings
    notes: Sequence[str] = ()
    caution: str = ""  # why the figures may mislead; every output says it first
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the sentences by kind, for a page's own layout
    headline: Sequence[Estimate] = ()  # the intervals that --precision narrows

    def shown_tables(self, verbose: bool = False) -> list[Table]:
        return [table for table in (self.tables if verbose else self.brief or self.tables[:1]) if table.cells]

    def said(self, verbose: bool = False) -> list[str]:
        return [*filter(None, [self.caution]), *self.sentences, *(self.remarks if verbose else ())]

    def as_json(self) -> dict[str, Any]:
        """JSON has no infinity, so an interval without ends has words for them."""
        return json.loads(json.dumps(msgspec.to_builtins(self)), parse_constant=str)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Findings":
        return msgspec.convert(stored, Findings, strict=False)


def _as_cell(column: Column, given: Any) -> Cell:
    if isinstance(given, Cell):
        return given
    if isinstance(given, Estimate):
        return Cell(given, plus_minus(given, column.percent, column.signed))
    if isinstance(given, bool):
        return Cell(given, "yes" if given else "no")
    return Cell(given, "" if given is None else f"{given:,}" if isinstance(given, int) else str(given))


def tabulate(name: str, title: str, columns: Sequence[Column], rows: Iterable[Sequence[Any]]) -> Table:
    """Each row has a value for each column. An estimate makes three columns of the data."""
    grid = [[_as_cell(column, given) for column, given in zip(columns, row, strict=True)] for row in rows]
    kept = [
        place
        for place, column in enumerate(columns)
        if not column.is_optional or any(row[place].value not in ("", None) for row in grid)
    ]
    data: list[dict[str, Any]] = [{} for _ in grid]
    for place in kept:
        key, prefix = columns[place].key, columns[place].prefix
        for row, (value, _) in zip(data, (cells[place] for cells in grid)):
            is_estimate = isinstance(value, Estimate)
            row |= value.columns(key, f"{key}_" if prefix is None else prefix) if is_estimate else {key: value}
    visible = [place for place in kept if columns[place].header]
    leading = itertools.takewhile(lambda place: not grid or isinstance(grid[0][place].value, str), visible)
    return Table(
        name,
        title,
        [columns[place].header for place in visible],
        [[row[place].text for place in visible] for row in grid if visible],
        max(1, len(list(leading))),
        list(data[0]) if data else [columns[place].key for place in kept],
        data,
    )


def decimals(estimate: Estimate, percent: bool) -> int:
    """Enough to show the interval's width, and no more."""
    half_width = estimate.half_width * (100 if percent else 1)
    if not 0 < half_width < math.inf:
        return 2 if estimate.in_points else 1
    return min(max(1, math.ceil(-math.log10(half_width))), 3 if percent or estimate.in_points else 2)


def _number(value: float, places: int, percent: bool, signed: bool) -> str:
    return f"{value * (100 if percent else 1):{'+' if signed else ''}z,.{places}f}"


def shown(estimate: Estimate, percent: bool = True, signed: bool = False) -> str:
    """A change in a rate is in percentage points, and has no unit."""
    if math.isnan(estimate.value):
        return "unknown"
    percent = percent and not estimate.in_points
    return _number(estimate.value, decimals(estimate, percent), percent, signed) + (
        "%" if percent and not signed else ""
    )


def plus_minus(estimate: Estimate, percent: bool = True, signed: bool = False) -> str:
    """Where an interval is lopsided, this gives its longer side."""
    percent = percent and not estimate.in_points
    reach = max(estimate.high - estimate.value, estimate.value - estimate.low)
    places = decimals(estimate, percent)
    width = f" ±{max(reach * (100 if percent else 1), 10**-places):,.{places}f}" if 0 < reach < math.inf else ""
    return shown(estimate, percent, signed) + width


def as_percent(share: float) -> str:
    return f"{share:z.1%}" if 0 < abs(share) < 0.095 else f"{share:z.0%}"


def as_points(share: float, has_stakes: bool = False) -> str:
    return f"{share:z.3g} points a game" if has_stakes else f"{as_percent(share)[:-1]} points"


def star(is_marked: bool) -> str:
    return "*" if is_marked else ""


def listed_briefly(names: Sequence[object], most: int = 3) -> str:
    words = [str(name) for name in names]
    return listed(words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"])


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
