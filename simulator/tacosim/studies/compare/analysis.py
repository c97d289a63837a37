"""What `compare` measures, and its tables, chart and sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from tacosim.render.findings import INTERVAL, Chart, Claim, Dots, Findings, Table, shown, star
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import metrics
from tacosim.stats.estimates import NO_CHANGE, Estimate, holm
from tacosim.stats.metrics import Metric
from tacosim.stats.tallies import Tallies
from tacosim.stats.uses import use_shares, use_sums
from tacosim.studies.common.flags import Measured, find_flags
from tacosim.studies.common.measures import more_metrics, served
from tacosim.studies.common.scorecard import DIRECTIONS, HIGHER, LOWER, NEITHER, Entry, scorecard
from tacosim.studies.common.uses import uses_table
from tacosim.studies.compare.ranking import ranking, roster_columns

GAMES_TO_SEEM_FIXED = 300
FIXED_BY_RULES = ("last_play_turns", "comeback", "margin")  # rules that leave these no room have not improved them
AXES = {LOWER: "designers want it low", NEITHER: "a matter of taste", HIGHER: "designers want it high"}
SMALLEST_THAT_MATTERS = 0.01  # every metric with a direction is a share


@dataclass(frozen=True)
class Cell:
    variant: str
    metric: Metric
    value: Estimate
    change: Estimate
    is_trusted: bool  # both arms' networks have learnt their rules
    is_fixed: bool  # by the rules' construction, so that a change in it earns nothing
    significant: bool = False


def _tables(plan: Plan) -> dict[int, Arm]:
    """The arms in which the user's own line-up plays, by their numbers."""
    return {number: arm for number, arm in enumerate(plan.arms) if arm.facets.get("part") == "table"}


def _metrics(plan: Plan, arm: Arm) -> list[Metric]:
    part, keys = arm.facets.get("part"), list(plan.details.get("metrics", ()))
    if part == "table":
        is_mixed = any(len({entrant.label for entrant in each.lineup}) > 1 for each in _tables(plan).values())
        first = [metrics.WIN_RATE] if is_mixed or "win_rate" in keys else []
        keys += [metrics.STRONGEST_CARD] if arm.counts_cards else []
        return first + metrics.balance(plan.game, arm.players) + more_metrics(plan.game, plan.arms, keys, arm.players)
    if part in plan.game.skill_opponents:
        return [
            replace(
                metrics.WIN_RATE, key=f"expert_vs_{part}", title=f"{plan.game.usual_strategy.title()} against {part}"
            )
        ]
    return []


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    sums: Sums = {}
    base: dict[str, list[np.ndarray]] = {}
    for number, rows in served(batch):
        for metric in _metrics(plan, rows.arm):
            columns = list(metric.columns(rows))
            sums[f"{number} {metric.key}"] = moments(*columns, *base.setdefault(metric.key, columns))
        sums |= use_sums(plan.game, rows, f"{number} ")
        if rows.arm.facets["part"] == "ranking":
            sums[f"{number} ranking"] = moments(*roster_columns(rows))
    return sums


def _cells(plan: Plan, sums: Tallies) -> list[Cell]:
    first = plan.arms[0].facets["variant"]
    cells = []
    for number, arm in enumerate(plan.arms):
        for metric in _metrics(plan, arm):
            if f"{number} {metric.key}" not in sums:
                continue  # stored before there was such a metric
            paired = sums.moments(f"{number} {metric.key}", has_trainings=arm.facets["part"] == "table")
            change = NO_CHANGE if arm.facets["variant"] == first else metric.difference(paired)
            is_trusted = arm.facets["part"] != "table" or not (arm.unlearnt or plan.arms[0].unlearnt)
            is_fixed = (
                metric.key in FIXED_BY_RULES and paired.games >= GAMES_TO_SEEM_FIXED and paired.variance([1.0]) == 0
            )
            cells.append(Cell(arm.facets["variant"], metric, metric.estimate(paired), change, is_trusted, is_fixed))
    if not any(cell.value.value for cell in cells if cell.metric in (metrics.UNFINISHED, metrics.NO_WINNER)):
        cells = [cell for cell in cells if cell.metric not in (metrics.UNFINISHED, metrics.NO_WINNER)]
    tested = [cell for cell in cells if cell.variant != first]
    verdicts = holm([cell.change.p for cell in tested])
    return cells[: len(cells) - len(tested)] + [replace(c, significant=v) for c, v in zip(tested, verdicts)]


def _on_scorecard(plan: Plan, measured: Mapping[str, list[Cell]]) -> dict[str, Entry]:
    """The few metrics that matter, and those that the user asked for."""
    entries = scorecard(plan.game)
    keys = ["win_rate", *entries, *plan.details.get("metrics", ())]
    return {key: entries.get(key) or Entry(measured[key][0].metric.title) for key in keys if key in measured}


