"""A study made once at each level of play, and whether its findings hold at both."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tacosim.render.findings import Chart, Claim, Dots, Findings, Heat, Panel, Table, decimals, in_words, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.sums import Sums
from tacosim.stats.estimates import Estimate

HOLDS, UNCLEAR, REVERSES = "holds", "unclear", "reverses"
REVERSALS_NAMED = 3


def at_level(level: str, arms: Iterable[Arm]) -> list[Arm]:
    return [replace(arm, name=f"{level}: {arm.name}", level=level) if level else arm for arm in arms]


def plain_name(arm: Arm) -> str:
    return arm.name.removeprefix(f"{arm.level}: ")


def sums_at(level: str, sums: Mapping[str, list[int]]) -> Sums:
    return {key.removeprefix(f"{level}: "): each for key, each in sums.items() if key.startswith(f"{level}: ")}


def split(plan: Plan) -> dict[str, Plan]:
    """The study as it would be at each level alone."""
    return {
        level: replace(
            plan,
            arms=tuple(replace(arm, name=plain_name(arm)) for arm in plan.arms if arm.level == level),
            aside=sums_at(level, plan.aside),
        )
        for level in dict.fromkeys(arm.level for arm in plan.arms)
    }


def verdict(claims: Sequence[Claim]) -> str:
    if not all(claim.is_clear for claim in claims):
        return UNCLEAR
    return HOLDS if len({claim.change.value > 0 for claim in claims}) == 1 else REVERSES


def _matched(found: Mapping[str, Findings]) -> list[list[Claim]]:
    """Each claim at every level, in the order of the last."""
    by_level = [{(claim.table, str(claim.row)): claim for claim in each.claims} for each in found.values()]
    return [[claims[key] for claims in by_level] for key in by_level[-1] if all(key in claims for claims in by_level)]


def _joined(found: Mapping[str, Findings], name: str, matched: list[list[Claim]]) -> Table:
    parts = {level: table for level, each in found.items() for table in each.tables if table.name == name}
    first, own = next(iter(parts.values())), [claims for claims in matched if claims[0].table == name]
    keys = list(own[0][0].row) if own else []
    verdicts = {str(list(claims[0].row.values())): verdict(claims) for claims in own}
    is_detail = first.is_detail or bool(own) or name == "scorecard"
    table = Table(name, first.title, ("Level", *first.headers), first.text_columns + 1, is_detail=is_detail)
    for level, part in parts.items():
        table.cells += [
            [level, *cells] if any(cells[1:]) else [f"{level}: {cells[0]}", *cells[1:], ""] for cells in part.cells
        ]
        for row in part.rows:
            judged = {"verdict": verdicts.get(str([row[key] for key in keys]))} if own else {}
            table.rows.append({"level": level, **row, **judged})
    return table


def plus_minus(estimate: Estimate, percent: bool, signed: bool = False) -> str:
    half_width = estimate.half_width * (100 if percent else 1)
    return f"{shown(estimate, percent, signed)[0]} ±{half_width:.{decimals(estimate, percent)}f}"


def _side_by_side(levels: Sequence[str], matched: list[list[Claim]]) -> Table:
    has_values = any(claims[0].value for claims in matched)
    headers = [header for level in levels for header in ([level, "Change"] if has_values else [level])]
    table = Table("levels", "At each level of play", ("Finding", *headers, "Verdict"))
    for claims in matched:
        row: dict[str, Any] = {"finding": claims[0].label}
        cells = []
        for level, claim in zip(levels, claims):
            row |= claim.change.columns(level, f"{level}_")
            cells += [shown(claim.value, claim.percent)[0]] if claim.value else []
            cells.append(plus_minus(claim.change, claim.percent, signed=True))
        table.add(row | {"verdict": verdict(claims)}, claims[0].label, *cells, verdict(claims))
    return table


def _merged(panels: Mapping[str, Any]) -> list[Panel]:
    """One panel with a series for each level, where that can be read."""
    last = [*panels.values()][-1]
    if not isinstance(last, Heat):
        axes = {level: list(each.labels if isinstance(each, Dots) else each.x) for level, each in panels.items()}
        order = [*axes.values()][-1]
        if all(sorted(map(str, axis)) == sorted(map(str, order)) for axis in axes.values()):
            firsts = {level: dict(zip(axes[level], next(iter(each.series.values())))) for level, each in panels.items()}
            series = {level: [by_place[place] for place in order] for level, by_place in firsts.items()}
            is_shared = len({each.reference for each in panels.values()}) == 1
            return [replace(last, series=series, reference=last.reference if is_shared else None)]
    return [replace(each, title=f"{level}: {each.title}".rstrip(": ")) for level, each in panels.items()]


def _chart(charts: Mapping[str, Any]) -> Chart:
    first = next(iter(charts.values()))
    by_title = [{panel.title: panel for panel in chart.panels} for chart in charts.values()]
    shared = [title for title in by_title[0] if all(title in each for each in by_title)]
    panels = [
        panel for title in shared for panel in _merged({level: each[title] for level, each in zip(charts, by_title)})
    ]
    return replace(first, panels=panels, columns=2 if isinstance(panels[0], Heat) else first.columns)


def _sentences(levels: Sequence[str], matched: list[list[Claim]]) -> list[str]:
    verdicts = [verdict(claims) for claims in matched]
    counts = ", ".join(f"{word}: {verdicts.count(word)}" for word in (HOLDS, UNCLEAR, REVERSES))
    reversals = [claims for claims in matched if verdict(claims) == REVERSES]
    return [
        f"Findings at the two levels of play: {counts}.",
        *(
            f"{claims[0].label} reverses: "
            + ", but ".join(
                f"{in_words(each.change, each.percent, True)} with {level}" for level, each in zip(levels, claims)
            )
            + "."
            for claims in reversals[:REVERSALS_NAMED]
        ),
    ]


def combined(found: Mapping[str, Findings], judge: Callable[[list[list[Claim]]], list[str]] | None) -> Findings:
    """`judge` gives a study's own verdict on its claims. Without one, each level speaks for itself."""
    levels, matched, last = list(found), _matched(found), [*found.values()][-1]
    in_view = [claims for claims in matched if claims[0].is_shown]
    main, *others = (_joined(found, table.name, matched) for table in last.tables)
    lead = judge(matched) if judge else [f"With {level}: {each.sentences[0]}" for level, each in found.items()]
    legend = "A finding holds if it is clear at both levels, and reverses if it is clear at both in opposite ways."
    return Findings(
        f"{last.title}, at two levels of play",
        [main, _side_by_side(levels, in_view), *others],
        [*lead, *_sentences(levels, in_view)],
        _chart({level: each.chart for level, each in found.items()}),
        [estimate for each in found.values() for estimate in each.headline],
        [f"{legend} ± is a 95% interval, and pp is percentage points."],
        leads_with_verdict=judge is not None,
    )
