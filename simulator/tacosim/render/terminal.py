"""Findings as text: for a terminal, and as CSV or JSON."""

import csv
import io
import json
import textwrap

import rich.table
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from tacosim.render.findings import Findings, Table
from tacosim.text import broken_at_joints, inert_in_spreadsheet, printable

# Findings in a terminal.

WIDTH = 100
NARROWEST_NAME = 12


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _cell(text: str) -> Padding:
    """rich would strip the space that keeps an unmarked figure in line with a marked one."""
    return Padding(_plain(text.rstrip()), (0, len(text) - len(text.rstrip()), 0, 0))


def _grid(table: Table, width: int) -> rich.table.Table:
    grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    widths = [max(map(len, column), default=0) for column in zip(*table.cells)] or [0] * len(table.headers)
    room = width - sum(widths[table.text_columns :]) - 2 * len(widths)
    numbers_fit = room > NARROWEST_NAME
    for number, header in enumerate(table.headers):
        is_text = number < table.text_columns
        least = None if is_text or not numbers_fit else widths[number]
        grid.add_column(_plain(header), justify="left" if is_text else "right", overflow="fold", min_width=least)
    for name, *cells in table.cells:
        if numbers_fit and len(name) > room and " " not in name.strip():
            indent = name.removesuffix(name.lstrip())
            name = indent + f"\n{indent} ".join(broken_at_joints(name.strip(), room - len(indent) - 1))
        grid.add_row(_plain(name), *map(_cell, cells), style="" if any(cells) else "bold")
    return grid


def _print_text(text: str, style: str, console: Console) -> None:
    """An indented line is something to copy, so it gets no line breaks, and nor does a long word."""
    for line in text.split("\n"):
        parts = (
            [line]
            if line.startswith(" ")
            else textwrap.wrap(line, console.width, break_long_words=False, break_on_hyphens=False)
        )
        console.print(_plain("\n".join(parts), style), soft_wrap=True)


def print_findings(findings: Findings, verbose: bool = False, console: Console | None = None) -> None:
    console = console or Console()
    console.width = min(console.width, WIDTH) if console.is_terminal else WIDTH
    _print_text(findings.title, "bold", console)
    console.print()
    for sentence in findings.said(verbose):
        _print_text(sentence, "", console)
    for table in findings.shown_tables(verbose):
        console.print()
        if table.title:
            _print_text(table.title, "italic", console)
        console.print(_grid(table, console.width))
    console.print()
    for note in filter(None, [*(findings.notes if verbose else ()), findings.method]):
        _print_text(note, "dim", console)


def as_text(findings: Findings, verbose: bool = False) -> str:
    text = io.StringIO()
    print_findings(findings, verbose, Console(file=text, force_terminal=False, force_jupyter=False))
    return text.getvalue()


# A table as CSV or JSON.


def as_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in [table.columns, *(row.values() for row in table.rows)]:
        writer.writerow(printable(inert_in_spreadsheet(cell)) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def as_json(table: Table) -> str:
    return json.dumps(table.rows, indent=1, allow_nan=False) + "\n"
