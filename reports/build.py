"""Plays the studies, and fills the reports, their figures and the README's findings from them.

With --reuse, studies that the last build played are not played again. That is for work on the wording.
"""

import pickle
import re
import sys
from pathlib import Path
from typing import Any

import jinja2

import tacosim
from studies import SEARCH, SIZES, STUDIES
from tacosim.studies.common.result import Origin

HERE = Path(__file__).parent
KEPT = HERE.parent / "build" / "reports"


def played(name: str, reuse: bool) -> tacosim.Result:
    """Only the sums are kept: the rows of all the studies would fill gigabytes."""
    path = KEPT / f"{name}.pickle"
    if not (reuse and path.exists()):
        print(f"Playing {name}", flush=True)
        origin = STUDIES[name]()._origin
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(Origin(origin.plan, origin.progress, origin.pace)))
    return tacosim.Result(pickle.loads(path.read_bytes()))


def table(result: tacosim.Result, name: str) -> str:
    found = next(each for each in result._findings.tables if each.name == name)
    rule = ["---"] * found.text_columns + ["--:"] * (len(found.headers) - found.text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (found.headers, rule, *found.cells))


def row(result: tacosim.Result, name: str = "", **where: Any) -> Any:
    rows = result.tables[name] if name else result.table
    for column, value in where.items():
        rows = rows[rows[column] == value]
    return rows.iloc[0]


def figure(result: tacosim.Result, name: str) -> str:
    result.plot().savefig(HERE / "figures" / f"{name}.png", dpi=90)
    return f"![{result.findings[0]}](figures/{name}.png)"


def ranged(found: Any, value: str, form: str = "+.1f", scale: int = 100, prefix: str = "", unit: str = "") -> str:
    middle, low, high = (
        format(found[key] * scale, f"{form[:-3]}z{form[-3:]}") for key in (value, f"{prefix}low", f"{prefix}high")
    )
    return f"{middle}{unit} ({low} to {high})"


def main(reuse: bool) -> None:
    results = {name: played(name, reuse) for name in STUDIES}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"table": table, "row": row, "figure": figure, "ranged": ranged}
    templates.globals |= {**results, "studies": results, "SEARCH": SEARCH, "SIZES": SIZES}
    for name in ("strategies", "hot-sauce-boss", "balance"):
        (HERE / f"{name}.md").write_text(templates.get_template(f"{name}.md.jinja").render(), encoding="utf-8")
    readme = HERE.parent / "README.md"
    findings = templates.get_template("findings.md.jinja").render()
    text = re.sub(r"(?s)(?<=## Findings\n\n).*?(?=\n## )", lambda _: findings, readme.read_text(encoding="utf-8"))
    readme.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main("--reuse" in sys.argv)
