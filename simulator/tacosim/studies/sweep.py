"""`sweep`: the balance metrics over a grid of axes. Each arm's facets are its place on them."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias, Unpack

from tacosim import limits
from tacosim.errors import InputError
from tacosim.games import GameName
from tacosim.houserules.file import parse_value
from tacosim.houserules.resolve import as_assignment, as_list, find_setting, resolve_rules, split_outside_brackets
from tacosim.houserules.settings import Rules, fold, plain_text
from tacosim.options import AtLevels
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
from tacosim.runs.lineup import Strategy
from tacosim.runs.plan import Arm, Plan, whole
from tacosim.runs.request import Request, typed
from tacosim.stats.estimates import MISSING, Estimate, extremes
from tacosim.stats.metrics import STRONGEST_CARD
from tacosim.studies import verdicts
from tacosim.studies.balance import READING, Balance, Reading, find_metric, is_of_cards, with_side_arms
from tacosim.studies.driver import Result, carry_out, plan_of
from tacosim.studies.study import LEVEL, Level, among, at_level, players_at
from tacosim.training.jobs import TeachingRequest

# The axes of `sweep` and `design`: what may vary, over which values, and the arm at each point.

Axes: TypeAlias = "str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]"

NUMBER = r"\s*([+-]?\d{1,15}(?:\.\d{1,15})?)\s*"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?")
PARAM = "param."


def _check_size(points: int, limit: int) -> None:
    if points > limit:
        raise InputError(f"Those axes make {points:,} arms, and the limit is {limit:,}. Use fewer values.")


def _values(given: Any, limit: int) -> list[Any]:
    if not isinstance(given, str):
        _check_size(len(given) if hasattr(given, "__len__") else 1, limit)
        return as_list(given.tolist() if hasattr(given, "tolist") else given)
    if ".." not in given:
        return [parse_value(part) for part in split_outside_brackets(given)]
    match = RANGE.fullmatch(plain_text(given))
    first, last, step = (Decimal(part or 1) for part in match.groups()) if match else (Decimal(0),) * 3
    if step <= 0 or last < first:
        raise InputError(f"'{given}' is not a range. Write LOW..HIGH or LOW..HIGH:STEP, such as 0..6 or 0..1:0.25.")
    count = int((last - first) / step) + 1
    _check_size(count, limit)
    kind = int if first % 1 == step % 1 == 0 else float
    return [kind(first + place * step) for place in range(count)]


def _axis_name(request: Request, key: str, entrant: Strategy) -> str:
    if fold(key) in ("players", "variant"):
        return fold(key)
    for prefix in (PARAM, f"{entrant.name}.", f"{entrant.name.removesuffix('.py')}."):
        if key.startswith(prefix):
            return PARAM + key.removeprefix(prefix)
    if key in entrant.script.defaults and key not in request.rules:
        return PARAM + key
    return find_setting(request.game, request.game.settings_under(request.rules), key)[0]


def read_axes(request: Request, given: list[Any], entrant: Strategy, limit: int) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for each in given:
        if not isinstance(each, Mapping) and "=" not in str(each):
            raise InputError(f"'{each}' is not an axis. Write KEY=VALUES, such as players=2..4 or hand_size=3,5,7.")
        for key, values in each.items() if isinstance(each, Mapping) else [str(each).split("=", 1)]:
            name = _axis_name(request, key.strip(), entrant)
            found = _values(values, limit)
            if any(setting.by_seat and setting.key == name for setting in request.game.settings):
                found = [each if isinstance(each, list | tuple) else [each] for each in found]  # for the first seat
            if name in axes or not found or len({str(value) for value in found}) < len(found):
                raise InputError(f"Give {name} once, with one or more values that all differ.")
            axes[name] = found
    _check_size(math.prod(map(len, axes.values())), limit)
    return axes


def axes_arguments(axes: Mapping[str, list[Any]]) -> list[str]:
    return [f"{key}={','.join(as_assignment('', value)[1:] for value in values)}" for key, values in axes.items()]


def is_setting(axis: str) -> bool:
    return axis != "players" and not axis.startswith(PARAM)


def rules_at(request: Request, point: Mapping[str, Any]) -> Rules:
    return resolve_rules(request.game, {key: value for key, value in point.items() if is_setting(key)}, request.rules)


def seated_at(lineup: Sequence[Strategy], point: Mapping[str, Any]) -> list[Strategy]:
    """A lone strategy's parameter changes in one seat only, or the table would stay even."""
    params = {key.removeprefix(PARAM): value for key, value in point.items() if key.startswith(PARAM)}
    return [lineup[0].but(params), *(lineup[1:] or lineup)]


