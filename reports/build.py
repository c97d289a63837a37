"""Plays the studies, and fills the reports, their figures and the README's findings from them.

Finished studies are kept in build/reports, so that a build goes on where it stopped. Remove that folder to play
them afresh. With names of studies as arguments, it only plays those.
"""

import pickle
import re
import sys
from pathlib import Path
from typing import Any

import guide
import jinja2

import studies
import tacosim

HERE = Path(__file__).parent
PAGES = ("strategies", "hot-sauce-boss", "balance", "ending", "how-to-win")


def played(name: str, results: dict[str, tacosim.Result]) -> tacosim.Result:
    """A pickled result holds only sums. The rows of all the studies would fill gigabytes."""
    path = studies.KEPT / f"{name}.pickle"
    if not path.exists():
        print(f"Playing {name}", flush=True)
        studies.KEPT.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(studies.STUDIES[name](results)))
        draft.replace(path)
    return pickle.loads(path.read_bytes())


def table(result: tacosim.Result, name: str, *starts: str) -> str:
    """A table as the terminal shows it. With `starts`, only rows whose first cell holds one of them are kept."""
    found = next(each for each in result._findings.tables if each.name == name)
    rule = ["---"] * found.text_columns + ["--:"] * (len(found.headers) - found.text_columns)
    rows = [cells for cells in found.cells if not starts or any(start in cells[0] for start in starts)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (found.headers, rule, *rows))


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


def lost(found: Any) -> str:
    return ranged({"loss": -found.delta, "low": -found.delta_high, "high": -found.delta_low}, "loss", ".1f")


def both_show(
    first: Any, second: Any, prefix: str = "", above: float | None = None, below: float | None = None
) -> bool:
    """True if the intervals of the two independently trained players both lie on that side."""
    return all(
        (above is None or each[f"{prefix}low"] > above) and (below is None or each[f"{prefix}high"] < below)
        for each in (first, second)
    )


def write_pages(results: dict[str, tacosim.Result]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"table": table, "row": row, "figure": figure, "ranged": ranged, "lost": lost}
    templates.globals |= {**results, "results": results, "studies": studies, "guide": guide, "both_show": both_show}
    for name in PAGES:
        (HERE / f"{name}.md").write_text(templates.get_template(f"{name}.md.jinja").render(), encoding="utf-8")
    readme = HERE.parent / "README.md"
    findings = templates.get_template("findings.md.jinja").render()
    text = re.sub(r"(?s)(?<=## Findings\n\n).*?(?=\n## )", lambda _: findings, readme.read_text(encoding="utf-8"))
    readme.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    finished: dict[str, tacosim.Result] = {}
    for study in sys.argv[1:] or studies.STUDIES:
        finished[study] = played(study, finished)
    if len(sys.argv) == 1:
        write_pages(finished)
