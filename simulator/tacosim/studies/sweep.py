"""`sweep`: the balance metrics over a grid. Each arm's facets are its place on the axes."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.resolve import as_list
from tacosim.render.findings import (
    Cell,
    Chart,
    Column,
    Findings,
    Heat,
    Lines,
    Panel,
    Table,
    listed_briefly,
    plus_minus,
    shown,
    tabulate,
)
from tacosim.runs.plans.plan import Plan
from tacosim.runs.request import AtLevels, typed
from tacosim.games import GameName
from tacosim.stats.estimates import MISSING, Estimate, extremes
from tacosim.stats.metrics import STRONGEST_CARD
from tacosim.studies import verdicts
from tacosim.studies.axes import Axes, arm_at, axes_arguments, read_axes, seated_at
from tacosim.studies.balance import Balance, Reading, find_metric, is_of_cards, with_side_arms
from tacosim.studies.driver import carry_out, plan_of
from tacosim.studies.result import Result
from tacosim.studies.study import LEVEL, PLAYERS, Level, among, at_level
from tacosim.training.adapting import TeachingRequest

MOST_HEAT_MAPS = 12
Grid = Mapping[tuple[Any, ...], Estimate]


def _panels(axes: Sequence[str], title: str, percent: bool, grids: Mapping[str, Grid]) -> list[Panel]:
    places = list(next(iter(grids.values())))
    xs = list(dict.fromkeys(place[0] for place in places))
    if len(axes) == 1:
        return [
            Lines(
                "",
                axes[0],
                title,
                xs,
                {PLAYERS.get(level, level): list(grid.values()) for level, grid in grids.items()},
                percent,
            )
        ]
    ys = list(dict.fromkeys(place[1] for place in places))
    return [
        Heat(
            ", ".join(
                filter(None, [PLAYERS.get(level, level), *(f"{axis}={value}" for axis, value in zip(axes[2:], rest))])
            ),
            axes[0],
            axes[1],
            [str(x) for x in xs],
            [str(y) for y in ys],
            [[grid.get((x, y, *rest), MISSING) for x in xs] for y in ys],
            title,
            percent,
        )
        for rest in dict.fromkeys(place[2:] for place in places)
        for level, grid in grids.items()
    ]


def _figure(reading: Reading, beside_par: bool) -> Estimate:
    return reading.value.scaled(1, -1 / reading.arm.sides) if beside_par else reading.value


def _sentence(level: str, readings: Sequence[Reading], beside_par: bool) -> str:
    metric = readings[0].metric
    subject = metric.title + (" beside par" if beside_par else "") + among(level)
    found = {
        each.arm.name: _figure(each, beside_par)
        for each in readings
        if not each.arm.unlearnt and not math.isnan(each.value.value)
    }
    if not found:
        return f"These games give no figure for {metric.key}{among(level)}."
    least, most = extremes(found)
    low, high = (shown(found[names[0]], metric.percent, beside_par) + " points" * beside_par for names in (least, most))
    if least == most:
        return f"{subject}: {low} {f'at {least[0]}' if len(found) == 1 else 'at every point'}."
    judgements = [each.judgement for each in readings if each.judgement]
    doubt = ""
    if all(each.finding == verdicts.TOO_SMALL for each in judgements):
        doubt = " That is too small to matter."
    elif not any(each.matters for each in judgements):
        doubt = f" No change from {readings[0].arm.name} is shown to matter."
    return f"{subject}: from {low} at {listed_briefly(least)} to {high} at {listed_briefly(most)}.{doubt}"


@dataclass(frozen=True)
class Sweep(Balance):
    name = "sweep"
    metric: str

    def wants(self, plan: Plan, key: str) -> bool:
        return not is_of_cards(key) or self.metric in (key, STRONGEST_CARD)

    def findings(self, levels: Sequence[Level]) -> Findings:
        axes, readings = (
            list(levels[0].plan.arms[0].facets),
            {level.name: self.readings(level, [self.metric]) for level in levels},
        )
        judgements = verdicts.by_claim(
            {
                level: {key: each.judgement for key, each in own.items() if each.judgement}
                for level, own in readings.items()
            }
        )
        has_par = len({arm.sides for arm in levels[0].plan.arms}) > 1
        columns = [
            LEVEL,
            *(Column(axis, axis) for axis in axes),
            Column("metric", "Metric"),
            Column("value", "Value", ""),
            Column("par", is_optional=True),
        ]
        rows = [
            (
                level,
                *(Cell(value, str(value)) for value in each.arm.facets.values()),
                Cell(key[1], each.metric.title),
                Cell(each.value, plus_minus(each.value, each.metric.percent)),
                1 / each.arm.sides if has_par and each.metric.has_par else None,
                Cell(each.change, plus_minus(each.change, each.metric.percent, True) if each.judgement else ""),
                each.significant,
                *verdicts.verdict_cells(judgements.get(key), level),
            )
            for level, own in readings.items()
            for key, each in own.items()
        ]
        table = tabulate(
            "sweep",
            "Every metric",
            [*columns, Column("delta", "Change"), Column("significant"), *verdicts.COLUMNS],
            rows,
        )
        chosen = {
            level: [each for (_, key), each in own.items() if key == self.metric] for level, own in readings.items()
        }
        first = next(iter(chosen.values()))
        metric, beside_par = first[0].metric, has_par and first[0].metric.has_par
        sentences = [_sentence(level, own, beside_par) for level, own in chosen.items()]
        headers = [
            *axes,
            *["Par"] * beside_par,
            *(each for level in levels for each in (level.heading if level.name else "Value", "Change")),
        ]
        cells = [
            [
                *map(str, point[0].arm.facets.values()),
                *[f"{1 / point[0].arm.sides:.1%}"] * beside_par,
                *(
                    text
                    for each in point
                    for text in (
                        plus_minus(each.value, metric.percent),
                        each.judgement.marked(metric.percent) if each.judgement else "",
                    )
                ),
            ]
            for point in zip(*chosen.values())
        ]
        title = f"{metric.title}, and its change from the first row" + (", beside par" if beside_par else "")
        grids = {
            level: {tuple(each.arm.facets.values()): _figure(each, beside_par) for each in own}
            for level, own in chosen.items()
        }
        panels = _panels(
            axes, metric.title + (" above par (percentage points)" if beside_par else ""), metric.percent, grids
        )
        claims = {
            f"{levels[0].plan.arms[number].name}, beside {first[0].arm.name}": (found, metric.percent)
            for (number, key), found in judgements.items()
            if key == self.metric
        }
        return Findings(
            f"a sweep of {listed_briefly(axes)}",
            sentences,
            [table, *verdicts.levels_table(claims)],
            Chart(" ".join(sentences), panels[:MOST_HEAT_MAPS], columns=min(len(panels), 2)),
            [Table("", title, headers, cells, len(axes))],
            verdicts.LEGEND,
            notes=[f"The plot has the first {MOST_HEAT_MAPS} of {len(panels)} maps."]
            if len(panels) > MOST_HEAT_MAPS
            else [],
            headline=[each.value for own in readings.values() for (_, key), each in own.items() if key == "win_rate"],
        )


def sweep(
    game: GameName, axes: Axes = (), *more: Axes, metric: str | None = None, **options: Unpack[AtLevels]
) -> Result:
    """The balance metrics at every combination of the axes' values."""
    request = TeachingRequest(game, options, AtLevels)
    lineups = request.lineups()
    first = next(iter(lineups.values()))
    grid = read_axes(request, [axis for each in (axes, *more) for axis in as_list(each)], first[0], limits.ARMS)
    if not grid:
        raise InputError("sweep needs an axis, such as players=2..4.")
    points = [dict(zip(grid, values)) for values in itertools.product(*grid.values())]
    tables = {level: [arm_at(request, lineup, point) for point in points] for level, lineup in lineups.items()}
    some = next(iter(tables.values()))
    is_even = all(len({entrant.label for entrant in arm.lineup}) == 1 for arm in some)
    metric = find_metric(request.game, some, metric or ("turns" if is_even else "win_rate"))
    arms = [
        each
        for level, lineup in lineups.items()
        for arm, point in zip(tables[level], points)
        for each in at_level(level, with_side_arms(request, arm, seated_at(lineup, point), [metric]))
    ]
    own = {"strategy": typed(lineups.get("", [])), "metric": metric}
    return carry_out(request, plan_of(request, Sweep(metric), arms, *axes_arguments(grid), **own))