def _in_view(card: Mapping[str, Entry]) -> dict[str, Entry]:
    """People are shown the turns that each player gets, and the data also have the whole game's."""
    return {key: entry for key, entry in card.items() if key != "turns" or "turns_each" not in card}


def _claim(cell: Cell, card: Mapping[str, Entry], shows_all: bool) -> Claim:
    key = cell.metric.key
    row, name = {"variant": cell.variant, "metric": key}, card[key].name if key in card else cell.metric.title
    return Claim(
        "balance",
        row,
        f"{cell.variant}: {name}",
        cell.change,
        cell.significant and cell.is_trusted and not cell.is_fixed,
        cell.metric.percent,
        cell.value,
        shows_all or (key in card and not cell.is_fixed),
        cell.is_trusted and not cell.is_fixed,
    )


def _judged(cell: Cell, entry: Entry) -> int:
    """1 if a change is clearly a gain, -1 if it is a loss, and otherwise 0."""
    if not (cell.significant and cell.is_trusted) or cell.is_fixed or abs(cell.change.value) < SMALLEST_THAT_MATTERS:
        return 0
    return entry.direction if cell.change.value > 0 else -entry.direction


def _scorecard(measured: Mapping[str, list[Cell]], card: Mapping[str, Entry]) -> Table:
    arrows, in_view = {LOWER: " ↓", NEITHER: "", HIGHER: " ↑"}, _in_view(card)
    table = Table(
        "scorecard", "Scorecard", ("Variant", *(each.name + arrows[each.direction] for each in in_view.values()))
    )
    for cells in zip(*(measured[key] for key in card)):
        texts = []
        for cell, entry in zip(cells, card.values()):
            sign = _judged(cell, entry)
            row = {"variant": cell.variant, "metric": cell.metric.key, **cell.value.columns("value")}
            judged = {1: "better", 0: "same", -1: "worse"}[sign]
            table.rows.append(row | {"direction": DIRECTIONS[entry.direction], "judged": judged})
            is_different = cell.significant and cell.is_trusted
            mark = "+" if sign > 0 else "-" if sign < 0 else "*" if is_different else "\N{NO-BREAK SPACE}"
            if cell.metric.key in in_view:
                texts.append(f"{_rounded(cell)} {mark}")
        table.cells.append([cells[0].variant, *texts])
    return table


def _rounded(cell: Cell) -> str:
    return shown(Estimate(cell.value.value), cell.metric.percent)[0]


def _chart(measured: Mapping[str, list[Cell]], card: Mapping[str, Entry]) -> Chart:
    panels = []
    for key, entry in card.items():
        cells = measured[key]
        axis = AXES[entry.direction] if entry.meaning else ""
        variants, values = [cell.variant for cell in cells], [cell.value for cell in cells]
        panels.append(Dots(entry.name, axis, variants, {"": values}, cells[0].metric.percent, values[0].value))
    return Chart("How the rules differ", panels, columns=3 if len(panels) <= 6 else 4, shares_labels=True)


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
            table.add(row, f"  {cell.variant}", *shown(cell.value, percent), *change, star(cell.significant))
    return table


def _variants(plan: Plan, sums: Tallies, cells: list[Cell]) -> list[Measured]:
    return [
        Measured(
            arm.facets["variant"],
            arm,
            {cell.metric.key: cell.value for cell in cells if cell.variant == arm.facets["variant"]},
            use_shares(sums, f"{number} "),
        )
        for number, arm in _tables(plan).items()
    ]


def findings(plan: Plan, sums: Tallies) -> Findings:
    cells, base, asked = _cells(plan, sums), plan.arms[0].facets["variant"], plan.details.get("metrics", ())
    measured: dict[str, list[Cell]] = {}
    for cell in cells:
        measured.setdefault(cell.metric.key, []).append(cell)
    card, variants = _on_scorecard(plan, measured), _variants(plan, sums, cells)
    ranking_tables, ranking_sentences = ranking(plan, sums)
    tables = [_every_metric(plan, measured, "all" in asked), *ranking_tables, _scorecard(measured, card)]
    if any(each.uses for each in variants):
        tables.append(uses_table(plan.game, [(each.name, each.arm, each.uses) for each in variants]))
    notes = [
        f"↓ designers want it low, ↑ high. Beside {base}: + is a gain, - a loss, and * clearly different, "
        "after Holm's adjustment.",
        "--metric all shows every metric with its 95% interval.",
    ]
    return Findings(
        "variants compared",
        tables,
        ranking_sentences,
        _chart(measured, _in_view(card)),
        [cell.change for cell in cells if cell.metric.key.endswith("win_rate")],
        notes,
        [_claim(cell, _in_view(card), "all" in asked) for cell in cells if cell.variant != base],
        leads_with_verdict=True,
        flags=find_flags(plan.game, variants),
    )
