"""What `sweep` makes of its games. Each arm's facets are its place on the axes."""

import math
from typing import Any

from tacosim.render.findings import (
    INTERVAL,
    Chart,
    Claim,
    Findings,
    Heat,
    Lines,
    Panel,
    Table,
    in_words,
    listed_briefly,
    shown,
)
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.stats import metrics
from tacosim.stats.estimates import MISSING, Estimate, apart, extremes, holm
from tacosim.stats.metrics import Metric
from tacosim.stats.tallies import Tallies
from tacosim.studies.common.measures import metric_sums, more_metrics

MAX_HEAT_MAPS = 12


def _metrics(plan: Plan) -> dict[int, list[Metric]]:
    """The metrics for each table size."""
    game, chosen = plan.game, [plan.details["metric"]]
    return {
        players: [metrics.WIN_RATE, *metrics.balance(game, players), *more_metrics(game, plan.arms, chosen, players)]
        for players in {arm.players for arm in plan.arms}
    }


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    return metric_sums(batch, _metrics(plan))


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


def _verdict(metric: Metric, by_arm: dict[str, Estimate]) -> str:
    least, most = extremes(by_arm)
    low, high = by_arm[least[0]], by_arm[most[0]]
    if least == most:
        where = f"at {least[0]}" if len(by_arm) == 1 else "at every point"
        return f"{metric.title}: {in_words(low, metric.percent)} {where}."
    doubt = " The intervals overlap, so that may be noise." if low.high >= high.low else ""
    return (
        f"{metric.title}: from {in_words(low, metric.percent)} at {listed_briefly(least)} "
        f"to {in_words(high, metric.percent)} at {listed_briefly(most)}.{doubt}"
    )


def _claims(found: list[tuple[Arm, Metric, Estimate]], chosen: str) -> list[Claim]:
    """Each point's change from the first that has the same metric."""
    firsts = {metric.key: (arm, estimate) for arm, metric, estimate in reversed(found)}
    later = [(arm, metric, estimate) for arm, metric, estimate in found if arm is not firsts[metric.key][0]]

    def is_trusted(arm: Arm, metric: Metric) -> bool:
        return not (arm.unlearnt or firsts[metric.key][0].unlearnt)

    changes = [apart(estimate, firsts[metric.key][1]) for _, metric, estimate in later]
    return [
        Claim(
            "sweep",
            {**arm.facets, "metric": metric.key},
            f"{arm.name}, beside {firsts[metric.key][0].name}",
            change,
            is_clear and is_trusted(arm, metric),
            metric.percent,
            estimate,
            metric.key == chosen,
            is_trusted(arm, metric),
        )
        for (arm, metric, estimate), change, is_clear in zip(later, changes, holm([each.p for each in changes]))
    ]


def findings(plan: Plan, sums: Tallies) -> Findings:
    axes, chosen, measured = list(plan.arms[0].facets), plan.details["metric"], _metrics(plan)
    found = [
        (arm, metric, metric.estimate(sums.moments(f"{number} {metric.key}")))
        for number, arm in enumerate(plan.arms)
        if not arm.is_side_arm
        for metric in measured[arm.players]
        if f"{number} {metric.key}" in sums or metric.key == chosen  # or it was stored before there was such a metric
    ]
    focus = next(metric for _, metric, _ in found if metric.key == chosen)
    table = Table("sweep", focus.title, (*axes, "Value", INTERVAL), text_columns=len(axes))
    grid, by_name = {}, {}
    for arm, metric, estimate in found:
        table.rows.append({**arm.facets, "metric": metric.key, **estimate.columns("value")})
        if metric.key == chosen:
            grid[tuple(arm.facets.values())] = estimate
            if not arm.unlearnt and not math.isnan(estimate.value):
                by_name[arm.name] = estimate
            table.cells.append([*map(str, arm.facets.values()), *shown(estimate, metric.percent)])
    panels = _panels(axes, focus, grid)
    notes = ["--metric shows another metric; CSV, JSON and the DataFrame hold them all."]
    if len(panels) > MAX_HEAT_MAPS:
        notes.append(f"The plot has the first {MAX_HEAT_MAPS} of {len(panels)} maps.")
    chart = Chart(f"{focus.title}, by {listed_briefly(axes)}", panels[:MAX_HEAT_MAPS], columns=min(len(panels), 2))
    headline = [estimate for _, metric, estimate in found if metric is metrics.WIN_RATE]
    claims = _claims(found, chosen) if plan.arms[0].level else []
    return Findings(
        f"a sweep of {focus.key}" if claims else "a sweep",
        [table],
        [_verdict(focus, by_name) if by_name else f"These games give no figure for {focus.key}."],
        chart,
        headline,
        notes,
        claims,
    )
