"""A table as CSV or JSON."""

import csv
import io
import json

from tacosim.render.findings import Table
from tacosim.text import inert_in_spreadsheet, printable


def as_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in [table.columns, *(row.values() for row in table.rows)]:
        writer.writerow(printable(inert_in_spreadsheet(cell)) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def as_json(table: Table) -> str:
    return json.dumps(table.rows, indent=1, allow_nan=False) + "\n"
