"""`sweep`: the balance metrics over a grid. Each arm's facets are its place on the axes."""

from typing import Any

from tacosim.analysis import metrics
from tacosim.analysis.estimates import MISSING, Estimate, Moments
from tacosim.analysis.findings import INTERVAL, Chart, Findings, Heat, Lines, Panel, Table, in_words, shown
from tacosim.analysis.metrics import Metric
from tacosim.core.game import Game
from tacosim.runs.plan import Plan
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments

MAX_HEAT_MAPS = 12


def swept_metrics(game: Game, players: int) -> list[Metric]:
    return [metrics.WIN_RATE, *metrics.balance(game, players)]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    return {
        f"{number} {metric.key}": moments(*metric.columns(rows))
        for number, rows in enumerate(batch)
        for metric in swept_metrics(plan.game, rows.arm.players)
    }


def _panels(axes: list[str], metric: Metric, grid: dict[tuple[Any, ...], Estimate]) -> list[Panel]:
    xs = list(dict.fromkeys(place[0] for place in grid))
    if len(axes) == 1:
        return [Lines("", axes[0], metric.title, xs, {"": list(grid.values())}, metric.percent)]
    ys = list(dict.fromkeys(place[1] for place in grid))
    return [
        Heat(
            ", ".join(f"{axis}={value}" for axis, value in zip(axes[2:], rest)),
            axes[0],
            axes[1],
            [str(x) for x in xs],
            [str(y) for y in ys],
            [[grid.get((x, y, *rest), MISSING) for x in xs] for y in ys],
            metric.title,
            metric.percent,
        )
        for rest in dict.fromkeys(place[2:] for place in grid)
    ]


def findings(plan: Plan, sums: Sums) -> Findings:
    axes, chosen = list(plan.arms[0].facets), plan.details["metric"]
    focus = next(m for arm in plan.arms for m in swept_metrics(plan.game, arm.players) if m.key == chosen)
    table = Table("sweep", focus.title, (*axes, "Value", INTERVAL), text_columns=len(axes))
    grid, names, headline = {}, {}, []
    for number, arm in enumerate(plan.arms):
        for metric in swept_metrics(plan.game, arm.players):
            estimate = metric.estimate(Moments(sums[f"{number} {metric.key}"]))
            table.rows.append({**arm.facets, "metric": metric.key, **estimate.columns("value")})
            headline += [estimate] * (metric is metrics.WIN_RATE)
            if metric.key == chosen:
                place = tuple(arm.facets.values())
                grid[place], names[place] = estimate, arm.name
                table.cells.append([*map(str, place), *shown(estimate, metric.percent)])
    least, *_, most = 2 * sorted(grid, key=lambda place: grid[place].value)
    text = (
        f"{focus.title}: from {in_words(grid[least], focus.percent)} at {names[least]} "
        f"to {in_words(grid[most], focus.percent)} at {names[most]}."
    )
    if grid[least].high >= grid[most].low:
        text += " The intervals overlap, so that may be noise."
    panels = _panels(axes, focus, grid)
    notes = ["--metric shows another metric; CSV, JSON and the DataFrame hold them all."]
    notes += [f"The plot has the first {MAX_HEAT_MAPS} of {len(panels)} maps."] * (len(panels) > MAX_HEAT_MAPS)
    chart = Chart(text, panels[:MAX_HEAT_MAPS], columns=min(len(panels), 2))
    return Findings("a sweep", [table], [text], chart, headline, notes)
