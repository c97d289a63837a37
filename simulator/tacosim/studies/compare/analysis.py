"""What `compare` measures, and its tables, chart and sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from tacosim.render.findings import INTERVAL, Chart, Claim, Dots, Findings, Table, in_words, listed, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import metrics
from tacosim.stats.estimates import NO_CHANGE, Estimate, Moments, holm
from tacosim.stats.metrics import Metric
from tacosim.studies.common.measures import served, side_metrics
from tacosim.studies.compare.ranking import ranking, roster_columns
from tacosim.studies.compare.verdict import DIRECTIONS, HIGHER, LOWER, NEITHER, SCORECARD, Entry, judged, verdict_on

SKILL_OPPONENTS = ("greedy", "random")


@dataclass(frozen=True)
class Cell:
    variant: str
    metric: Metric
    value: Estimate
    change: Estimate
    significant: bool = False


def _metrics(plan: Plan, arm: Arm) -> list[Metric]:
    part, keys = arm.facets.get("part"), plan.details.get("metrics", ())
    if part == "table":
        tables = (each for each in plan.arms if each.facets.get("part") == "table")
        is_mixed = any(len({entrant.label for entrant in each.lineup}) > 1 for each in tables)
        beside = side_metrics(plan.game, plan.arms, keys, arm.players)
        return [metrics.WIN_RATE] * (is_mixed or "win_rate" in keys) + metrics.balance(plan.game, arm.players) + beside
    if part in SKILL_OPPONENTS:
        return [replace(metrics.WIN_RATE, key=f"expert_vs_{part}", title=f"Expert against {part}")]
    return []


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    sums: Sums = {}
    base: dict[str, list[np.ndarray]] = {}
    for number, rows in served(batch):
        for metric in _metrics(plan, rows.arm):
            columns = list(metric.columns(rows))
            sums[f"{number} {metric.key}"] = moments(*columns, *base.setdefault(metric.key, columns))
        if rows.arm.facets["part"] == "ranking":
            sums[f"{number} ranking"] = moments(*roster_columns(rows))
    return sums


def _cells(plan: Plan, sums: Sums) -> list[Cell]:
    first = plan.arms[0].facets["variant"]
    cells = []
    for number, arm in enumerate(plan.arms):
        for metric in _metrics(plan, arm):
            if f"{number} {metric.key}" not in sums:
                continue  # stored before there was such a metric
            paired = Moments(sums[f"{number} {metric.key}"])
            change = NO_CHANGE if arm.facets["variant"] == first else metric.difference(paired)
            cells.append(Cell(arm.facets["variant"], metric, metric.estimate(paired), change))
    if not any(cell.value.value for cell in cells if cell.metric is metrics.UNFINISHED):
        cells = [cell for cell in cells if cell.metric is not metrics.UNFINISHED]
    tested = [cell for cell in cells if cell.variant != first]
    verdicts = holm([cell.change.p for cell in tested])
    return cells[: len(cells) - len(tested)] + [replace(c, significant=v) for c, v in zip(tested, verdicts)]


def _on_scorecard(plan: Plan, measured: Mapping[str, list[Cell]]) -> dict[str, Entry]:
    """The few metrics that matter, and those that the user asked for."""
    keys = ["win_rate", *SCORECARD, *plan.details.get("metrics", ())]
    return {
        key: SCORECARD.get(key) or Entry(measured[key][0].metric.title, NEITHER, "") for key in keys if key in measured
    }


def _claim(cell: Cell, card: Mapping[str, Entry], shows_all: bool) -> Claim:
    key = cell.metric.key
    row, name = {"variant": cell.variant, "metric": key}, card[key].name if key in card else cell.metric.title
    is_shown = shows_all or key in card
    return Claim(
        "balance",
        row,
        f"{cell.variant}: {name}",
        cell.change,
        cell.significant,
        cell.metric.percent,
        cell.value,
        is_shown,
    )


def _scorecard(measured: Mapping[str, list[Cell]], card: Mapping[str, Entry]) -> Table:
    arrows = {LOWER: " ↓", NEITHER: "", HIGHER: " ↑"}
    table = Table(
        "scorecard", "Scorecard", ("Variant", *(each.name + arrows[each.direction] for each in card.values()))
    )
    for cells in zip(*(measured[key] for key in card)):
        texts = []
        for cell in cells:
            sign, direction = judged([_claim(cell, card, False)]), card[cell.metric.key].direction
            mark = "+" if sign > 0 else "-" if sign < 0 else "*" if cell.significant else "\N{NO-BREAK SPACE}"
            texts.append(f"{_rounded(cell)} {mark}")
            row = {"variant": cell.variant, "metric": cell.metric.key, **cell.value.columns("value")}
            table.rows.append(row | {"direction": DIRECTIONS[direction], "judged": ("same", "better", "worse")[sign]})
        table.cells.append([cells[0].variant, *texts])
    return table


def _rounded(cell: Cell) -> str:
    return shown(Estimate(cell.value.value), cell.metric.percent)[0]


def _chart(measured: Mapping[str, list[Cell]], card: Mapping[str, Entry]) -> Chart:
    panels = []
    for key, entry in card.items():
        cells = measured[key]
        axis = DIRECTIONS[entry.direction] if key in SCORECARD else ""
        variants, values = [cell.variant for cell in cells], [cell.value for cell in cells]
        panels.append(Dots(entry.name, axis, variants, {"": values}, cells[0].metric.percent, values[0].value))
    return Chart("Which rules make the better game?", panels, columns=3, shares_labels=True)


def _every_metric(plan: Plan, measured: Mapping[str, list[Cell]], shows_all: bool) -> Table:
    headers = ("Metric / variant", "Value", INTERVAL, "Change", INTERVAL, "")
    title = f"Each variant beside {plan.arms[0].facets['variant']}, on the same deals"
    table = Table("balance", title, headers, is_detail=not shows_all)
    for group in measured.values():
        table.cells.append([group[0].metric.title] + [""] * (len(headers) - 1))
        for cell in group:
            percent = cell.metric.percent
            row = {"variant": cell.variant, "metric": cell.metric.key, **cell.value.columns("value")}
            row |= cell.change.columns("delta", "delta_") | {"significant": cell.significant}
            change = ("", "") if cell is group[0] else shown(cell.change, percent, signed=True)
            table.add(row, f"  {cell.variant}", *shown(cell.value, percent), *change, "*" * cell.significant)
    return table


def judgement(plan: Plan, matched: list[list[Claim]]) -> list[str]:
    return verdict_on(plan.arms[0].facets["variant"], matched)


def findings(plan: Plan, sums: Sums) -> Findings:
    cells, base, asked = _cells(plan, sums), plan.arms[0].facets["variant"], plan.details.get("metrics", ())
    measured: dict[str, list[Cell]] = {}
    for cell in cells:
        measured.setdefault(cell.metric.key, []).append(cell)
    card, changed = _on_scorecard(plan, measured), [cell for cell in cells if cell.variant != base]
    claims = [_claim(cell, card, "all" in asked) for cell in changed]
    ranking_tables, ranking_sentences = ranking(plan, sums)
    sentences = judgement(plan, [[claim] for claim in claims])
    sentences += [
        f"{claim.label} changes by {in_words(claim.change, claim.percent, signed=True)}."
        for claim in claims
        if claim.row["metric"] in asked
    ]
    if same := [
        name
        for name in dict.fromkeys(c.variant for c in changed)
        if not any(c.significant for c in changed if c.variant == name)
    ]:
        sentences.append(f"No clear difference from {base} shows for {listed(same)}.")
    notes = [
        f"↓ lower is better, ↑ higher is better. Beside {base}: + is better, - is worse, * is clearly different, "
        "after Holm's adjustment.",
        "--metric all shows every metric with its 95% interval, and --metric strongest_card adds the cards' strength.",
    ]
    return Findings(
        "variants compared",
        [_every_metric(plan, measured, "all" in asked), *ranking_tables, _scorecard(measured, card)],
        sentences + ranking_sentences,
        _chart(measured, card),
        [cell.change for cell in cells if cell.metric.key.endswith("win_rate")],
        notes,
        claims,
        leads_with_verdict=True,
    )
