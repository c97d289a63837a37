"""Plays the studies, and fills the reports, their figures and the README's findings from them.

Finished studies are kept in build/reports, apart for each set of master's weights, so that a build goes on where it
stopped. Remove that folder to play them afresh.
"""

import pickle
import re
from pathlib import Path
from typing import Any

import answers
import guide
import jinja2
from evidence import Figure, Results, Twice, figure_of, row

import studies
import tacosim

HERE = Path(__file__).parent
PAGES = ("strategies", "hot-sauce-boss", "balance", "ending", "how-to-win", "fiesta")


def played(name: str, play: studies.Study, so_far: dict[str, tacosim.Result], seed: int) -> tacosim.Result:
    """A pickled result holds only sums. The rows of all the studies would fill gigabytes."""
    path = studies.KEPT / f"{name}-{seed}.pickle"
    if not path.exists():
        print(f"Playing {name} with seed {seed}", flush=True)
        studies.KEPT.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(play(so_far, seed)))
        draft.replace(path)
    return pickle.loads(path.read_bytes())


def all_results() -> Results:
    results = Results({}, {})
    for name, play in (studies.SINGLE | studies.REPEATED).items():
        results.first[name] = played(name, play, results.first, 1)
    for name, play in studies.REPEATED.items():
        results.second[name] = played(name, play, results.first, 2)
    return results


def table(result: tacosim.Result, name: str, *starts: str) -> str:
    """A table as the terminal shows it. With `starts`, only rows whose first cell holds one of them are kept."""
    found = next(each for each in result._findings.tables if each.name == name)
    rule = ["---"] * found.text_columns + ["--:"] * (len(found.headers) - found.text_columns)
    rows = [cells for cells in found.cells if not starts or any(start in cells[0] for start in starts)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (found.headers, rule, *rows))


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


def checked(finding: str, figure: Twice, grandmasters: Figure) -> bool:
    """True if a finding may go into the README. The build says why."""
    is_confirmed = figure.is_confirmed_by(grandmasters)
    seen = ", ".join(f"{each.value:+.3f} ({each.low:+.3f} to {each.high:+.3f})" for each in (*figure, grandmasters))
    print(f"{'Confirmed' if is_confirmed else 'LEFT OUT'}: {finding}. Two seeds and grandmaster: {seen}")
    return is_confirmed


def write_pages(results: Results) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"table": table, "row": row, "figure": figure, "ranged": ranged, "lost": lost}
    templates.globals |= {"results": results, "first": results.first, "studies": studies, "guide": guide}
    templates.globals |= {"answers": answers, "figure_of": figure_of, "checked": checked}
    for name in PAGES:
        (HERE / f"{name}.md").write_text(templates.get_template(f"{name}.md.jinja").render(), encoding="utf-8")
    tacosim.report(results.first["fiesta_balanced"], html=HERE / "fiesta.html", title="Fiesta")
    readme = HERE.parent / "README.md"
    findings = templates.get_template("findings.md.jinja").render()
    text = re.sub(r"(?s)(?<=## Findings\n\n).*?(?=\n## )", lambda _: findings, readme.read_text(encoding="utf-8"))
    readme.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_pages(all_results())