def arm_at(request: Request, lineup: Sequence[Strategy], point: Mapping[str, Any]) -> Arm:
    name = ", ".join(as_assignment(key, value) for key, value in point.items())
    facets = {key: str(value) if isinstance(value, list | tuple) else value for key, value in point.items()}
    try:
        players = whole("players", point.get("players", request.table_size(lineup)), 0, limits.SEED)
        seated = seated_at(lineup, point)
        return request.arm(
            name,
            seated[:players] if len(lineup) == 1 else seated,
            players,
            rules_at(request, point),
            facets=facets,
            tracking=True,
        )
    except InputError as error:
        raise InputError(f"At {name}: {error}") from None


# `sweep`: the balance metrics over a grid. Each arm's facets are its place on the axes.

MOST_HEAT_MAPS = 12
Grid = Mapping[tuple[Any, ...], Estimate]


def _panels(axes: Sequence[str], title: str, percent: bool, grids: Mapping[str, Grid]) -> list[Panel]:
    places = list(next(iter(grids.values())))
    xs = list(dict.fromkeys(place[0] for place in places))
    if len(axes) == 1:
        series = {players_at(level): list(grid.values()) for level, grid in grids.items()}
        return [Lines("", axes[0], title, xs, series, percent)]
    ys = list(dict.fromkeys(place[1] for place in places))
    return [
        Heat(
            ", ".join(filter(None, [players_at(level), *(f"{axis}={value}" for axis, value in zip(axes[2:], rest))])),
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
    may_stop = True
    metric: str

    def wants(self, plan: Plan, key: str) -> bool:
        return not is_of_cards(key) or self.metric in (key, STRONGEST_CARD)

    def findings(self, levels: Sequence[Level]) -> Findings:
        axes = list(levels[0].plan.arms[0].facets)
        readings = {level.name: self.readings(level, [self.metric]) for level in levels}
        judgements = verdicts.by_claim(
            {
                level: {key: each.judgement for key, each in own.items() if each.judgement}
                for level, own in readings.items()
            }
        )
        has_par = len({arm.sides for arm in levels[0].plan.arms}) > 1
        columns = [LEVEL, *(Column(axis, axis) for axis in axes), *READING, *verdicts.COLUMNS]
        rows = [
            (
                level,
                *(Cell(value, str(value)) for value in each.arm.facets.values()),
                *each.cells(1 / each.arm.sides if has_par and each.metric.has_par else None),
                *verdicts.verdict_cells(judgements.get(key), level),
            )
            for level, own in readings.items()
            for key, each in own.items()
        ]
        table = tabulate("sweep", "Every metric", columns, rows)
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
    metric = find_metric(request.game, some, metric or ("turns" if is_even and some[0].sides > 1 else "win_rate"))
    arms = [
        each
        for level, lineup in lineups.items()
        for arm, point in zip(tables[level], points)
        for each in at_level(level, with_side_arms(request, arm, seated_at(lineup, point), [metric]))
    ]
    own = {"strategy": typed(lineups.get("", [])), "metric": metric}
    return carry_out(request, plan_of(request, Sweep(metric), arms, *axes_arguments(grid), **own))
