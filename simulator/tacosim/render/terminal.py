"""Findings in a terminal."""

import io

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from tacosim.render.findings import Findings, Table
from tacosim.text import broken_at_joints, printable

PIPE_WIDTH = 120
NARROWEST_NAME = 12


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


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
        grid.add_row(_plain(name), *map(_plain, cells), style="" if any(cells) else "bold")
    return grid


def _print_sentence(sentence: str, console: Console) -> None:
    # A word longer than the line is something to copy, so it gets no line breaks.
    whole = not console.is_terminal or max(map(len, sentence.split())) > console.width
    console.print(_plain(sentence, "bold"), soft_wrap=whole)


def print_findings(findings: Findings, console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(_plain(findings.title, "bold"))
    if findings.leads_with_verdict:
        console.print()
        _print_sentence(findings.sentences[0], console)
    for table in findings.shown_tables():
        console.print()
        console.print(_plain(table.title, "italic"))
        console.print(_grid(table, console.width))
    console.print()
    for note in findings.notes:
        console.print(_plain(note, "dim"), soft_wrap=not console.is_terminal)
    for sentence in findings.sentences[1:] if findings.leads_with_verdict else findings.sentences:
        _print_sentence(sentence, console)


def as_text(findings: Findings) -> str:
    text = io.StringIO()
    print_findings(findings, Console(file=text, force_terminal=False, force_jupyter=False))
    return text.getvalue()
