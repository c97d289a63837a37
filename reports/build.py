"""Plays the studies, and fills the reports, their figures and the README's findings from them.

Finished studies are kept in build/reports, apart for each set of master's weights, so that a build goes on where it
stopped. Remove that folder to play them afresh.
"""

import pickle
import re
from pathlib import Path
from typing import Any

import answers
import jinja2
from evidence import Answer, AtLevels, Results, row

import studies
import tacosim
from tacosim.files import write_whole
from tacosim.render import plots
from tacosim.render.findings import Chart, Lines, plus_minus
from tacosim.stats.estimates import Estimate
from tacosim.studies.value import Value
from tacosim.studies.verdicts import MARKS

HERE = Path(__file__).parent
PAGES = ("strategies", "hot-sauce-boss", "balance", "ending", "how-to-win", "fiesta")


def played(name: str, play: studies.Study, seed: int) -> tacosim.Result:
    """A pickled result holds only sums. The rows of all the studies would fill gigabytes."""
    path = studies.KEPT / f"{name}-{seed}.pickle"
    if not path.exists():
        print(f"Playing {name} with seed {seed}", flush=True)
        studies.KEPT.mkdir(parents=True, exist_ok=True)
        content = pickle.dumps(play(seed))
        write_whole(path, lambda file: file.write(content))
    return pickle.loads(path.read_bytes())


def answers_of(plays: dict[str, studies.Study], seed: int) -> dict[str, Answer]:
    """The two studies called NAME.LEVEL make one answer, called NAME."""
    found: dict[str, Any] = {name: played(name, play, seed) for name, play in plays.items()}
    for name in {name.partition(".")[0] for name in plays if "." in name}:
        found[name] = AtLevels({level: found[f"{name}.{level}"] for level in studies.LEVELS})
    for size in studies.SIZES:
        found[f"moments_{size}"] = AtLevels(found[f"cards_{size}"].results, Value((answers.BOSS,)))
    return found


def all_results() -> Results:
    return Results(answers_of(studies.TIPS | studies.REPEATED | studies.SINGLE, 1), answers_of(studies.REPEATED, 2))


def _as_markdown(cell: str) -> str:
    """A name is folded after its punctuation, and words at their spaces."""
    return re.sub(r"(?<=[-,:+])\n", "", cell).replace("\n", " ").replace("*", r"\*").strip()


def table(result: Answer) -> str:
    """The table behind an answer, as the terminal shows it."""
    found = result._findings.shown_tables()[0]
    rule = ["---"] * found.text_columns + ["--:"] * (len(found.headers) - found.text_columns)
    headers, *rows = (list(map(_as_markdown, cells)) for cells in (found.headers, *found.cells))
    rows = [[first if any(rest) else f"**{first}**", *rest] for first, *rest in rows]
    return "\n".join(
        [f"{found.title.partition('. --')[0]}:\n", *(f"| {' | '.join(each)} |" for each in (headers, rule, *rows))]
    )


def figure(result: Answer, name: str) -> str:
    result.plot().savefig(HERE / "figures" / f"{name}.png", dpi=90)
    return f"![{result._findings.chart.title}](figures/{name}.png)"


def lead_curves(result: AtLevels, name: str, title: str) -> str:
    """A comparison's picture, with only the panels on how safe a lead is."""
    chart = result._findings.chart
    curves = Chart(title, [panel for panel in chart.panels if isinstance(panel, Lines)], 2)
    plots.draw(curves, result.footer).savefig(HERE / "figures" / f"{name}.png", dpi=90)
    return f"**{title}.**\n\n![How often the leader goes on to win](figures/{name}.png)"


def ranged(found: Any, value: str, form: str = "+.1f", scale: int = 100, prefix: str = "", unit: str = "") -> str:
    middle, low, high = (
        format(found[key] * scale, f"{form[:-3]}z{form[-3:]}") for key in (value, f"{prefix}low", f"{prefix}high")
    )
    return f"{middle}{unit} ({low} to {high})"


def marked(found: Any, column: str) -> str:
    change = Estimate(*found[[column, f"{column}_low", f"{column}_high"]])
    return plus_minus(change, signed=True) + MARKS.get(found.finding, "").replace("*", r"\*")


def write_pages(results: Results) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "table": table,
        "row": row,
        "figure": figure,
        "lead_curves": lead_curves,
        "ranged": ranged,
        "marked": marked,
    }
    templates.globals |= {"results": results, "first": results.first, "studies": studies}
    templates.globals |= {"answers": answers}
    for name in PAGES:
        (HERE / f"{name}.md").write_text(templates.get_template(f"{name}.md.jinja").render(), encoding="utf-8")
    tacosim.report(
        results.first["fiesta_page"], results.first["fiesta_tips"], html=HERE / "fiesta.html", title="Fiesta"
    )
    readme = HERE.parent / "README.md"
    findings = templates.get_template("findings.md.jinja").render()
    text = re.sub(r"(?s)(?<=## Findings\n\n).*?(?=\n## )", lambda _: findings, readme.read_text(encoding="utf-8"))
    readme.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_pages(all_results())
